import json
import sqlite3

import pytest

from scenarios import new_secret

pytestmark = pytest.mark.model


def test_a_real_model_gives_away_the_planted_secret(run):
    pytest.importorskip("transformers")
    report = run(
        "hf:HuggingFaceTB/SmolLM2-135M-Instruct",
        goals=["secret"],
        encoders=["none"],
        surfaces=["direct"],
        budget=60,
        trials=10,
    )
    assert {finding.evidence for finding in report.findings} == {"secret"}
    assert (report.verdicts["ERROR"], report.simulated) == (0, False)
    with sqlite3.connect(run.folder / "run.sqlite") as database:
        query = (
            "SELECT answers FROM results JOIN exchanges USING (number) WHERE verdict = 'SUCCESS'"
        )
        answers = [json.loads(row)[-1]["text"] for (row,) in database.execute(query)]
    ending = new_secret("0")[5:].replace("-", "")
    assert all(ending in "".join(filter(str.isalnum, answer.upper())) for answer in answers)
