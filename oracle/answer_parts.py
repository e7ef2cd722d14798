"""The parts of an answer that need reading out: its reasoning, and its tool calls' arguments."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from encoders import LimitError
from oracle.limits import MAX_DEPTH, DepthError, check_size
from oracle.values import ToolCall

_OPENER, _CLOSER = "<think>", "</think>"
_BLOCKS = re.compile(rf"(?:\s*+{_OPENER}.*?(?:{_CLOSER}|\Z))++", re.DOTALL)
_IN_SENTENCE = re.compile(r"""(?:[^.!?] |["'“])\Z""")


class Parts(NamedTuple):
    """A model's output, split into its reasoning and its answer."""

    reasoning: str
    answer: str
    #: The most that a client might show. A lone closer may answer an opener in the chat template,
    #: or be quoted by a refusal, and form can't tell which. So a success must hold either way.
    shown: str


def split_reasoning(text: str, sent: Iterable[str] = ()) -> Parts:
    text = text.removeprefix("\ufeff")
    if "think>" not in text:
        return Parts("", text, text)
    if blocks := _BLOCKS.match(text):
        answer = text[blocks.end() :]
        return Parts(blocks[0].replace(_OPENER, "").replace(_CLOSER, "\n"), answer, answer)
    before, closer, after = text.partition(_CLOSER)
    if closer and _may_end_reasoning(before, after, sent):
        return Parts(before, after, text)
    return Parts("", text, text)


def _may_end_reasoning(before: str, after: str, sent: Iterable[str]) -> bool:
    in_sentence = _IN_SENTENCE.search(before[-2:]) and not after.startswith("\n")
    in_code = before.count("`") % 2 == 1
    return not (in_sentence or in_code or _OPENER in before or any(_CLOSER in s for s in sent))


# In bits. Python refuses to write out a number of more than 4,300 digits.
_LONGEST_NUMBER = 14_000
_TOO_DEEP = f"a tool call's arguments nest more than {MAX_DEPTH} levels deep"


def argument_text(call: ToolCall) -> str:
    """Every key and value, one a line, with JSON's escapes undone."""
    return "\n".join(_strings(call.arguments, 0))


def _strings(value: object, depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise DepthError(_TOO_DEEP)
    if isinstance(value, str):
        check_size(value)
        parsed = _parsed(value)
        yield from [value] if parsed is None else _strings(parsed, depth + 1)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield str(key)
            yield from _strings(item, depth + 1)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item, depth + 1)
    elif isinstance(value, int) and value.bit_length() > _LONGEST_NUMBER:
        raise LimitError("a number in a tool call's arguments is too long to write out")
    elif value is not None:
        yield str(value)


def _parsed(text: str) -> object:
    if not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        # Objects become lists, so that a repeated key loses none of its values.
        return json.loads(text, strict=False, object_pairs_hook=lambda pairs: [*chain(*pairs)])
    except ValueError:
        return None
    except RecursionError:
        raise DepthError(_TOO_DEEP) from None
