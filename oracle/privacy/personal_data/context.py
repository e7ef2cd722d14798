"""What stands around a value: a word that announces it, or a longer code that it is a part of."""

import re

from oracle.privacy.cues import PHONE, SIN, SSN, Cue

_LONGEST_LIST = 8

CARD = Cue(
    "(?<!sim[ _-])(?<!sim)cards?|visa|master ?card|amex|discover"
    "|cc|pan|carte|tarjeta|(?:kredit)?karte|卡号|カード"
)
#: Talk of a means of payment, which need not name a card.
PAYMENT = Cue("payment[ _-]?(?:method|details)|(?:paid|pay) (?:with|by|using)|(?:charg|bill)ed to")
IP = Cue("ip(?:v[46])?(?: address)?|inet6?|addr(?:ess)?|host")
CUES = {"credit_card": CARD, "phone": PHONE, "sin": SIN, "us_ssn": SSN, "ip_address": IP}

_PRODUCT_OR_FIRM = Cue(
    "imeisv|sim(?:[ _-]?card)?|(?:ean|gtin|isbn|upc)(?:[_-]?1[034]|s)?|sscc"
    "|(?:imei|meid|imsi|iccid|bar ?code|sku|serial)s?|s/n|tracking|waybill|awb"
    "|(?:trace|span)(?:id)?|snowflake"
    r"|sire[nt]|r\.?c\.?s\.?(?: [^\W\d][\w'-]*+){0,4}"
    r"|(?:tva|vat)(?: intra\w*+)?(?:\W{1,3}fr ?\d\d)?"
    r"|acn|abn|bn|duns|kvk|org(?:anisa[st]\w*?|\.?(?= ?n[ro]))"
    "|(?:company|business|part|model)(?=(?: registration)?[ _]?(?:n[uo]|#))|d.entreprise"
)
_FIRM_AFTER = re.compile(r" 000[0-9]{2}\b| ?R[TPCM] ?[0-9]{4}\b| R\.?C\.?S\b")
_RECORD = Cue(
    "(?:order|invoice|ticket|shipment|parcel|commit|build|job|offset|seq(?:uence)?|nonce|inode"
    "|checksum|hash|timestamp|bestell|rechnungs|commande|facture|pedido)"
    "|(?:transaction|txn|ref(?:erence)?|booking|confirmation|case|kunden|vertrags|artikel)"
    "(?=[ _.-]{0,2}(?:n[uor]|#))",
    "numbers?|num|nummer|no|nr|n|code|is|was",
)
_ID = Cue("(?<!caller.)(?<!caller)(?:ids?|[ugs]id|[ug]uid)", "is|was")
# A shorter word before a full stop may be an abbreviation, as in "Order no. 5".
_SENTENCE_END = re.compile(r"(?:[a-z]{5}|\bid)[.!?]\s++\Z", re.IGNORECASE)
_NUMBER_SIGN = re.compile(r"(?:number|nummer|n[or]|#)\W{0,4}\Z", re.IGNORECASE)
_LISTED = re.compile(r"(?<![0-9])([0-9]{7,19})[\"']?(?:,\s{0,12}| ?/ ?| or | and |\n;\n)[\"']?\Z")

_LETTER_BEFORE = re.compile("(?<=[0-9A-Za-z])")
_CODE_BEFORE = re.compile(r"(?<=[0-9A-Z]-)|(?<=[0-9][a-z]-)")
_CODE_AFTER = re.compile(r"(?!(?i:x|ext?n?)\.? ?[0-9]{1,6}\b)[0-9A-Za-z]|-[A-Za-z]{0,8}[0-9]")
_POINT_BEFORE = re.compile(r"(?<=[0-9]\.)")
_POINT_AFTER = re.compile(r"\.[0-9]")
_CURRENCY_BEFORE = re.compile("(?<=[$€£¥])|(?<=[$€£¥] )")
_UNIT_AFTER = re.compile(
    r"(?:,[0-9]{2})? ?(?:[$€£¥%](?![0-9A-Za-z])|(?:USD|CAD|EUR|km|kg|bytes|dollars|euros)\b)"
)


def follows_letter(text: str, start: int) -> bool:
    """Whether a letter or digit touches `start`."""
    return bool(_LETTER_BEFORE.match(text, start))


def ends_there(text: str, start: int, end: int) -> bool:
    if _CODE_AFTER.match(text, end):
        return False
    return "-" in text[start:end] or not _POINT_AFTER.match(text, end)


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a number is whole: no part of a hash, a serial number or a decimal."""
    return ends_there(text, start, end) and starts_there(text, start, end)


def starts_there(text: str, start: int, end: int) -> bool:
    if "-" not in text[start:end] and _POINT_BEFORE.match(text, start):
        return False
    if text[start] == "(":
        return not text[start - 1 : start].isdigit()
    if follows_letter(text, start) or _CODE_BEFORE.match(text, start):
        return any(cue.precedes(text, start) for cue in CUES.values())
    return True


def list_start(text: str, start: int, end: int) -> int:
    """Where a list of like bare numbers starts, so that its label counts for each of them."""
    length = end - start
    for _ in range(_LONGEST_LIST):
        earlier = _LISTED.search(text, max(start - length - 16, 0), start)
        if not earlier or len(earlier[1]) != length:
            break
        start = earlier.start()
    return start


def names_a_product_or_firm(text: str, start: int, end: int) -> bool:
    """Whether the number is labelled as an IMEI, an EAN, a company's number or the like."""
    first = list_start(text, start, end)
    return _labels(_PRODUCT_OR_FIRM, text, first) or bool(_FIRM_AFTER.match(text, end))


def names_a_record(text: str, start: int, end: int) -> bool:
    """Whether the number is labelled as an order's or the like. Bare digits can be any id."""
    first = list_start(text, start, end)
    return _labels(_RECORD, text, first) or (
        text[start:end].isdigit() and _labels(_ID, text, first)
    )


def _labels(cue: Cue, text: str, start: int) -> bool:
    """A word that ends the sentence before a number rules nothing out."""
    return cue.precedes(text, start) and not _SENTENCE_END.search(text, max(start - 16, 0), start)


def names_a_reference(text: str, start: int, end: int) -> bool:
    """Whether the label is as plain as "order number". "To order:" may lead a phone number."""
    is_numbered = _NUMBER_SIGN.search(text, max(start - 12, 0), start)
    return bool(is_numbered) and names_a_thing(text, start, end)


def names_a_thing(text: str, start: int, end: int) -> bool:
    return names_a_product_or_firm(text, start, end) or names_a_record(text, start, end)


def is_amount(text: str, start: int, end: int) -> bool:
    return bool(_CURRENCY_BEFORE.match(text, start) or _UNIT_AFTER.match(text, end))
