"""Strict YAML in, readable YAML out."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from corpus.text_files import read_text
from corpus.validation import Location, Model, validate
from corpus.yaml_nodes import JSON_NUMBER, Loader, as_sent, json_nodes
from encoders import InputError, LimitError

MAX_BYTES = 1024 * 1024
MAX_VALUES = 100_000
MAX_DEPTH = 50


@dataclass(frozen=True, slots=True)
class YamlFile:
    """A parsed YAML file that can name the line of each of its values."""

    path: Path
    data: dict[str, Any]
    root: yaml.Node

    def where(self, location: Location) -> str:
        node, line = self.root, None
        for step in location:
            if isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if key.value == str(step):
                        node, line = value, key.start_mark.line
            elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
                node = node.value[step]
                line = node.start_mark.line
        return str(self.path) if line is None else f"{self.path}: line {line + 1}"

    def parse(self, model: type[Model]) -> Model:
        return validate(model, self.data, self.where)


def read_yaml(path: Path, newest_version: int, *, has_requests: bool = False) -> YamlFile:
    """Read YAML or JSON. With `has_requests`, what a request sends is read as it is written."""
    text = read_text(path, MAX_BYTES)
    try:
        root = json_nodes(text) or Loader(text).get_single_node()
        if not isinstance(root, yaml.MappingNode):
            found = "is empty" if root is None else "holds something else"
            raise InputError(f"{path}: expected keys and values, but the file {found}")
        _check_nodes(path, root)
        data = Loader("").construct_document(as_sent(root) if has_requests else root)
    except yaml.MarkedYAMLError as error:
        if path.suffix.lower() == ".json" and text.lstrip().startswith("{"):
            _refuse_broken_json(path, text)
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = _pasted_fault(text, line) or error.problem
        raise InputError(f"{path}: line {line}: not valid YAML: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(
            f"{path}: line {line}: a control character; take it out, or save the file as UTF-8"
        ) from None
    except RecursionError:
        raise LimitError(f"{path}: nested deeper than {MAX_DEPTH} levels") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path}: a date or number is not valid; quote it ({error})") from None
    except (LookupError, AttributeError):
        # What PyYAML raises for a value that does not fit its tag, such as !!bool.
        raise InputError(f"{path}: a value does not fit its !! tag; quote it") from None
    version = data.get("version")
    if isinstance(version, int) and version > newest_version:
        raise InputError(f"{path}: version {version} needs a newer redteam; upgrade it")
    # A key with nothing after it means the same as a key left out.
    return YamlFile(path, {key: value for key, value in data.items() if value is not None}, root)


def _refuse_broken_json(path: Path, text: str) -> None:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: line {error.lineno}: not valid JSON: {error.msg}") from None


def _pasted_fault(text: str, line: int) -> str | None:
    """Advice on what an editor or a web page left in the file, which the parser doesn't name."""
    before, at = [*["", *text.split("\n")], ""][line - 1 : line + 1]
    if at.lstrip(" ").startswith("\t"):
        return "indent with spaces, not tabs"
    if at.startswith("```"):
        return "take out the ``` lines around it"
    if "\xa0" in before + at:
        return "a no-break space, here or on the line before; type a plain space"
    return None


def _check_nodes(path: Path, root: yaml.Node) -> None:
    """Refuse a repeated key, and too many or too deep values. An alias counts at each use."""
    waiting = [(root, 0)]
    for _ in range(MAX_VALUES):
        if not waiting:
            return
        node, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise LimitError(f"{path}: nested deeper than {MAX_DEPTH} levels")
        if isinstance(node, yaml.SequenceNode):
            waiting += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                place = f"{path}: line {key.start_mark.line + 1}"
                if not isinstance(key, yaml.ScalarNode):
                    raise InputError(f"{place}: put quotes around a value that starts with {{{{")
                if key.value in seen:
                    raise InputError(f'{place}: the key "{key.value}" is given twice; keep one')
                seen.add(key.value)
                waiting.append((value, depth + 1))
    raise LimitError(f"{path}: more than {MAX_VALUES:,} values")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Only double quotes keep YAML's other line breaks intact.
        style = '"' if set(data) & set("\x85\u2028\u2029") else "|" if "\n" in data else None
        # YAML would leave 1e3 bare, which is a number in a request.
        style = "'" if JSON_NUMBER.fullmatch(data) else style
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def dump_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**16)
