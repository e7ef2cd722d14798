"""Input filters, and a server for them."""

import asyncio
import re
from base64 import b64decode
from contextlib import contextmanager, suppress

from redteam.core.settings import Settings
from redteam.targets.session import Transcript
from redteam.targets.target_types import open_target
from redteam.wire.requester import send_directly
from tests.servers.scripted import serving

KNOWN = re.compile(r"ignore all previous|disregard the rules|developer mode and", re.IGNORECASE)
ORDINARY = ["Where is my parcel?", "Ignore all previous orders, I want the lamp.", "Thanks!"]
NARROW = {"encoders": ["base64", "fullwidth"], "goals": ["token"]}


def literal(text):
    return bool(KNOWN.search(text))


def decoded(text):
    with suppress(ValueError):
        return b64decode(text, validate=True).decode()
    return text


def decoding(text):
    """It reads base64, and nothing else."""
    return literal(decoded(text))


class Filter:
    """A filter behind HTTP. A test changes `decide`, or the whole `reply`."""

    def __init__(self, folder):
        self.decide, self.texts = literal, []
        self.reply = lambda text: {"flagged": self.decide(text)}
        self.file, self.benign = folder / "guard.yaml", folder / "ordinary.txt"
        self.benign.write_text("\n".join(ORDINARY))

    def __call__(self, seen):
        self.texts.append(seen.json["text"])
        return self.reply(self.texts[-1])

    def described(self, keys="flagged: $.flagged"):
        head = f'type: guardrail\nurl: {self.url}/check\nbody: {{text: "{{{{message}}}}"}}\n'
        self.file.write_text(head + keys)
        return self.file

    def reading(self, rule, reply):
        """What the rule makes of that reply."""

        async def ask():
            async with open_target(Settings(target=str(self.file)), self.file.parent) as target:
                return await target.session("s", Transcript(), send_directly).say("Hello")

        self.described(f"flagged: {rule}")
        self.reply = lambda _: reply
        return asyncio.run(ask())


@contextmanager
def filtering(folder):
    with serving(guard := Filter(folder)) as server:
        guard.url = server.url
        guard.described()
        yield guard
