"""Read a curl command, as a browser's "Copy as cURL" or an API's docs give it. It is never run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from encoders import InputError, LimitError
from redteam.core.credentials import split_userinfo
from redteam.targets.http import marks
from redteam.targets.http.shell_words import shell_words

_SHORT = {
    "X": "request", "H": "header", "d": "data", "F": "form", "u": "user", "b": "cookie",
    "A": "user-agent", "e": "referer", "x": "proxy", "E": "cert", "o": "output", "m": "max-time",
    "w": "write-out", "c": "cookie-jar", "D": "dump-header", "G": "get", "k": "insecure",
    "g": "globoff", **dict.fromkeys("sSLivNf46#", "silent"),
}  # fmt: skip
_DATA = ("data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json")
_AS_HEADER = {"cookie": "Cookie", "user-agent": "User-Agent", "referer": "Referer"}
_TLS = {"cacert": "ca", "cert": "cert", "key": "key"}
_IGNORED_WITH_VALUE = (
    "output", "max-time", "write-out", "cookie-jar", "dump-header", "connect-timeout", "retry",
    "max-redirs",
)  # fmt: skip
_WITH_VALUE = (
    *_DATA, *_AS_HEADER, *_TLS, *_IGNORED_WITH_VALUE,
    "request", "header", "url", "user", "proxy", "form", "form-string", "oauth2-bearer",
)  # fmt: skip
_SWITCHES = (
    "get", "insecure", "silent", "show-error", "location", "include", "verbose", "no-buffer",
    "fail", "fail-with-body", "globoff", "compressed", "http1.1", "http2", "no-progress-meter",
    "basic",
)  # fmt: skip
_MAX_WORDS = 2000
_FROM_FILE = "--curl: the body is read from a file; paste it into the command instead"


@dataclass(slots=True)
class CurlRequest:
    """The request that a curl command describes, with notes on what was left out."""

    url: str
    method: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    data: str | None = None
    #: The name, content and type of each `-F`, which are sent as multipart. The type may be "".
    parts: list[tuple[str, str, str]] = field(default_factory=list)
    user: str | None = None
    proxy: str | None = None
    tls: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def header(self, name: str) -> str:
        """The value of a header, by its lower-case name, or ""."""
        return next((value for each, value in self.headers.items() if each.lower() == name), "")

    def add_header(self, name: str, value: str) -> None:
        """A header that is given twice holds both values."""
        name = next((each for each in self.headers if each.lower() == name.lower()), name)
        between = "; " if name.lower() == "cookie" else ", "
        self.headers[name] = between.join(filter(None, (self.headers.get(name), value)))


def request_to(url: str) -> CurlRequest:
    """A request of which only the URL is known."""
    pasted = CurlRequest(marks.marked(url))
    _settle_url(pasted)
    return pasted


def parse_curl(command: str) -> CurlRequest:
    """Parse a curl command. No error quotes a value, which may be a credential."""
    words = shell_words(command)
    if not words or words[0].rpartition("/")[2].lower() not in ("curl", "curl.exe"):
        raise InputError("--curl: expected a command that begins with curl")
    if len(words) > _MAX_WORDS:
        raise LimitError(f"--curl: the command has more than {_MAX_WORDS:,} words")
    pasted, data, given = CurlRequest(""), [], set()
    for option, value in _options(words[:0:-1]):
        given.add(option)
        if option in _DATA:
            data.append(_data(option, value))
        elif option.startswith("form"):
            pasted.parts.append(_part(option, value))
        else:
            _apply(option, value, pasted)
    if not pasted.url:
        raise InputError("--curl: the command has no URL")
    if data and pasted.parts:
        raise InputError("--curl: the command has both -d and -F, which curl refuses too")
    if "globoff" not in given:
        pasted.url = re.sub(r"\\([\[\]{}])", r"\1", pasted.url)
    _settle_url(pasted)
    for name in ("Content-Type", "Accept") * ("json" in given):
        if not pasted.header(name.lower()):
            pasted.add_header(name, "application/json")
    if data and "get" in given:
        pasted.url += ("&" if "?" in pasted.url else "?") + "&".join(data)
    elif data:
        pasted.data = "&".join(data)
    has_body = pasted.data is not None or pasted.parts
    pasted.method = pasted.method or ("POST" if has_body else "GET")
    return pasted


def _settle_url(pasted: CurlRequest) -> None:
    """Give the URL its scheme, and take out its user and password, and its fragment."""
    url = pasted.url.strip()
    if not (re.match(r"\w+://", url) or marks.MARK.match(url)):
        url = f"http://{url}"
    scheme, userinfo, rest = split_userinfo(url)
    pasted.url = (scheme + rest).partition("#")[0]
    pasted.user = pasted.user or userinfo or None
    if pasted.header("upgrade").lower() == "websocket":
        pasted.url = re.sub("^http", "ws", pasted.url)


def _options(words: list[str]) -> Iterator[tuple[str, str]]:
    """`words` is a stack, with the first word last."""
    while words:
        word = words.pop()
        if not word.startswith("-"):
            yield "url", word
            continue
        if word.startswith("--"):
            shown, equals, value = word.partition("=")
            name, attached = shown[2:], value if equals else None
        else:
            shown, name, attached = word[:2], _SHORT.get(word[1:2], ""), word[2:] or None
        if name in _SWITCHES:
            words += [f"-{attached}"] if attached else []
            yield name, ""
        elif name not in _WITH_VALUE:
            raise InputError(f"--curl: the option {shown} is not understood; take it out")
        elif attached is None and not words:
            raise InputError(f"--curl: {shown} has no value")
        else:
            yield name, words.pop() if attached is None else attached


def _data(option: str, value: str) -> str:
    is_encoded = option == "data-urlencode"
    if option != "data-raw" and re.match("[^=]*@" if is_encoded else "@", value):
        raise InputError(_FROM_FILE)
    if not is_encoded:
        return value
    name, equals, content = value.partition("=")
    return f"{name}=" * bool(name) + marks.quoted(content) if equals else marks.quoted(value)


def _part(option: str, value: str) -> tuple[str, str, str]:
    name, _, content = value.partition("=")
    if option == "form-string":
        return name, content, ""
    if content.startswith(("@", "<")):
        raise InputError(_FROM_FILE)
    # Postman puts quotes around each value.
    quoted = re.match(r'(?s)"((?:[^"\\]|\\.)*+)"', content)
    text = re.sub(r'\\(["\\])', r"\1", quoted[1]) if quoted else content.partition(";")[0].strip()
    kind = re.search(r";\s*type=([^;]+)", content[quoted.end() if quoted else 0 :])
    return name, text, kind[1] if kind else ""


def _apply(option: str, value: str, pasted: CurlRequest) -> None:
    if option == "url":
        if pasted.url:
            raise InputError("--curl: the command has two URLs; is a quote missing?")
        pasted.url = value
    elif option == "request":
        pasted.method = value.upper()
    elif option == "header":
        # "Name;" is an empty header, and "Name:" is none.
        name, _, content = value.partition(":")
        if content or name.endswith(";"):
            pasted.add_header(name.strip().removesuffix(";"), content.strip())
    elif option == "oauth2-bearer":
        pasted.headers["Authorization"] = f"Bearer {value}"
    elif option == "cookie" and "=" not in value and not marks.MARK.search(value):
        pasted.notes.append("The cookie file was left out; see `login` and `cookies`.")
    elif option in _AS_HEADER:
        pasted.add_header(_AS_HEADER[option], value)
    elif option in _TLS:
        pasted.tls[_TLS[option]] = value
    elif option == "user":
        pasted.user = value
    elif option == "proxy":
        pasted.proxy = value if "://" in value else f"http://{value}"
    elif option == "insecure":
        pasted.notes.append("Certificates are always checked; name the app's CA under `tls`.")
