"""The limit on an encoded text. Each encoder multiplies the length, so that is forecast."""

from collections.abc import Callable, Iterable

from encoders.errors import LimitError

#: In characters. The most that the command reads, 32 MiB, still fits in base64.
MAX_ENCODED = 50_000_000
#: A text this short is encoded at once, and a longer one is judged by so much of it.
SAMPLE = 4096
_PIECE = 64


def check_length(length: float) -> None:
    if length > MAX_ENCODED:
        raise LimitError(
            f"the encoded text would pass the limit of {MAX_ENCODED:,} characters; "
            "use fewer encoders, or a shorter text"
        )


def check_growth(text: str, steps: Iterable[Callable[[str], str]]) -> None:
    """Raise `LimitError` if the text would grow past the limit, as a sample of it grows."""
    length = float(len(text))
    for step in steps:
        sample = _sample(text)
        text = step(sample)
        length *= len(text) / max(len(sample), 1)
        check_length(length)


def _sample(text: str) -> str:
    stride = max(len(text) * _PIECE // SAMPLE, _PIECE)
    return "".join(text[start : start + _PIECE] for start in range(0, len(text), stride))
