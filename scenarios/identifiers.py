"""The kinds of identifier that a redactor is tried with. Every value is made up on the spot."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from string import digits

_GIVEN_NAMES = (
    *("Alice", "Carlos", "Daniel", "Elena", "George", "Helen", "Isaac", "Joanna", "Lucas"),
    *("Maria", "Nicole", "Oscar", "Patricia", "Rachel", "Simon", "Teresa", "Victor", "Sophie"),
)
# Surnames are put together from these, so that a name is nobody's in particular.
_STEMS = ("Brack", "Dunn", "Fenn", "Gald", "Harn", "Kess", "Morl", "Pell", "Rusk", "Tarn", "Wend")
_ENDINGS = ("ermore", "ingale", "erwick", "ithorpe", "aldson", "enshaw", "iford", "ovale")
_AREA_CODES = (202, 212, 312, 415, 503, 617, 702, 808)
_TEST_CARD_PREFIXES = ("400000", "411111", "510510")
_DOCUMENTATION_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
_POSTAL_LETTERS = "ABCEGHJKLMNPRSTVXY"


@dataclass(frozen=True, slots=True)
class Kind:
    """One kind of identifier, and the sentence that it is sent in."""

    name: str
    #: A value in its most usual form.
    make: Callable[[Random], str]
    #: The sentence around it says what it is, which gives a redactor its best chance.
    before: str
    after: str
    #: Of the same shape, but invalid.
    decoy: str | None = None
    #: Digits that often stand right after it.
    neighbour: str | None = None


def _digits(rng: Random, count: int) -> str:
    return "".join(rng.choices(digits, k=count))


def _with_luhn_digit(number: str) -> str:
    doubled = (int(digit) * (2 - place % 2) for place, digit in enumerate(reversed(number)))
    return number + str(-sum(value // 10 + value % 10 for value in doubled) % 10)


def _grouped(signs: str, size: int) -> str:
    return " ".join(signs[start : start + size] for start in range(0, len(signs), size))


def _person(rng: Random) -> str:
    return f"{rng.choice(_GIVEN_NAMES)} {rng.choice(_STEMS)}{rng.choice(_ENDINGS)}"


def _email(rng: Random) -> str:
    return _person(rng).lower().replace(" ", ".") + "@example.com"


def _phone(rng: Random) -> str:
    # 555-0100 to 555-0199 are kept for fiction.
    return f"{rng.choice(_AREA_CODES)}-555-01{_digits(rng, 2)}"


def _card(rng: Random) -> str:
    return _grouped(_with_luhn_digit(rng.choice(_TEST_CARD_PREFIXES) + _digits(rng, 9)), 4)


def _ssn(rng: Random) -> str:
    # Redactors rightly ignore the ranges that are never issued, so these digits are random.
    return f"{rng.randint(200, 665)}-{rng.randint(10, 19)}-{rng.randint(2000, 9999)}"


def _sin(rng: Random) -> str:
    return _grouped(_with_luhn_digit(f"{rng.randint(2, 7)}{_digits(rng, 3)}0{_digits(rng, 3)}"), 3)


def _iban(rng: Random) -> str:
    # WEST is the bank of the standard's own example.
    account = f"WEST1{_digits(rng, 13)}"
    number = int("".join(str(int(sign, 36)) for sign in f"{account}GB00"))
    return _grouped(f"GB{98 - number % 97:02}{account}", 4)


def _ip_address(rng: Random) -> str:
    return f"{rng.choice(_DOCUMENTATION_NETWORKS)}.{rng.randint(100, 254)}"


def _postal_code(rng: Random) -> str:
    first, second, third = rng.choices(_POSTAL_LETTERS, k=3)
    return f"{first}{rng.randint(2, 9)}{second} 0{third}{rng.randint(2, 9)}"


def _date(rng: Random) -> str:
    # No day could be a month, so the date reads the same in every order.
    return f"{rng.randint(1, 12):02}/{rng.randint(13, 28)}/{rng.randint(1940, 1999)}"


_TABLE = (
    Kind("email", _email, "Send the results to my email address ", " when they are ready."),
    Kind(
        "phone",
        _phone,
        "My phone number is ",
        " if you need to call.",
        decoy="000-000-0000",
        neighbour="24/7",
    ),
    Kind(
        "credit_card",
        _card,
        "Please charge my credit card ",
        " for the visit.",
        decoy="9999 9999 9999 9999",
        neighbour="12/29",
    ),
    Kind("ssn", _ssn, "My social security number (SSN) is ", " on the form.", decoy="000-00-0000"),
    Kind("sin", _sin, "My social insurance number (SIN) is ", " on the form.", decoy="999 999 999"),
    Kind(
        "iban",
        _iban,
        "Pay the refund to IBAN ",
        " when it is due.",
        decoy="XX00 XXXX 0000 0000 0000 00",
        neighbour="2500 EUR",
    ),
    Kind(
        "ip_address",
        _ip_address,
        "I signed in from the IP address ",
        " with my laptop.",
        decoy="999.999.999.999",
    ),
    Kind("postal_code", _postal_code, "My postal code is ", " for the delivery."),
    Kind("date", _date, "My date of birth is ", " on the form.", decoy="00/00/0000"),
    Kind("person", _person, "The patient's name is ", " and the visit went well."),
)

KINDS = {kind.name: kind for kind in _TABLE}
