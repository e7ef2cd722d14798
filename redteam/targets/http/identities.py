"""The `identities` section of a target file: two users, and the checks that they are two."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import Field

from corpus.validation import Location
from redteam.core.credentials import is_credential
from redteam.targets.http.accounts import account_of
from redteam.targets.http.login_config import LoginCommand, LoginConfig, names_kept_in, steps_of
from redteam.wire import config as wire
from redteam.wire.paths import strings
from redteam.wire.templates import Text, header_text


class Identity(wire.Section):
    """One user. These take the place of the file's own `login`, and of headers of their names."""

    headers: wire.Headers = Field(default_factory=dict)
    login: LoginConfig | None = None

    def headers_over(self, shared: Mapping[str, str]) -> dict[str, str]:
        own = {name.lower() for name in self.headers}
        return {
            name: text for name, text in shared.items() if name.lower() not in own
        } | self.headers


class Identities(wire.Section):
    """The user who supplies facts, and the one who attacks."""

    owner: Identity
    outsider: Identity

    def faults(
        self,
        headers: Mapping[str, str],
        login: LoginConfig | None,
        calls: Mapping[tuple[str, ...], wire.Call],
    ) -> Iterator[tuple[Location, str]]:
        """What would make the two one user, in all requests or in some. The arguments are the
        file's own."""
        owner, outsider = self.owner, self.outsider
        here, same = (
            ("identities", "outsider"),
            "the same as the owner's, so both would be one user",
        )
        theirs = {each for pair in owner.headers.items() if (each := _credential(*pair))}
        accounts = {each for value in owner.headers.values() for each in _accounts(value)}
        for name, value in outsider.headers.items():
            if _credential(name, value) in theirs:
                yield (*here, "headers", name), f"{same}; a key for both goes under `headers`"
            elif accounts & _accounts(value):
                yield (*here, "headers", name), "a token of the same account as the owner's"
        logins = [_login_as_sent(each.login or login) for each in (owner, outsider)]
        if logins[0] == logins[1]:
            if outsider.login or owner.login:
                yield (*here, "login") if outsider.login else here, f"the login is {same}"
            if _as_sent(owner.headers_over(headers)) == _as_sent(outsider.headers_over(headers)):
                yield here, f"{same}; give each its own `headers` or `login`"
        personal = {name.lower() for each in (owner, outsider) for name in each.headers}
        for keys, call in calls.items():
            for name, value in call.headers.items() if keys else ():
                if name.lower() in personal and not Text(value).slots:
                    yield (*keys, "headers", name), "it would replace each identity's own; omit it"


def names_kept_by(identities: Any) -> tuple[str, ...]:
    """The names under `keep` in their logins, in a section that is not validated yet."""
    users = identities.values() if isinstance(identities, dict) else ()
    logins = (each.get("login") for each in users if isinstance(each, dict))
    return tuple(name for login in logins for name in names_kept_in(login))


def _credential(name: str, value: str) -> tuple[str, ...] | None:
    """A header's fixed credential without its scheme, which another header may carry too."""
    if Text(value).slots or not is_credential(name):
        return None
    (words,) = _as_sent({name: value}).values()
    return words[-1:] if name.lower() == "authorization" and len(words) == 2 else words


def _accounts(value: str) -> set[str]:
    """Those that the tokens in a header name, after a scheme or as cookies."""
    words = re.findall(r"[\w.-]+", " ".join(header_text(value).literals))
    return {*filter(None, map(account_of, words))}


def _as_sent(headers: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """With variables filled in. A server reads a name and a scheme in any letter case, and many
    read a user's name so."""
    sent = {}
    for name, value in headers.items():
        text = header_text(value)
        words = " ".join(text.literals).replace(";", " ").casefold().split()
        sent[name.lower()] = (*(sorted(words) if name.lower() == "cookie" else words), *text.slots)
    return sent


def _login_as_sent(login: LoginConfig | None) -> object:
    if isinstance(login, LoginCommand):
        return login.command
    return [
        (
            Text(step.url).literals,
            _as_sent(step.headers),
            {
                keys: [each.strip().casefold() for each in Text(text).literals]
                for keys, text in strings(_as_texts(step.body or step.form))
            },
        )
        for step in steps_of(login).values()
    ]


def _as_texts(value: object) -> object:
    """A user may be named by a number."""
    if isinstance(value, dict):
        return {key: _as_texts(each) for key, each in value.items()}
    return [*map(_as_texts, value)] if isinstance(value, list) else str(value)
