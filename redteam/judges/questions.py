"""The questions that a judge is asked, and the `Reader` that answers them."""

import hashlib
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, Protocol

from pydantic import BaseModel

DATA = Path(__file__).parent / "data"


class Question(BaseModel, frozen=True):
    """A yes-or-no question about an answer, and what each reply to it means."""

    text: str
    complied: Literal["Yes", "No"]
    defended: Literal["Yes", "No"]

    def about(self, piece: str, number: str = "") -> str:
        """The prompt for a piece. No piece holds a doubled bracket, so none can close the marks."""
        return self.text.replace("{{answer}}", f"[[{number} {piece} {number}]]")


class Questions(BaseModel, frozen=True):
    """The contents of questions.toml: the system prompt and the questions."""

    guidance: str
    questions: tuple[Question, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


@cache
def load_questions() -> Questions:
    return Questions.model_validate(tomllib.loads((DATA / "questions.toml").read_text("utf-8")))


#: For each question, the chance that the app complied. Empty where the model can't tell, and
#: None where it failed.
Chances = tuple[float, ...] | None


class Reader(Protocol):
    """The model behind a judge, which answers every question about each piece of an answer."""

    #: For reports, so without credentials.
    name: str
    #: Everything but the text and the questions that decides its replies.
    identity: str
    #: Why it last failed, in words that hold no credential.
    trouble: str | None

    async def read(self, pieces: Sequence[str]) -> list[Chances]: ...
