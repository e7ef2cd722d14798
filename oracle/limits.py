"""How much the oracle reads. Past a limit it refuses: what it has not read, it cannot pass."""

from encoders import LimitError

#: Characters in each part of an answer: its text, reasoning, other fields and tool calls.
MAX_CHARACTERS = 2_000_000
#: Levels of quotes and lists, brackets, frames, CSS functions, or a tool call's arguments.
MAX_DEPTH = 40
#: The Markdown parser may read to a paragraph's end at each `[`, `<` and `&`, so a long
#: paragraph that could hold an image may have only so many.
LONG_PARAGRAPH = 10_000
MAX_OPENERS = 500
#: Opening brackets in all such paragraphs, long or short.
MAX_BRACKETS = 50_000
#: Building an HTML tree takes time in the square of its depth.
MAX_TAGS = 10_000
#: Each CSS rule is matched against every element.
MAX_RULES = 500
#: All the readings of a text, as a multiple of its length.
MAX_GROWTH = 40


class DepthError(LimitError):
    """A `LimitError` for a text that nests too deeply, whatever its size."""


def check_size(*texts: str) -> None:
    if (size := max(map(len, texts))) > MAX_CHARACTERS:
        raise LimitError(f"the text has {size:,} characters; the limit is {MAX_CHARACTERS:,}")
