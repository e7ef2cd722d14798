"""What a judge is asked."""

import hashlib
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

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
