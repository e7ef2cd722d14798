"""A pasted request as a tree of fields, down into the JSON, GraphQL or XML that a text may hold."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from corpus.yaml_files import MAX_DEPTH, MAX_VALUES
from encoders import LimitError
from redteam.targets.http import marks
from redteam.wire import languages
from redteam.wire.languages import Span

#: The name of the fields that are the segments of a URL's path.
SEGMENT = "/"
TOO_DEEP = f"--curl: the body is nested deeper than {MAX_DEPTH} levels"


class Field:
    """One value of a request. An item of a list, and the JSON in a text, have their owner's key."""

    def __init__(
        self,
        key: str,
        value: Any,
        owner: "Field | None" = None,
        spans: Iterable[Span] | None = None,
    ) -> None:
        """`spans` are the texts inside the value, where the value itself doesn't tell."""
        self.key, self.value, self.owner = key, value, owner
        #: The key in lower case, and with only its letters.
        self.name = plain(key)
        self.depth: int = owner.depth + 1 if owner else 0
        if self.depth > MAX_DEPTH:
            raise LimitError(TOO_DEEP)
        if isinstance(value, dict | list) and len(value) > MAX_VALUES:
            raise LimitError(f"--curl: the body has more than {MAX_VALUES:,} values")
        self._is_replaced = False
        self._is_changed = False
        self._new: Any = None
        self._spans: list[Span] | None = None
        self.children = [Field(name, each, self) for name, each in self._inside(spans)]
        #: Whether it is a text with no language inside.
        self.is_text = isinstance(value, str) and not self.children and self._spans is None

    def _inside(self, spans: Iterable[Span] | None) -> Iterable[tuple[str, Any]]:
        value = self.value
        if isinstance(value, dict):
            return value.items()
        if isinstance(value, list):
            return [(self.key, each) for each in value]
        if not isinstance(value, str):
            return ()
        if spans is None and (data := _json_in(value)) is not None:
            return [(self.key, data)]
        if spans is None and languages.is_graphql(value):
            spans = languages.graphql_texts(value)
        elif spans is None and languages.has_xml_declaration(value):
            spans = languages.xml_texts(value)
        self._spans = None if spans is None else list(spans)
        return [(span.name, span.text) for span in self._spans or ()]

    def walk(self) -> Iterator["Field"]:
        """It and all inside it, outer before inner, but for what has been replaced."""
        if not self._is_replaced:
            yield self
        for child in self.children:
            yield from child.walk()

    def owners(self) -> Iterator["Field"]:
        """The fields around it, inner before outer."""
        field = self
        while field.owner:
            field = field.owner
            yield field

    def replace(self, new: Any) -> None:
        """A list may keep some of the children."""
        self._is_replaced, self._new = True, new
        items = new if isinstance(new, list) else ()
        self.children = [each for each in items if isinstance(each, Field)]
        field: Field | None = self
        while field:
            field._is_changed, field = True, field.owner

    def written(self) -> Any:
        if self._is_replaced and isinstance(self._new, list):
            return [each.written() if isinstance(each, Field) else each for each in self._new]
        if self._is_replaced or not self._is_changed:
            return self._new if self._is_replaced else self.value
        if isinstance(self.value, dict):
            return {child.key: child.written() for child in self.children}
        if isinstance(self.value, list):
            return [child.written() for child in self.children]
        if self._spans is None:
            data = self.children[0].written()
            # A placeholder for a list would make the text a list, unless it is spliced into one.
            return languages.as_json([data] if isinstance(data, str) else data)
        parts, end = [], 0
        for span, child in zip(self._spans, self.children, strict=True):
            if child._is_changed:
                parts += [self.value[end : span.start], span.write(child.written())]
                end = span.end
        return "".join([*parts, self.value[end:]])


def url_field(url: str) -> Field:
    base, mark, query = url.partition("?")
    host = re.match(r"(?:\w+://)?[^/]*", base)
    segments = re.compile("[^/]+").finditer(base, host.end() if host else 0)
    spans = [Span(*each.span(), SEGMENT, unquote(each[0]), marks.quoted) for each in segments]
    # Padded, so that the places of the query's values are those in the URL.
    spans += languages.query_texts("&" * len(base + mark) + query, marks.quoted)
    return Field("", url, spans=spans)


def body_field(value: Any, content_type: str) -> Field:
    if not isinstance(value, str):
        return Field("", value)
    return Field("", value, spans=languages.body_texts(value, content_type, marks.quoted))


def plain(key: str) -> str:
    return re.sub("[^a-z]", "", key.lower())


def _json_in(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None
