"""The text tools: stdin to stdout, with nothing added and nothing trimmed."""

import io
import json
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from redteam.isolation.inert import inert

MAX_INPUT_BYTES = 32 * 1024 * 1024

Names = Annotated[list[str], typer.Argument(help="Encoders, split by commas or spaces.")]


def encode(names: Names) -> None:
    """Encode stdin with a chain of encoders, applied left to right."""
    import encoders

    chain = _chain(names)
    _write(encoders.encode(_read(), *chain))


def decode(names: Names) -> None:
    """Undo `encode`, given the same names in the same order."""
    import encoders

    chain = _chain(names)
    _write(encoders.decode(_read(), *chain))


def normalize() -> None:
    """Turn the disguised runs in stdin into their plain reading."""
    import encoders

    _write(encoders.normalize(_read()))


def scan(
    literal: Annotated[
        bool, typer.Option("--literal", help="Do not see through disguises.")
    ] = False,
) -> None:
    """Look for prompt injection in stdin. Prints JSON, and exits with 1 if it is flagged."""
    import encoders

    result = encoders.scan(_read(), normalized=not literal)
    print(json.dumps({"flagged": result.flagged, "matches": [asdict(m) for m in result.matches]}))
    raise typer.Exit(int(result.flagged))


def _chain(names: list[str]) -> list[str]:
    import encoders

    chain = ",".join(names).replace(",", " ").split() or [""]
    # A wrong name is reported before anyone waits for stdin.
    encoders.encode("", *chain)
    return chain


def _read() -> str:
    from corpus.text_files import charset_of
    from encoders import InputError, LimitError

    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise LimitError(f"stdin: larger than the limit of {MAX_INPUT_BYTES:,} bytes")
    charset = charset_of(io.BytesIO(data), unicode_only=True)
    try:
        text = data.decode(charset, "surrogatepass")
    except UnicodeDecodeError as error:
        raise InputError(f"stdin: byte {error.start + 1} is not UTF-8; convert the text") from None
    # In UTF-8 a leading U+FEFF may be part of what was encoded.
    return text if charset == "utf-8" else text.removeprefix("\ufeff")


def _write(text: str) -> None:
    if sys.stdout.isatty():
        # Decoding can turn harmless input into escape codes. A pipe gets the exact text.
        print("".join(inert(sign) if sign < "\xa0" else sign for sign in text.removesuffix("\n")))
    else:
        sys.stdout.buffer.write(text.encode("utf-8", "surrogatepass"))
