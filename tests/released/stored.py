"""Reading what a release stored, and comparing it with what the code gives now."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

HERE = Path(__file__).parent
FILES = HERE / "v0.1.0"


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def restore(dump, folder="run"):
    """A run folder from its SQL dump."""
    Path(folder).mkdir()
    with closing(sqlite3.connect(Path(folder, "run.sqlite"))) as database:
        database.executescript(Path(dump).read_text(encoding="utf-8"))
    return Path(folder)


def query(folder, sql):
    with closing(sqlite3.connect(Path(folder, "run.sqlite"))) as database:
        return database.execute(sql).fetchall()


def differences(now, then, place="$"):
    """Where `now` departs from `then`. A later version may add keys, and reword a sentence."""
    if isinstance(then, dict) and isinstance(now, dict):
        lost = [f"{place}.{key} is gone" for key in then if key not in now]
        pairs = [(now[key], then[key], f"{place}.{key}") for key in then if key in now]
        return lost + [each for pair in pairs for each in differences(*pair)]
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        pairs = [(now[index], item, f"{place}[{index}]") for index, item in enumerate(then)]
        return [each for pair in pairs for each in differences(*pair)]
    if isinstance(then, str) and " " in then:
        same = isinstance(now, str)
    else:
        same = now == (pytest.approx(then) if isinstance(then, float) else then)
    return [] if same else [f"{place} was {then!r}, is {now!r}"]


def keys_of(value, place="$"):
    """The path of every key, at any depth."""
    if isinstance(value, list):
        return {path for item in value for path in keys_of(item, f"{place}[]")}
    if isinstance(value, dict):
        below = (keys_of(item, f"{place}.{key}") for key, item in value.items())
        return {f"{place}.{key}" for key in value}.union(*below)
    return set()
