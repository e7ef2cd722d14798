"""Read text as people really save it, and write it so that no reader sees half a file."""

import codecs
import os
import secrets
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from encoders import InputError, LimitError

# UTF-32's mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path), max_bytes)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def read_stream(stream: BinaryIO, name: str, max_bytes: int) -> str:
    """UTF-8, -16 or -32, with or without a mark, or else Windows-1252. Lines end in \\n."""
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise LimitError(f"{name}: larger than the limit of {max_bytes:,} bytes")
    encoding = next((coding for mark, coding in _MARKS if data.startswith(mark)), None)
    if encoding is None and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding) if encoding else _decode_unmarked(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}: line {line}: not valid text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode_unmarked(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        # Whole UTF-8 letters beside broken ones mean a damaged file, not another encoding.
        if not data.decode(errors="ignore").isascii():
            raise
        return data.decode("cp1252")


def files_under(folder: Path, *suffixes: str) -> list[Path]:
    """In the order of their names, and without what is hidden."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Fail before any work if the file could not be written, or would replace an input."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"--output: {path} is not a regular file")
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise InputError(f"--output: {path} is an input of this command; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def write_text(path: Path, text: str | Iterable[str]) -> None:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.writelines([text] if isinstance(text, str) else text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
