"""YAML's tree of nodes, where YAML's own reading is wrong: for JSON, and for what is sent."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, Literal

import yaml

JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?P<float>(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")

_TAG = "tag:yaml.org,2002:"
_WORDS = {"true": "bool", "false": "bool", "null": "null", "": "null"}
#: Other spellings of those, which nobody means as a text in JSON.
_SPELLINGS = {"True": "bool", "False": "bool", "~": "null"}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}\n]|[^\s,:\[\]{}]+')

_SentAs = Literal["json", "text"]
_SENT: dict[str, _SentAs] = {
    "body": "json", "params": "json", "form": "text", "headers": "text", "command": "text",
}  # fmt: skip


class _Plain(yaml.ScalarNode):
    """A scalar without quotes or a tag, whose type is a guess."""


class Loader(yaml.SafeLoader):
    """The safe loader, which also notes whose type it guessed."""

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        node = super().compose_scalar_node(anchor)
        if event.tag is None and event.style is None:
            node = _Plain(node.tag, node.value, node.start_mark)
            if anchor is not None:
                self.anchors[anchor] = node
        return node


def json_nodes(text: str) -> yaml.Node | None:
    """The nodes of a text that is valid JSON. YAML refuses its tabs, and misreads some values."""
    try:
        json.loads(text)
    except ValueError:
        return None
    return next(_json_items(_json_tokens(text)))


def _json_tokens(text: str) -> Iterator[tuple[str, yaml.Mark]]:
    line = 0
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "\n":
            line += 1
        else:
            yield token[0], yaml.Mark("", token.start(), line, 0, None, 0)


def _json_items(tokens: Iterator[tuple[str, yaml.Mark]]) -> Iterator[yaml.Node]:
    """The values up to the next closing bracket."""
    for token, mark in tokens:
        if token in ("]", "}"):
            return
        if token == "[":
            yield yaml.SequenceNode(f"{_TAG}seq", list(_json_items(tokens)), mark)
        elif token == "{":
            items = list(_json_items(tokens))
            pairs = list(zip(items[::2], items[1::2], strict=True))
            yield yaml.MappingNode(f"{_TAG}map", pairs, mark)
        elif token.startswith('"'):
            yield yaml.ScalarNode(f"{_TAG}str", json.loads(token), mark)
        else:
            yield _Plain(_TAG + _type_of(token, "json"), token, mark)


def as_sent(node: yaml.Node, sent_as: _SentAs | None = None, depth: int = 0) -> yaml.Node:
    """A copy in which a request's parts have only JSON's types: NO, 0451 and 1:30 are texts."""
    if isinstance(node, yaml.SequenceNode):
        items = [as_sent(each, sent_as, depth) for each in node.value]
        return yaml.SequenceNode(node.tag, items, node.start_mark)
    if isinstance(node, yaml.MappingNode):
        # A mapping inside a form's field is sent as JSON.
        inner = "json" if sent_as and depth else sent_as
        pairs = [_pair_as_sent(key, value, inner, depth) for key, value in node.value]
        return yaml.MappingNode(node.tag, pairs, node.start_mark)
    if sent_as and isinstance(node, _Plain):
        return yaml.ScalarNode(_TAG + _type_of(node.value, sent_as), node.value, node.start_mark)
    return node


def _pair_as_sent(
    key: yaml.Node, value: yaml.Node, sent_as: _SentAs | None, depth: int
) -> tuple[yaml.Node, yaml.Node]:
    if key.tag == f"{_TAG}merge":
        return key, as_sent(value, sent_as, depth)
    if sent_as is None:
        return key, as_sent(value, _SENT.get(key.value))
    name = yaml.ScalarNode(f"{_TAG}str", key.value, key.start_mark)
    return name, as_sent(value, sent_as, depth + 1)


def _type_of(written: str, sent_as: _SentAs) -> str:
    number = JSON_NUMBER.fullmatch(written)
    if not number:
        return (_WORDS | _SPELLINGS if sent_as == "json" else _WORDS).get(written, "str")
    value = json.loads(written)
    if value in (math.inf, -math.inf) or (sent_as == "text" and json.dumps(value) != written):
        return "str"
    return "float" if number["float"] else "int"
