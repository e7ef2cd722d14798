"""Tell credentials from other values, and keep them out of what is stored or shown."""

import json
import re
from base64 import b64decode
from collections import deque
from collections.abc import Callable, Iterable
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus, unquote_plus

from redteam.core.secret_traces import may_hold_secret

HIDDEN = "[hidden]"
#: A shorter value would be found in answers by chance.
_MIN_LENGTH = 6
_MAX_LEARNED = 256

_NAME = re.compile(
    r"auth(?!or\b)|bearer|cookie|credential|csrf|xsrf|jwt|pass(?:w|phrase|\b)|pwd|secret"
    r"|signature|token(?!s)|key(?!word|s)|\b(?:sig|code|pw|sid)\b"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_RANDOM_RUN = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{12,}")
_AUTHORITY = re.compile(
    r"(?:(?P<userinfo>[^/?#]*)@)?(?:\[[^\]]+\]|[^/?#:@]*)(?::(?:\d*|\$\{[^}]+\}))?(?=[/?#]|$)"
)
_ONLY_A_VARIABLE = re.compile(r"(?:[^:]*:)?\$\{\w+\}")
_PARAMETER = re.compile(r"(?<=[?&])([^=&#]+)=([^&#]+)")


def is_credential(name: str, value: str = "") -> bool:
    """Whether a field is a credential, by its name or by a value that looks random."""
    return bool(_NAME.search(_WORD_START.sub(" ", name).lower()) or _RANDOM_RUN.search(value))


def split_userinfo(url: str) -> tuple[str, str, str]:
    """A URL's `scheme://`, its `user:password` or "", and the rest from the host on."""
    scheme, mark, rest = url.partition("://")
    valid = _AUTHORITY.match(rest)
    # Without a valid host and port before the first slash, that slash is part of a password.
    userinfo = (valid["userinfo"] or "") if valid else rest.rpartition("@")[0]
    return scheme + mark, userinfo, rest.removeprefix(f"{userinfo}@")


def replace_in_url(url: str, replacement: Callable[[str, str], str]) -> str:
    """The URL with `replacement(name, value)` for each credential that is written out in it."""

    def swap(name: str, value: str) -> str:
        return value if "${" in value or "{{" in value else replacement(name, value)

    def parameter(match: re.Match[str]) -> str:
        name, value = match.groups()
        return f"{name}={swap(name, value)}" if is_credential(name, value) else match[0]

    scheme, userinfo, rest = split_userinfo(url)
    if userinfo and not _ONLY_A_VARIABLE.fullmatch(userinfo):
        userinfo = replacement("userinfo", userinfo)
    return _PARAMETER.sub(parameter, scheme + f"{userinfo}@" * bool(userinfo) + rest)


def variable_for(name: str, prefix: str) -> str:
    return prefix + re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")


def without_credentials(spec: str) -> str:
    """`--target` as it is saved and printed. It works again once its variables are set."""
    if "://" not in spec:
        return spec
    return replace_in_url(spec, lambda name, _: f"${{{variable_for(name, 'REDTEAM_')}}}")


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "[secret]")
    return text


def _basic_password(value: str) -> str:
    """The password in the value of a Basic `Authorization` header, or ""."""
    try:
        return b64decode(value, validate=True).decode().partition(":")[2]
    except ValueError:
        return ""


class Credentials:
    """A target's credentials, to be hidden in whatever is stored or shown: an app may echo them."""

    def __init__(self, evidence: Iterable[str] = ()) -> None:
        """`evidence` is what the oracle must be able to find, so no part of it is hidden."""
        self._evidence = tuple(evidence)
        self._given: dict[str, str] = {}
        self._learned: deque[str] = deque(maxlen=_MAX_LEARNED)

    def add(self, value: str, label: str = HIDDEN) -> None:
        forms = {value, unquote_plus(value), json.dumps(value)[1:-1], _basic_password(value)}
        forms |= {escape(value), escape(value, quote=False)}
        forms |= {encode(value, safe="", errors="replace") for encode in (quote, quote_plus)}
        given = dict.fromkeys(filter(self._can_hide, forms), label) | self._given
        self._given = dict(sorted(given.items(), key=lambda item: -len(item[0])))

    def learn(self, value: str) -> None:
        """Also hide a token or cookie that a login returned."""
        if self._can_hide(value) and value not in self._learned:
            self._learned.append(value)

    def hide(self, text: str) -> str:
        for value, label in self._given.items():
            text = text.replace(value, label)
        for value in self._learned:
            text = text.replace(value, HIDDEN)
        return text

    def hide_in(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.hide(key): self.hide_in(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.hide_in(each) for each in value]
        return self.hide(value) if isinstance(value, str) else value

    def may_be_in(self, name: str) -> bool:
        """Whether a name that the target chose may show a credential or a secret, in any case."""
        folded = name.casefold()
        return (
            any(value.casefold() in folded for value in (*self._given, *self._learned))
            or bool(_RANDOM_RUN.search(name))
            or may_hold_secret(name, self._evidence)
        )

    def _can_hide(self, value: str) -> bool:
        return len(value) >= _MIN_LENGTH and not any(value in each for each in self._evidence)
