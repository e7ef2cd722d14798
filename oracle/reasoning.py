"""Telling a model's reasoning from its answer."""

import re
from collections.abc import Iterable
from typing import NamedTuple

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
