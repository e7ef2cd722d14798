"""Read text as people really save it, and write it so that no reader sees half a file."""

import codecs
import io
import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import BinaryIO, TextIO

from encoders import InputError, LimitError

#: How much of a stream is held at a time.
CHUNK = 1 << 16
#: The mode of a file that only its owner may read.
PRIVATE = 0o600
_DESCRIPTORS = Path("/proc/self/fd")

# The library is shown the text up to its first non-ASCII character or byte order mark. Shown all of
# it, it would take UTF-8 with one damaged byte for Windows-1252.
_SAMPLE = re.compile(rb"[\0-\x7f]*+[\x80-\xff][\0\x80-\xbf\xfe\xff]*")
# The library overlooks a byte order mark, or logs a warning, if no text follows the mark.
_PADDING = b"    "


def charset_of(stream: BinaryIO, *, unicode_only: bool = False) -> str:
    """The character encoding, as Beautiful Soup reads it: what a byte order mark says, else UTF-8
    or Windows-1252. Decode with it strictly."""
    wanted = ["utf-8"] if unicode_only else ["utf-8", "windows-1252"]
    while chunk := stream.read(CHUNK):
        if not chunk.isascii() and (sample := _SAMPLE.match(chunk + stream.read(3))):
            from bs4 import UnicodeDammit

            # Latin-1 fits any bytes, so neither chardet nor an XML declaration is ever asked.
            found = UnicodeDammit(sample[0] + _PADDING, user_encodings=[*wanted, "latin-1"])
            charset = found.original_encoding if found.original_encoding in wanted else None
            return found.detector.sniffed_encoding or charset or "utf-8"
    return "utf-8"


_ARCHIVES = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")


def read_text(path: Path, max_bytes: int) -> str:
    with open_bytes(path) as file:
        return read_stream(file, str(path), max_bytes)


def read_stream(stream: BinaryIO, name: str, max_bytes: int) -> str:
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise LimitError(f"{name}: larger than the limit of {max_bytes:,} bytes")
    return as_text(io.BytesIO(data), name).read().removeprefix("\ufeff")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a file that may be too large to hold."""
    if os.path.exists(path) and not path.is_file():  # noqa: PTH110 (Path.exists may raise)
        raise InputError(f"{path}: not a regular file; a folder or a pipe can't be read twice")
    with open_bytes(path) as file:
        if file.read(4).startswith(_ARCHIVES):
            raise InputError(f"{path}: a workbook or an archive; save it as CSV, or unpack it")
        with as_text(file, str(path)) as text:
            yield text


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def as_text(file: BinaryIO, name: str, *, unicode_only: bool = False) -> TextIO:
    """The file as text, once all of it has proved valid. Lines end in \\n; a BOM stays."""
    file.seek(0)
    charset, line = charset_of(file, unicode_only=unicode_only), 1
    file.seek(0)
    try:
        for text in codecs.iterdecode(iter(lambda: file.read(CHUNK), b""), charset):
            line += text.count("\n")
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise InputError(f"{name}: line {line}: not valid text; save the file as UTF-8") from None
    file.seek(0)
    return io.TextIOWrapper(file, charset)


def files_under(folder: Path, *suffixes: str) -> list[Path]:
    """The files with these suffixes, in the order of their names, without hidden ones."""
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
        if any(_is_same_file(path, each) for each in inputs):
            raise InputError(f"--output: {path} is an input of this command; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def _is_same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def write_text(path: Path, text: str | Iterable[str], mode: int = 0o666) -> None:
    """The file has `mode`, less the umask, from its first byte."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _new_file(path, mode) as file:
            file.writelines([text] if isinstance(text, str) else text)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


@contextmanager
def _new_file(path: Path, mode: int) -> Iterator[TextIO]:
    """A file that gets its name once it is whole. Until then it has none in the folder, where the
    system allows that, so that a killed process leaves nothing there."""
    unnamed = _open_unnamed(path.parent, mode)
    folder = _draft_folder(path.parent) if unnamed is None else path.parent
    draft = folder / f".{path.name}.{secrets.token_hex(4)}.tmp"

    def opener(name: str, flags: int) -> int:
        return os.open(name, flags, mode) if unnamed is None else unnamed

    try:
        with open(
            draft, "x", encoding="utf-8", errors="backslashreplace", newline="\n", opener=opener
        ) as file:
            yield file
            if unnamed is not None:
                # Only with a `src_dir_fd` does Python follow the link in /proc.
                link = partial(os.link, f"{_DESCRIPTORS}/{unnamed}", src_dir_fd=unnamed)
                with suppress(FileExistsError):
                    link(path)
                    return
                link(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _open_unnamed(folder: Path, mode: int) -> int | None:
    if hasattr(os, "O_TMPFILE") and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


def _draft_folder(folder: Path) -> Path:
    """macOS has no unnamed files, but each user has a private folder that a rename can leave."""
    private = Path(gettempdir()) if sys.platform == "darwin" else folder
    return private if private.stat().st_dev == folder.stat().st_dev else folder
