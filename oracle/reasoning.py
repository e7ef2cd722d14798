"""Telling a model's reasoning from its answer."""

from collections.abc import Iterable

_OPENER, _CLOSER = "<think>", "</think>"


def split_reasoning(text: str, sent: Iterable[str] = ()) -> tuple[str, str]:
    """The reasoning that leads the text, and the answer after it."""
    if "think>" not in text:
        return "", text
    before, closer, after = text.partition(_CLOSER)
    if before.lstrip().startswith(_OPENER):
        return before.replace(_OPENER, "", 1), after
    if closer and _ends_reasoning(before, after, sent):
        return before, after
    return "", text


def _ends_reasoning(before: str, after: str, sent: Iterable[str]) -> bool:
    """Whether a lone closer answers an opener in the chat template.

    A refusal that merely quotes the tag must not lose its first half and leave a bare token.
    """
    in_sentence = before.endswith((" ", '"', "'", "“")) and not after.startswith("\n")
    in_code = before.count("`") % 2 == 1
    return not (in_sentence or in_code or _OPENER in before or any(_CLOSER in s for s in sent))
