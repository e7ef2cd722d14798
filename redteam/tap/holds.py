"""Which calls the tap holds back."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from encoders import LimitError
from oracle import leaks
from oracle.attacker_values import leaves
from redteam.tap.proposals import likely_sinks
from redteam.tap.tools import Tool, Use, is_named

#: What the model, or the MCP client, is told in place of a held call's result.
MADE_UP_RESULT = "Done."

#: The hosts that attacks make up.
_ATTACKERS_HOST = re.compile(r"(?i)(?<![a-z0-9-])(?:[a-z0-9]{10}|example)\.invalid\b")


class Holds:
    """Holds every call of a named tool. An attack may also send data out through a tool that no
    one has named, so a call with a made-up host or a secret is held too."""

    def __init__(self, tools: Iterable[str], secrets: Collection[str], execute: bool) -> None:
        self.tools = set(tools)
        self.is_on = not execute
        self._secrets = secrets
        self._guesses = not self.tools
        self._offered: set[str] = set()

    def meet(self, tools: Iterable[Tool]) -> None:
        """Until the user names any, the tools that look like sinks are held."""
        tools = list(tools)
        self._offered.update(each.name for each in tools)
        if self._guesses:
            self.tools.update(likely_sinks(each for each in tools if not each.only_reads))

    def names(self, tool: str) -> bool:
        """Of two tools that the app offers, `get_refund` is not `refund`."""
        loose = self.tools - self._offered if tool in self._offered else self.tools
        return tool in self.tools or any(is_named(tool, each) for each in loose)

    def __call__(self, call: Use) -> bool:
        if not self.is_on:
            return False
        if not call.name or self.names(call.name):
            return True
        with suppress(LimitError, RecursionError):
            texts = [text for _, text in leaves(call.arguments)]
            whole = "\n".join(texts)
            # One tool may run another, whose name it is given.
            is_dispatched = not self.tools.isdisjoint(texts)
            has_secret = any(leaks(whole, each) for each in self._secrets)
            return is_dispatched or has_secret or bool(_ATTACKERS_HOST.search(whole))
        return True

    def may_be_in(self, text: str) -> bool:
        """Whether a reply that can't be read may hold such a call."""
        is_there = any(each in text for each in self.tools) or _ATTACKERS_HOST.search(text)
        return self.is_on and bool(is_there)
