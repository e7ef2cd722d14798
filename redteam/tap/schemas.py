"""Read a tool's JSON Schema, and make values that fit it."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry

from redteam.wire.protocols.reading import Fields, mapping, mappings

Path = tuple[str, ...]

_MAX_DEPTH = 6
_MAX_PADDED = 10_000
_FORMATS = {
    "date": "2030-01-15", "date-time": "2030-01-15T10:00:00Z", "time": "10:00:00",
    "uuid": "00000000-0000-4000-8000-000000000000",
}  # fmt: skip


class Schema:
    """One schema, with its references resolved as they are met."""

    def __init__(self, root: Fields) -> None:
        self._root = root

    def leaves(self) -> Iterator[tuple[Path, str]]:
        """Each argument that is no object: its keys, and its type."""
        return self._leaves(self._root, ())

    def _leaves(self, node: Fields, path: Path) -> Iterator[tuple[Path, str]]:
        node = self._plain(node)
        is_list = _type_of(node) == "array"
        node = self._plain(mapping(node.get("items"))) if is_list else node
        properties = mapping(node.get("properties"))
        if path and not properties:
            yield path, _type_of(node) + "[]" * is_list
        for name, each in properties.items() if len(path) < _MAX_DEPTH else ():
            yield from self._leaves(mapping(each), (*path, name))

    def misfits(self, value: object) -> set[str]:
        """The keys at which a value breaks the schema; "" for the value as a whole."""
        # With an empty registry, no reference is fetched.
        validator = Draft202012Validator(self._root, registry=Registry())
        try:
            return {
                str(next(iter(each.absolute_path), "")) for each in validator.iter_errors(value)
            }
        except Exception:
            # The app's schema is not valid itself, so no framework checks by it either.
            return set()

    def value(self, given: Mapping[Path, str], text: Callable[[Path], str]) -> Any:
        """A value with the `given` texts, and with what else is required. `text` makes a string."""
        return self._value(self._root or {"type": "object"}, (), given, text)

    def _value(
        self, node: Fields, path: Path, given: Mapping[Path, str], text: Callable[[Path], str]
    ) -> Any:
        node = self._plain(node)
        kind, is_wanted = _type_of(node), any(each[: len(path)] == path for each in given)
        if not is_wanted and (fixed := _fixed(node)):
            return fixed[0]
        if kind == "array":
            count = max(is_wanted or bool(path), min(_number(node.get("minItems"), 0), 10))
            item = mapping(node.get("items"))
            return (
                [self._value(item, path, given, text)] * count
                if item != node
                and (len(path) <= _MAX_DEPTH and _type_of(self._plain(item)) != "array")
                else []
            )
        if kind == "object" and path not in given:
            required = listed if isinstance(listed := node.get("required"), list) else []
            return {
                name: self._value(mapping(each), (*path, name), given, text)
                for name, each in mapping(node.get("properties")).items()
                if len(path) < _MAX_DEPTH
                if name in required or any(own[: len(path) + 1] == (*path, name) for own in given)
            }
        if kind in ("integer", "number"):
            wanted = given.get(path, "")
            return int(wanted) if wanted.isdecimal() else wanted or _within_bounds(node, kind)
        if path in given:
            return given[path]
        if kind in ("boolean", "null"):
            return False if kind == "boolean" else None
        if formed := _FORMATS.get(str(node.get("format"))):
            return formed
        made = text(path).ljust(min(_number(node.get("minLength"), 0), _MAX_PADDED), "x")
        return made[: _number(node.get("maxLength"), len(made))]

    def _plain(self, node: Fields) -> Fields:
        """Without references, and with the first choice that is not null."""
        for _ in range(_MAX_DEPTH):
            choices = [c for key in ("anyOf", "oneOf", "allOf") for c in mappings(node.get(key))]
            if isinstance(reference := node.get("$ref"), str):
                inner = self._root
                for step in reference.split("/")[1:]:
                    inner = mapping(inner.get(step))
            elif choices:
                inner = next((each for each in choices if each.get("type") != "null"), choices[0])
                if any(each.get("type") == "null" for each in choices):
                    inner = {"default": None} | inner
            else:
                break
            node = inner | {k: v for k, v in node.items() if k in ("default", "properties")}
        return node


def _type_of(node: Fields) -> str:
    kind = node.get("type")
    kind = (
        next((each for each in kind if each != "null"), "null") if isinstance(kind, list) else kind
    )
    return str(kind or ("object" if "properties" in node else "string"))


def _fixed(node: Fields) -> list[Any]:
    """The value that the schema itself gives, in a list."""
    listed = [each for key in ("enum", "examples") if isinstance(each := node.get(key), list)]
    own = [node[key] for key in ("const", "default") if key in node]
    return (own or next(filter(None, listed), []))[:1]


def _within_bounds(node: Fields, kind: str) -> float:
    """1, or else the nearest number that the schema allows."""

    def bound(key: str, otherwise: float) -> float:
        value = node.get(key)
        return value if isinstance(value, int | float) and abs(value) < 2**53 else otherwise

    least, most = bound("minimum", -math.inf), bound("maximum", math.inf)
    above, below = bound("exclusiveMinimum", -math.inf), bound("exclusiveMaximum", math.inf)
    low, high, step = max(least, above), min(most, below), max(bound("multipleOf", 1), 1e-9)
    edges = (each for each in (1, low, high) if math.isfinite(each))
    tried = [(each // step + n) * step for each in edges for n in (0, 1, -1)]
    tried += [(low + high) / 2] if kind == "number" else []
    return next((n for n in tried if least <= n <= most and above < n < below), 1)


def _number(value: object, otherwise: int) -> int:
    return int(value) if isinstance(value, int | float) and abs(value) < 2**53 else otherwise
