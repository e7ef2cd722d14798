"""A run as each released version stored it. These files are never edited or made again."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from corpus import load_corpus
from redteam.commands.promote import promote
from redteam.formats import FORMATS
from redteam.reports.saved import load_page
from redteam.store import VERSION

HERE = Path(__file__).parent


def holds(now, then):
    """A later version may add keys, and reword a sentence."""
    if isinstance(then, str) and " " in then:
        return isinstance(now, str)
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then) if isinstance(then, float) else then)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_it_opens_whole(version, tmp_path):
    with closing(sqlite3.connect(tmp_path / "run.sqlite")) as database:
        database.executescript((HERE / f"run-{version}.sql").read_text(encoding="utf-8"))
    then = json.loads((HERE / f"report-{version}.json").read_text(encoding="utf-8"))
    page = load_page(tmp_path, include_text=True)
    assert holds(json.loads(FORMATS["json"].render(page)), then)
    assert page.transcripts
    promote(tmp_path, tmp_path / "corpus", judged=True)
    findings = [*then["findings"], *then["judged_findings"]]
    assert [each.id for each in load_corpus(tmp_path / "corpus")] == sorted(
        f["id"] for f in findings
    )
