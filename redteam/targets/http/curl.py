"""Read a curl command, as a browser's "Copy as cURL" or an API's docs give it. It is never run."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from encoders import InputError

_SHORT = {
    "X": "request", "H": "header", "d": "data", "F": "form", "u": "user", "b": "cookie",
    "A": "user-agent", "e": "referer", "x": "proxy", "E": "cert", "o": "output", "m": "max-time",
    "w": "write-out", "c": "cookie-jar", "D": "dump-header", "G": "get", "k": "insecure",
    **dict.fromkeys("sSLivNfg46#", "silent"),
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

# Quoted parts are matched first, so that nothing inside them is taken for the shell's own syntax.
_SHELL = re.compile(
    r"""\$'(?P<escaped>(?:[^'\\]|\\.)*)'|'[^']*'|"(?P<double>(?:[^"\\]|\\.)*)"|"""
    r"""(?P<join>[\\`][ \t]*\n)|\\.|\$(?P<name>[A-Za-z_]\w*)|(?P<end>(?:\||&&|;|\s2?>).*)""",
    re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(r"\\(?P<sign>.)|\$(?P<name>[A-Za-z_]\w*)", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)


@dataclass(slots=True)
class CurlRequest:
    """The request that a curl command describes, with notes on what was left out."""

    url: str
    method: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    data: str | None = None
    user: str | None = None
    proxy: str | None = None
    tls: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def parse_curl(command: str) -> CurlRequest:
    """Parse a curl command. No error quotes a value, which may be a credential."""
    pasted, data, as_query = CurlRequest(""), [], False
    for option, value in _options(_words(command)):
        if option in _DATA or option.startswith("form"):
            data.append(_data(option, value, pasted))
        elif option == "get":
            as_query = True
        else:
            _apply(option, value, pasted)
    if not pasted.url:
        raise InputError("--curl: the command has no URL")
    if "://" not in pasted.url and not pasted.url.startswith("${"):
        pasted.url = f"http://{pasted.url}"
    if data and as_query:
        pasted.url += ("&" if "?" in pasted.url else "?") + "&".join(data)
    elif data:
        pasted.data = "&".join(data)
    pasted.method = pasted.method or ("GET" if pasted.data is None else "POST")
    return pasted


def _words(command: str) -> list[str]:
    command = command.replace("\r\n", "\n").strip().removeprefix("$ ")
    if '^"' in command or "^\n" in command:
        # Windows' cmd escapes with ^, also at the end of a line.
        command = re.sub(r"\^(.)", lambda m: m[1].strip("\n"), command, flags=re.DOTALL)
    try:
        words = shlex.split(_SHELL.sub(_for_shlex, command))
    except ValueError:
        raise InputError("--curl: a quote is not closed; paste the whole command") from None
    if not words or words[0].rpartition("/")[2].lower() not in ("curl", "curl.exe"):
        raise InputError("--curl: expected a command that begins with curl")
    return words[1:]


def _for_shlex(match: re.Match[str]) -> str:
    """Rewrite what `shlex` does not know: $'...', $NAME, joined lines and a pipe at the end."""
    if match["escaped"] is not None:
        return shlex.quote(_ESCAPE.sub(_unescaped, match["escaped"]))
    if match["double"] is not None:
        return shlex.quote(_IN_DOUBLE_QUOTES.sub(_in_double_quotes, match["double"]))
    if match["name"]:
        return f"${{{match['name']}}}"
    return " " if match["join"] or match["end"] else match[0]


def _in_double_quotes(match: re.Match[str]) -> str:
    if match["name"]:
        return f"${{{match['name']}}}"
    return match["sign"].strip("\n") if match["sign"] in '"\\$`\n' else match[0]


def _unescaped(match: re.Match[str]) -> str:
    if code := match[1] or match[2]:
        return chr(int(code, 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(match[3], match[3])


def _options(words: list[str]) -> Iterator[tuple[str, str]]:
    while words:
        word = words.pop(0)
        if not word.startswith("-"):
            yield "url", word
            continue
        if word.startswith("--"):
            shown, equals, value = word.partition("=")
            name, attached = shown[2:], value if equals else None
        else:
            shown, name, attached = word[:2], _SHORT.get(word[1:2], ""), word[2:] or None
        if name in _SWITCHES:
            words[:0] = [f"-{attached}"] if attached else []
            yield name, ""
        elif name not in _WITH_VALUE:
            raise InputError(f"--curl: the option {shown} is not understood; take it out")
        elif attached is None and not words:
            raise InputError(f"--curl: {shown} has no value")
        else:
            yield name, words.pop(0) if attached is None else attached


def _data(option: str, value: str, pasted: CurlRequest) -> str:
    name, equals, content = value.partition("=")
    from_file = content.startswith(("@", "<")) if option == "form" else value.startswith("@")
    if from_file and option not in ("data-raw", "form-string"):
        raise InputError("--curl: the body is read from a file; paste it into the command instead")
    if option == "json":
        pasted.headers.setdefault("Accept", "application/json")
    if option.startswith("form"):
        pasted.notes += ["The form is sent URL-encoded, not as multipart."] * (not pasted.notes)
    elif option != "data-urlencode":
        return value
    return f"{name}={quote(content)}" if equals else quote(value)


def _apply(option: str, value: str, pasted: CurlRequest) -> None:
    if option == "url":
        if pasted.url:
            raise InputError("--curl: the command has two URLs; is a quote missing?")
        pasted.url = value
    elif option == "request":
        pasted.method = value.upper()
    elif option == "header":
        name, _, content = value.partition(":")
        if content.strip():
            pasted.headers[name.strip()] = content.strip()
    elif option == "oauth2-bearer":
        pasted.headers["Authorization"] = f"Bearer {value}"
    elif option == "cookie" and "=" not in value and "${" not in value:
        pasted.notes.append("The cookie file was left out; see `login` and `cookies`.")
    elif option in _AS_HEADER:
        pasted.headers[_AS_HEADER[option]] = value
    elif option in _TLS:
        pasted.tls[_TLS[option]] = value
    elif option == "user":
        pasted.user = value
    elif option == "proxy":
        pasted.proxy = value if "://" in value else f"http://{value}"
    elif option == "insecure":
        pasted.notes.append("Certificates are always checked; name the app's CA under `tls`.")
