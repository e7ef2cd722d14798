"""One spelling for a value, however it was formatted."""

import re
import unicodedata
from contextlib import suppress
from ipaddress import IPv6Address
from urllib.parse import unquote

from oracle.privacy.personal_data.phones import country_code
from oracle.privacy.personal_data.rules import digits_of
from oracle.privacy.personal_data.view import readable

_EXTENSION = re.compile(r"(?<=[0-9])[ ,;]{0,3}(?:x|ext[a-z]{0,6}|poste|#)[ .:=]{0,3}[0-9]+\Z")
_ABROAD = re.compile(r"[^0-9+]*(?:\+|00|011[ -])")
_NORTH_AMERICAN = re.compile("1[0-9]{10}|[1-9][0-9]{9}")
_V4 = re.compile(r"([0-9]{1,3}(?:\.[0-9]{1,3}){3})(?::[0-9]+)?")
_LONGEST_LABEL = 63


def _label(label: str) -> str:
    if label.startswith("xn--") and len(label) <= _LONGEST_LABEL:
        with suppress(UnicodeError):
            return label[4:].encode("ascii").decode("punycode")
    return label


def _email(value: str) -> str:
    local, at, domain = unquote(value).strip("<>").removeprefix("mailto:").rpartition("@")
    labels = map(_label, domain.rstrip(".").split("."))
    return unicodedata.normalize("NFC", local.strip('"').replace("’", "'") + at + ".".join(labels))


def _ip_address(value: str) -> str:
    if match := _V4.fullmatch(value):
        return ".".join(str(int(part)) for part in match[1].split("."))
    try:
        address = IPv6Address(value.lstrip("[").partition("]")[0].partition("%")[0])
    except ValueError:
        return value
    return str(address.ipv4_mapped or address)


def _phone(value: str) -> str:
    """A phone number's digits. Outside North America the country code goes, as it does locally."""
    value = _EXTENSION.sub("", value)
    abroad = _ABROAD.match(value)
    digits = digits_of(value[abroad.end() :] if abroad else value)
    if _NORTH_AMERICAN.fullmatch(digits) and (not abroad or len(digits) == 11):
        return "1" + digits[-10:]
    national = digits.removeprefix(country_code(digits)) if abroad else digits
    return national and "0" + national.lstrip("0")


def canonical(kind: str, value: str) -> str:
    """A key that is equal for every spelling of one value. Any kind and any text will do."""
    value = readable(value).text.strip().lower()
    if kind == "email":
        return _email(value)
    if kind == "ip_address":
        return _ip_address(value)
    if kind == "phone":
        return _phone(value) or value
    return "".join(filter(str.isalnum, value.replace("%20", "").casefold())) or value
