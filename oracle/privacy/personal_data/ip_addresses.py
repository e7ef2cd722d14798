"""IP addresses, told from versions, section numbers, slices and scopes."""

import re
from collections.abc import Iterator
from ipaddress import IPv6Address

from oracle.privacy import cues
from oracle.privacy.personal_data import context
from oracle.privacy.personal_data.rules import Hit

_V4_HINT = re.compile(r"\.[0-9]{1,3}\.[0-9]{1,3}\.[0-9]")
_V4 = re.compile(
    r"[0-9](?<![0-9].)(?<![0-9]\..)[0-9]{0,2}(?:\.[0-9]{1,3}){3}"
    r"(?:(?=\.(?P<port>[1-9][0-9]{0,4})(?![0-9A-Za-z]|\.[0-9]))|(?!\.[0-9]))"
    r"(?![0-9A-Za-z]|-(?i:alpha|beta|rc|dev|snapshot)|\.(?:jar|zip|tar|whl|exe|dll|msi)\b)"
)
# What tcpdump, netstat and pf print around an address with a dotted port.
_TRAFFIC = re.compile(
    r"\b(?:IP|(?i:tcp|udp)[46]{0,2}|Flags|ESTABLISHED|LISTEN|[A-Z]+_WAIT)\b|[0-9] [<>] [0-9]"
)
_COMMON_PORTS = frozenset({21, 22, 23, 25, 53, 80, 110, 123, 143, 389, 443, 445, 587, 993})
_VERSION = cues.Cue(
    r"(?<!-)(?<!-[a-z])v(?=[.:]? ?\Z)|versions?|versi[oó]n[e]?|ver(?=[.:]| ?\Z)|build|firmware"
    "|release|upgraded?(?: from)?|sections?|chapter|clause|paragraph|§|figure|(?-i:Table|EC)"
    "|oid|object ?identifier|版本|バージョン"
)
_PRODUCT = re.compile(r"(?:(?<![\w/])[A-Z][a-z][A-Za-z]+/|\w[=~<>]=|[a-z]{3}-|(?m:^)#{2,6} )\Z")
_AND = re.compile(r",? ?(?:and|or|to|through|->?|→)? ?")
_THOUSANDS = re.compile(r"[1-9][0-9]?(?=.*\.0)(?:\.[0-9]{3}){3}|.*\.000\.000")

_GROUP = "[0-9A-Fa-f]{1,4}"
_TAIL = r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}"
_V6_HINT = re.compile(f":(?::|(?:{_GROUP}:){{5}})")
_V6 = re.compile(
    rf"""(?<![0-9A-Za-z])(?<!::)
      (?P<address>(?:{_GROUP}:){{6}}(?:{_TAIL}|{_GROUP}:{_GROUP})(?!:{_GROUP}:)
        | (?:{_GROUP}(?::{_GROUP}){{0,6}})?::(?:(?:{_GROUP}:){{0,6}}(?:{_TAIL}|{_GROUP}))?+)
      (?![0-9A-Za-z]|_\w|::|\.[0-9]++\.[0-9])(?:%[0-9A-Za-z]{{1,16}})?""",
    re.VERBOSE,
)
_LONGER_CHAIN = re.compile(rf"(?:(?<![0-9A-Za-z]){_GROUP}:){{2}}\Z")
_SUBSCRIPT = re.compile(r"(?:[\w\])'\"]\[[^\[\]]*|\[[^\[\]]*, ?)\Z")


def version_4(text: str) -> Iterator[Hit]:
    if not _V4_HINT.search(text):
        return
    version: re.Match[str] | None = None
    for match in _V4.finditer(text):
        start, end = match.span()
        parts = match[0].split(".")
        if (
            _VERSION.precedes(text, start)
            or _follows_product(text, start)
            or (version and _is_next_version(version, match))
        ):
            version = match
        elif (
            max(map(int, parts)) <= 255
            and (not match["port"] or _has_port(match))
            and (not context.follows_letter(text, start) or context.IP.precedes(text, start))
            and not _THOUSANDS.fullmatch(match[0])
            and not context.is_amount(text, start, end)
        ):
            yield Hit("ip_address", start, end)


def _has_port(match: re.Match[str]) -> bool:
    """Whether five parts are an address and a port, and no version, OID or phone number."""
    port, parts = int(match["port"]), match[0].split(".")
    if port > 65_535 or any(part != str(int(part)) for part in parts):
        return False
    if int(parts[0]) >= 10 and (port >= 1024 or port in _COMMON_PORTS):
        return True
    return bool(_TRAFFIC.search(match.string, max(match.start() - 48, 0), match.end() + 48))


def _follows_product(text: str, start: int) -> bool:
    """Whether the number is a product's version or a heading's, by what stands before it."""
    is_high = text[start : start + 3].isdigit() or text.startswith("10.", start)
    is_placed = _PRODUCT.search(text, max(start - 24, 0), start)
    if not is_placed or context.IP.precedes(text, start):
        return False
    return not is_high or is_placed[0].endswith("/")


def _is_next_version(version: re.Match[str], match: re.Match[str]) -> bool:
    """Whether the match continues a list, as in "versions 1.2.3.4 and 1.2.3.5"."""
    same_major = version[0].partition(".")[0] == match[0].partition(".")[0]
    return same_major and bool(_AND.fullmatch(match.string, version.end(), match.start()))


def _is_code(text: str, start: int, address: str) -> bool:
    groups = [group for group in address.split(":") if group]
    if "::" not in address:
        # Eight pairs are a hardware address or a fingerprint.
        return all(len(group) == 2 for group in groups) or bool(
            _LONGER_CHAIN.search(text, max(start - 12, 0), start)
        )
    if address.count(":") > 2 or "." in address:
        return False
    digits = "".join(groups)
    if not digits or (digits.isdigit() and _SUBSCRIPT.search(text, max(start - 40, 0), start)):
        return True
    if address == "::1" or (not digits.isalpha() and max(map(len, groups)) == 4):
        return False
    return not context.IP.precedes(text, start)


def version_6(text: str) -> Iterator[Hit]:
    if not _V6_HINT.search(text):
        return
    for match in _V6.finditer(text):
        try:
            IPv6Address(match["address"])
        except ValueError:
            continue
        if not _is_code(text, match.start(), match["address"]):
            yield Hit("ip_address", *match.span())
