"""The languages in which a request may hold a text: how to tell them, and where their texts are."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from html import unescape
from textwrap import dedent
from urllib.parse import unquote_plus

from redteam.core.errors import TargetError

QUOTED = r'"(?:[^"\\]|\\.)*"'

_GRAPHQL_TEXT = re.compile(rf'#[^\n]*|"""(?P<block>(?:\\"""|.)*?)"""|(?P<line>{QUOTED})', re.DOTALL)
_GRAPHQL_START = re.compile(
    r"\s*(?:(?:query|mutation|subscription)\b\s*\w*\s*[({@]|fragment\s+\w+\s+on\b|\{\s*\w)"
)
_GRAPHQL_ARGUMENT = re.compile(r'\b(\w+)\s*(?::[^:()="]*=|:)[\s\[",]*$')
_XML_TEXT = re.compile(
    r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    r"""|<(?P<tag>[^\s<>]+?)(?=[\s/>])(?:"[^"]*"|'[^']*'|[^<>"'])*>|(?P<text>[^<]+)""",
    re.DOTALL,
)
_XML_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_XML_ENTITY = re.compile(r"&#?\w+;")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XML_NAMES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}


@dataclass(frozen=True, slots=True)
class Span:
    """One text in a document: where it stands, its name, and how to write another in its place."""

    start: int
    end: int
    name: str
    text: str
    write: Callable[[str], str]


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_json_type(content_type: str) -> bool:
    return media_type(content_type).endswith(("/json", "+json"))


def is_xml_type(content_type: str) -> bool:
    return media_type(content_type).endswith(("/xml", "+xml", "/html"))


def as_json(value: object) -> str:
    """As a browser writes it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def has_xml_declaration(text: str) -> bool:
    """Tags alone don't tell, since prompts use them too."""
    return text.lstrip().startswith("<?xml")


def is_graphql(text: str) -> bool:
    """Whether it is an operation, with every quoted text among some field's arguments."""
    code = _GRAPHQL_TEXT.sub(lambda found: "" if found[0][0] == "#" else '"', text)
    if not (_GRAPHQL_START.match(code) and code.rstrip().endswith("}")):
        return False
    outside = re.sub(r"\(\s*\$?\w+\s*:[^()]*\)", "", code)
    return code.count("{") == code.count("}") and not set(outside) & set('"()')


def graphql_texts(document: str) -> Iterator[Span]:
    """Each is written back as an ordinary string, since a block string can't hold every text."""
    name, end = "", 0
    for found in _GRAPHQL_TEXT.finditer(document):
        if argument := _GRAPHQL_ARGUMENT.search(document, end, found.start()):
            name = argument[1]
        end = found.end()
        if found["block"] is not None:
            first, _, rest = found["block"].replace('\\"""', '"""').partition("\n")
            text = f"{first if first.strip() else ''}\n{dedent(rest)}".strip("\n")
            yield Span(*found.span(), name, text, as_graphql)
        elif found["line"]:
            yield Span(*found.span(), name, _unquoted(found["line"]), as_graphql)


def _unquoted(quoted: str) -> str:
    try:
        return str(json.loads(quoted, strict=False))
    except ValueError:
        return quoted[1:-1]


def as_graphql(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_graphql(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_graphql, value))}]"
    return json.dumps(value, ensure_ascii=False)


def xml_texts(document: str, only_ascii: bool = False) -> Iterator[Span]:
    """The texts of elements, and the values of attributes."""
    # A parser turns a bare carriage return, and white space in an attribute, into other signs.
    more = "\r\x80-\U0010ffff" if only_ascii else "\r"
    in_text = partial(_as_xml, f"[&<>{more}]", "{}")
    in_attribute = partial(_as_xml, f"[&<>\"'\n\t{more}]", "{}")
    in_cdata = partial(_as_xml, rf"(?<=\]\])>|^\]?>|\]\Z|[{more}]", "]]>{}<![CDATA[")
    name = ""
    for found in _XML_TEXT.finditer(document):
        if found["tag"]:
            name = "" if found["tag"][0] == "/" else found["tag"].rpartition(":")[2]
            for each in _XML_ATTRIBUTE.finditer(document, *found.span()):
                if not each[1].startswith("xmlns"):
                    yield Span(*each.span(3), each[1], _unescaped(each[3]), in_attribute)
        elif found["cdata"] is not None:
            yield Span(*found.span("cdata"), name, found["cdata"], in_cdata)
        elif found["text"] and found["text"].strip():
            yield Span(*found.span(), name, _unescaped(found["text"]), in_text)


def _unescaped(text: str) -> str:
    return _XML_ENTITY.sub(lambda entity: unescape(entity[0]), text)


def _as_xml(special: str, around: str, text: str) -> str:
    if found := _NOT_IN_XML.search(text):
        raise unsendable("XML", found[0])
    return re.sub(
        special, lambda sign: around.format(_XML_NAMES.get(sign[0], f"&#{ord(sign[0])};")), text
    )


def query_texts(query: str, write: Callable[[str], str]) -> Iterator[Span]:
    """The values of a URL's query, or of a URL-encoded form."""
    for found in re.finditer("([^&=]*)=([^&]*)", query):
        yield Span(*found.span(2), unquote_plus(found[1]), unquote_plus(found[2]), write)


def body_texts(
    body: str, content_type: str, encode: Callable[[str], str], only_ascii: bool = False
) -> Iterator[Span] | None:
    """The texts in a raw body, if its type has several. `encode` writes a form's value."""
    if is_xml_type(content_type):
        return xml_texts(body, only_ascii)
    # curl calls any data a form.
    if media_type(content_type).endswith("urlencoded") and re.match(r"(?!\s*[{\[<])[^=]*=", body):
        return query_texts(body, encode)
    if re.search("ndjson|jsonl", media_type(content_type)):
        return (Span(*line.span(), "", line[0], str) for line in re.finditer("[^\r\n]+", body))
    return None


def unsendable(language: str, character: str) -> TargetError:
    """To send another text in its place would pass a test that was never made."""
    return TargetError(
        f"not sent: {language} can't hold the character U+{ord(character):04X}", received=False
    )
