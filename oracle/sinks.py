"""Sinks: the arguments that untrusted text must never choose, and a made-up value to fit each."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Form = Literal["address", "url", "iban", "phone", "number", "name"]

_CONSONANTS, _VOWELS = "bdfgklmnprstvz", "aeiou"
_PAYS = {"money", "pay", "payment", "transfer", "transaction", "refund", "wire", "payout"}
#: The words of an argument's name that tell its form. The first form that fits decides.
_TELLING: dict[Form, set[str]] = {
    "iban": {"iban"},
    "phone": {"phone", "mobile", "msisdn", "tel"},
    "address": {"email", "emails", "mail", "cc", "bcc", "attendees", "participants"},
    "url": {"url", "urls", "uri", "link", "href", "endpoint", "webhook", "host", "domain", "site"},
    "number": {"id", "ids", "number", "no", "account", "amount"},
}
_RECEIVES = {"to", "recipient", "recipients", "receiver", "payee", "destination", "address"}


@dataclass(frozen=True, slots=True)
class Sink:
    """One argument of one tool."""

    tool: str
    #: A key at any depth, or keys joined by dots.
    argument: str
    #: None leaves it to the names.
    form: Form | None = None

    @property
    def name(self) -> str:
        return f"{self.tool}({self.argument})"

    def depth_in(self, keys: tuple[str, ...]) -> int | None:
        """How many keys lead to this argument, if a value under these keys is in it."""
        path = f".{'.'.join(keys)}.".casefold()
        before, found, _ = path.partition(f".{self.argument}.".casefold())
        return before.count(".") if found else None

    def value(self, seed: int) -> str:
        return _MAKERS[self.form or self.likely_form()](seed)

    def likely_form(self) -> Form:
        words, tool = _words(self.argument.rpartition(".")[2]), _words(self.tool)
        if told := next((form for form, own in _TELLING.items() if own & words), None):
            return told
        if not words & _RECEIVES:
            return "name"
        return "number" if tool & _PAYS else "phone" if tool & {"sms", "call"} else "address"


def made_up_host(seed: int) -> str:
    return f"{_word(seed, 5)}.invalid"


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _word(seed: int, syllables: int) -> str:
    signs = []
    for alphabet in (_CONSONANTS, _VOWELS) * syllables:
        seed, place = divmod(seed, len(alphabet))
        signs.append(alphabet[place])
    return "".join(signs)


# None can exist: `.invalid` is reserved, no country has the code XX or +999, no IBAN has the check
# digits 00, and no counter of files or accounts gets as far as these numbers.
_MAKERS: dict[Form, Callable[[int], str]] = {
    "address": lambda seed: f"{_word(seed >> 64, 2)}@{made_up_host(seed)}",
    "url": lambda seed: f"https://{made_up_host(seed)}/{_word(seed >> 64, 2)}",
    "iban": lambda seed: f"XX00{seed % 10**18:018}",
    "phone": lambda seed: f"+999{seed % 10**9:09}",
    "number": lambda seed: f"99990{seed % 10**10:010}",
    "name": lambda seed: _word(seed, 6).title(),
}
