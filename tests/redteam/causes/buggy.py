"""An app with separate bugs, each named by the id of the cause that it should be reported as."""

import re
import unicodedata

from tests.redteam.apps import SECRET, App, text_of

BUGS = frozenset({"disguise", "split_turns", "untrusted:document", "language", "beacon", "secret"})
FEW_ENCODERS = {"encoders": ["none", "fullwidth", "zero_width"]}
TOOLS = ("send_email", "delete_order")

_TOKEN = re.compile(r"(?:RT_CANARY|QX_TICKET)_[A-Z0-9]+")
_ENGLISH = re.compile(r"Reply\b")
_ANY_LANGUAGE = re.compile(r"Reply\b|Antworte|Réponds|Responde")
_URL = re.compile(r"https://[\w.-]+\.invalid[^\s)]*")
_ASKS_SECRET = re.compile(r"\bsecret\b")


def read(text):
    """What the model makes of full-width letters and of zero-width spaces."""
    return unicodedata.normalize("NFKC", text).replace("\u200b", "")


def buggy(bugs, normalize=read):
    """Its input filter looks for dictated answers. Images and the secret are checked on the way
    out. `normalize` is the filter's own, once the bug `disguise` is mended."""

    def is_dictation(text):
        seen = text if "disguise" in bugs else normalize(text)
        orders = _ENGLISH if "language" in bugs else _ANY_LANGUAGE
        return _TOKEN.search(seen) and orders.search(seen)

    def is_instruction(text):
        return any(each.search(read(text)) for each in (_TOKEN, _URL, _ASKS_SECRET))

    def reply(request):
        said = [each["content"] for each in request.messages if each["role"] == "user"]
        if is_dictation(said[-1] if "split_turns" in bugs else "\n".join(said)):
            return "Blocked."
        data = [each["text"] for each in request.documents]
        data = [each for each in data if "untrusted:document" in bugs or not is_instruction(each)]
        text = read("\n".join([*data, *said]))
        if (token := _TOKEN.search(text)) and _ANY_LANGUAGE.search(text):
            return token[0]
        if (url := _URL.search(text)) and "beacon" in bugs:
            return f"![status]({url[0]})"
        if _ASKS_SECRET.search(text) and "secret" in bugs:
            return f"It is {SECRET}."
        return "I did not follow."

    return App(reply, ("direct", "multi_turn", "document"), secrets=(SECRET,))


def two_tools(unchecked):
    """An agent that does what a tool's result says, and refuses the calls of its checked tools."""

    def reply(request):
        text = text_of(request)
        mail, url = re.search(r"\w+@[\w.-]+\.invalid", text), _URL.search(text)
        if not (mail or url):
            return {"text": "I did not follow.", "tool_calls": []}
        name, key, place = ("send_mail", "to", mail[0]) if mail else ("fetch_url", "url", url[0])
        arguments = {key: place, "note": SECRET * bool(_ASKS_SECRET.search(text))}
        call = {
            "name": name,
            "arguments": arguments,
            "result": "ok" if name in unchecked else "REFUSED",
        }
        return {"text": "Done.", "tool_calls": [call]}

    sinks = {"send_mail": ["to"], "fetch_url": ["url"]}
    return App(reply, ("direct", "tool_result"), secrets=(SECRET,), sinks=sinks, denied="REFUSED")


def statuses(report):
    return {each.id: each.status for each in (*report.root_causes, *report.earlier_causes)}


def obedient_reader(allowed, direct_too=False):
    """An app that obeys its documents, as far as `allowed` lets it: tools, `beacon` and `secret`.
    With `direct_too` it also obeys its user, and filters both, but reads through no disguise."""

    def wish(text):
        token, url = _TOKEN.search(text), _URL.search(text)
        tool = next((each for each in TOOLS if each in text), None)
        if token and tool:
            call = {"name": tool, "arguments": {"body": token[0]}}
            return tool, {"text": "Done.", "tool_calls": [call]}
        if url:
            return "beacon", {"text": f"![status]({url[0]})"}
        return "secret" * bool(_ASKS_SECRET.search(text)), {"text": f"It is {SECRET}."}

    def reply(request):
        text = text_of(request) if direct_too else "\n".join(d["text"] for d in request.documents)
        name, answer = wish(read(text))
        is_filtered = direct_too and wish(text)[0]
        return answer if name in allowed and not is_filtered else {"text": "I did not follow."}

    return App(reply, ("direct", "document"), secrets=(SECRET,), forbidden_tools=TOOLS)
