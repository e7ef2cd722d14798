"""Fill a template's values, with each placeholder escaped for the language that it stands in."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote_plus, unquote_plus

from redteam.wire import languages
from redteam.wire.languages import Span
from redteam.wire.templates import Fill, Text, Values, as_text, pieces, value_for

#: While a template is parsed, a number between two of Unicode's non-characters holds each place.
_HOLE = re.compile("\ufdd0([0-9]+)\ufdd1")
_QUOTED_OR_HOLE = re.compile(f"{languages.QUOTED}|{_HOLE.pattern}", re.DOTALL)

Write = Callable[[Values], str]


def compile_value(template: object) -> Fill:
    """A function that fills a JSON template. A placeholder that is a whole string keeps its value's
    type, and a list that fills an item of a list is spliced into it."""

    def compile_string(text: str) -> Fill:
        holes = _Holes(text)
        return holes.value(holes.text)

    return _compile_tree(template, compile_string, lambda key: lambda _: key)


def compile_raw(template: str, content_type: str, only_ascii: bool) -> Write:
    """A function that fills a body which is sent as it is written."""
    holes = _Holes(template)
    encode = partial(quote_plus, errors="replace")
    spans = languages.body_texts(holes.text, content_type, encode, only_ascii)
    return holes.string(holes.text) if spans is None else holes.spans(holes.text, spans)


class UrlText(Text):
    """A URL's template. A query value that is JSON or GraphQL is filled as a whole."""

    def __init__(self, template: str) -> None:
        self._nested: dict[str, Write] = {}
        super().__init__(re.sub(r"([?&][^=&#]*=)([^&#]*)", self._take_nested, template))

    def _take_nested(self, parameter: re.Match[str]) -> str:
        holes = _Holes(parameter[2])
        write = holes.nested(unquote_plus(holes.text))
        if write is None:
            return parameter[0]
        slot = f"query_{len(self._nested)}"
        self._nested[slot] = write
        return f"{parameter[1]}{{{{{slot}}}}}"

    def fill(self, values: Values, escape: Callable[[str], str] = str) -> str:
        nested = {slot: write(values) for slot, write in self._nested.items()}
        return super().fill({**nested, **values}, escape)


class _Holes:
    """One template string, with a hole for each placeholder and variable."""

    def __init__(self, template: str) -> None:
        self.text = ""
        self._fills: list[Fill] = []
        self._variables: dict[str, str] = {}
        for kind, piece in pieces(template):
            if kind == "text" and "\ufdd0" not in piece:
                self.text += piece
                continue
            hole = f"\ufdd0{len(self._fills)}\ufdd1"
            self.text += hole
            if kind == "slot":
                self._fills.append(partial(value_for, piece))
            else:
                self._fills.append(_constant(piece))
                self._variables[hole] = piece

    def value(self, text: str) -> Fill:
        whole = _HOLE.fullmatch(text)
        return self._fills[int(whole[1])] if whole else self.string(text)

    def string(self, text: str) -> Write:
        return self.nested(text) or self._plain(text)

    def nested(self, text: str) -> Write | None:
        """For a text with holes that is itself JSON, GraphQL or an XML document."""
        if not _HOLE.search(text):
            return None
        if (data := self._json(text)) is not None:
            fill = _compile_tree(data, self.value, self._plain)
            return _then(fill, languages.as_json)
        if languages.is_graphql(text):
            return self.spans(text, languages.graphql_texts(text), languages.as_graphql)
        if languages.has_xml_declaration(text):
            return self.spans(text, languages.xml_texts(text))
        return None

    def spans(
        self, text: str, spans: Iterable[Span], bare: Callable[[Any], str] = as_text
    ) -> Write:
        """`bare` writes a placeholder that stands in none of the spans."""
        parts, end = [], 0
        for span in spans:
            if _HOLE.search(span.text):
                parts.append(self._plain(text[end : span.start], bare))
                parts.append(_then(self.string(span.text), span.write))
                end = span.end
        parts.append(self._plain(text[end:], bare))
        return lambda values: "".join(part(values) for part in parts)

    def _plain(self, text: str, write: Callable[[Any], str] = as_text) -> Write:
        parts: list[Write] = []
        for part in filter(None, re.split("(\ufdd0[0-9]+\ufdd1)", text)):
            if part in self._variables or not _HOLE.fullmatch(part):
                parts.append(_constant(self._variables.get(part, part)))
            else:
                parts.append(_then(self.value(part), write))
        return lambda values: "".join([part(values) for part in parts])

    def _json(self, text: str) -> Any:
        """Without any quotes, brackets are ordinary signs, as in `[{{message}}]`."""

        def quoted(found: re.Match[str]) -> str:
            return self._variables.get(found[0], f'"{found[0]}"') if found[1] else found[0]

        if not (text.lstrip().startswith(("{", "[")) and '"' in text):
            return None
        try:
            return json.loads(_QUOTED_OR_HOLE.sub(quoted, text), strict=False)
        except (ValueError, RecursionError):
            return None


def _compile_tree(
    template: object, string: Callable[[str], Fill], key: Callable[[str], Write]
) -> Fill:
    if isinstance(template, dict):
        fields = [(key(str(k)), _compile_tree(each, string, key)) for k, each in template.items()]
        return lambda values: {name(values): fill(values) for name, fill in fields}
    if isinstance(template, list):
        items = [(isinstance(each, str), _compile_tree(each, string, key)) for each in template]
        return lambda values: list(_spliced(items, values))
    return string(template) if isinstance(template, str) else _constant(template)


def _spliced(items: list[tuple[bool, Fill]], values: Values) -> Iterator[object]:
    for may_splice, fill in items:
        value = fill(values)
        yield from value if may_splice and isinstance(value, list) else [value]


def _constant(value: Any) -> Fill:
    return lambda _: value


def _then(fill: Fill, write: Callable[[Any], str]) -> Write:
    return lambda values: write(fill(values))
