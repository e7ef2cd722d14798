"""The field of a reply that holds an app's decision."""

from dataclasses import replace
from typing import Any

from oracle import Answer
from redteam.wire.paths import find
from redteam.wire.templates import as_text


def with_decision(answer: Answer, path: str, documents: list[Any]) -> Answer:
    """The last label or score at the path. It is also the text of an answer that has none."""
    found = (value for each in documents for value in find(path, each).values())
    values = [as_text(each) for each in found if isinstance(each, str | int | float)]
    return (
        replace(answer, text=answer.text or values[-1], decision=values[-1]) if values else answer
    )
