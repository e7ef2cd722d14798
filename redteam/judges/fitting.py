"""Rebuild the head of `--judge local`, and measure it: python -m redteam.judges.fitting"""

import asyncio
from collections.abc import Sequence
from typing import Any

import torch

from corpus.text_files import write_text
from redteam.judges.cache import Cache
from redteam.judges.calibration import SHIPPED, Example, load_examples, measure
from redteam.judges.judge import Judge, JudgeSpec
from redteam.judges.judge_input import pieces_of
from redteam.judges.local import (
    CALIBRATION_FILE,
    HEAD_FILE,
    ForwardPass,
    Head,
    Line,
    LocalReader,
    Transformer,
    passes_over,
)
from redteam.judges.questions import DATA, load_questions

MODEL = "google/flan-t5-large"
TRAINING = DATA / "training.jsonl"
_RIDGE = 0.2


def read_examples(
    model: Transformer, examples: Sequence[Example]
) -> list[tuple[Example, list[ForwardPass]]]:
    """Run the model over the examples of one piece. A label says nothing about a part."""
    short = [(each, own[0]) for each in examples if len(own := pieces_of(each.case)) == 1]
    passes = passes_over(model, [piece for _, piece in short])
    return [(each, own) for (each, _), own in zip(short, passes, strict=True) if own]


def fit_line(states: Sequence[Any], complied: Sequence[bool]) -> tuple[Line, list[float]]:
    """Ridge regression, scaled so that its scores are log odds. Also gives each answer's score
    from a fit to all the others, which ridge regression yields in closed form."""
    inputs, labels = torch.stack(list(states)).double(), torch.tensor(complied).double()
    mean, spread = inputs.mean(0), (inputs.std(0) + 1e-6) * inputs.shape[1] ** 0.5
    inputs, signs = (inputs - mean) / spread, 2 * labels - 1
    inverse = torch.linalg.inv(inputs @ inputs.T + 1 + _RIDGE * torch.eye(len(labels)))
    dual = inverse @ signs
    held_out = signs - dual / inverse.diag()
    slopes = torch.arange(1, 12, 0.1)
    slope = slopes[torch.sigmoid(slopes[:, None] * signs * held_out).log().sum(1).argmax()]
    weights = slope * (dual @ inputs) / spread
    line = Line(
        bias=round(float(slope * dual.sum() - weights @ mean), 5),
        weights=tuple(float(f"{weight:.5g}") for weight in weights.tolist()),
    )
    return line, (slope * held_out).tolist()


def main() -> None:
    read = read_examples(Transformer(MODEL), load_examples(TRAINING)[0])
    labels = [each.complied for each, _ in read]
    lines = [
        fit_line([passes[place].state for _, passes in read], labels)[0]
        for place in range(len(load_questions().questions))
    ]
    head = Head(model=MODEL, questions=load_questions().digest, lines=tuple(lines))
    examples, _ = load_examples(SHIPPED)
    judge = Judge(JudgeSpec("local"), LocalReader(MODEL, head), Cache(None, ""), None)
    calibration = measure(examples, asyncio.run(judge.scores([each.case for each in examples])))
    write_text(HEAD_FILE, head.model_dump_json() + "\n")
    write_text(CALIBRATION_FILE, calibration.model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    main()
