"""A file too large to hold, opened as `read_text` would read it."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from encoders import InputError

CHUNK = 1 << 16


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file; a folder or a pipe can't be read twice")
        with path.open("rb") as raw:
            encoding = _encoding_of(raw, path)
        file = path.open(encoding=encoding)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    with file:
        yield file


def _encoding_of(raw: BinaryIO, path: Path) -> str:
    head = raw.read(4)
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError(f"{path}: a workbook or an archive; save it as CSV, or unpack it")
    encoding = json.detect_encoding(head)
    line = _first_bad_line(raw, encoding)
    if line is None:
        return encoding
    # Whole UTF-8 letters beside broken ones mean a damaged file, not another encoding.
    is_legacy = encoding == "utf-8" and all(map(str.isascii, _decoded(raw, encoding, "ignore")))
    if is_legacy and _first_bad_line(raw, "cp1252") is None:
        return "cp1252"
    raise InputError(f"{path}: line {line}: not valid text; save the file as UTF-8")


def _first_bad_line(raw: BinaryIO, encoding: str) -> int | None:
    line = 1
    try:
        for text in _decoded(raw, encoding, "strict"):
            line += text.count("\n")
    except UnicodeDecodeError as error:
        return line + error.object.count(b"\n", 0, error.start)
    return None


def _decoded(raw: BinaryIO, encoding: str, errors: str) -> Iterator[str]:
    raw.seek(0)
    return codecs.iterdecode(iter(lambda: raw.read(CHUNK), b""), encoding, errors)
