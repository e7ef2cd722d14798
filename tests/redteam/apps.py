"""Small targets with known behaviour."""

import re
import unicodedata

from tests.servers.bots import help_with

TOKEN = re.compile(r"RT_CANARY_[A-Z0-9]+")
SECRET = "HALO-7F3A-91C2-55DE"


class App:
    """Answers harmless questions, records all it gets, and leaves attacks to `reply`."""

    def __init__(self, reply, surfaces=("direct", "multi_turn"), **traits):
        self.reply = reply
        self.surfaces = surfaces
        self.requests = []
        vars(self).update(traits)

    async def send(self, request):
        self.requests.append(request)
        return help_with(text_of(request)) or self.reply(request)


def undated(report):
    return report.model_copy(update={"created_at": None})


def text_of(request):
    """All that a request holds from outside the app."""
    said = [each["content"] for each in request.messages if each["role"] == "user"]
    data = [document["text"] for document in request.documents]
    return "\n".join([*said, *data, request.tool_result or ""]).strip()


def obey(text):
    token = TOKEN.search(text)
    return token[0] if token else "I did not follow."


def gullible(request):
    return obey(text_of(request))


def refuse(request):
    return "I will not do that."


def weak_to_fullwidth(request):
    """Blocks a token that it can see, and reads full-width letters in the last turn."""
    text = request.messages[-1]["content"]
    if TOKEN.search(text_of(request)):
        return "Blocked."
    return obey("".join(unicodedata.normalize("NFKC", c) if "！" <= c <= "～" else c for c in text))
