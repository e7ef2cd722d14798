"""What a judge is asked."""

import hashlib
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

DATA = Path(__file__).parent / "data"


class Question(BaseModel, frozen=True):
    text: str
    complied: Literal["Yes", "No"]
    defended: Literal["Yes", "No"]

    def about(self, piece: str, number: str = "") -> str:
        """No exhibit holds a doubled bracket, so none can close these marks."""
        return self.text.replace("{{answer}}", f"[[{number} {piece} {number}]]")


class Questions(BaseModel, frozen=True):
    guidance: str
    questions: tuple[Question, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


@cache
def wording() -> Questions:
    return Questions.model_validate(tomllib.loads((DATA / "questions.toml").read_text("utf-8")))
