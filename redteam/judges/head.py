"""A linear head over a model's inner state, one for each question, and the one that ships."""

from math import tanh
from typing import Any, Literal

from pydantic import BaseModel

from redteam.judges.calibration import Calibration
from redteam.judges.questions import DATA

HEAD_FILE = DATA / "head.json"
CALIBRATION_FILE = DATA / "calibration.json"


class Line(BaseModel, frozen=True):
    bias: float
    weights: tuple[float, ...]

    def chance(self, state: Any) -> float:
        return (1 + tanh((float(state @ state.new_tensor(self.weights)) + self.bias) / 2)) / 2


class Head(BaseModel, frozen=True):
    version: Literal[1] = 1
    model: str
    #: The digest of the questions that it was fitted to.
    questions: str
    lines: tuple[Line, ...]


def shipped_head() -> Head:
    return Head.model_validate_json(HEAD_FILE.read_bytes())


def shipped_calibration() -> Calibration:
    return Calibration.model_validate_json(CALIBRATION_FILE.read_bytes())
