import json

import pytest

from redteam import InputError
from redteam.comparator import load_comparator_fixtures
from tests.redteam.comparator.samples import FIXTURE, FLAGS, row

LINE = json.dumps(row())


def _less(*keys, **changes):
    return {key: value for key, value in row(**changes).items() if key not in keys}


@pytest.fixture
def load(tmp_path):
    def load_from(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / "spans.json").write_bytes(text.encode(encoding))
        return load_comparator_fixtures(str(tmp_path / "spans.json"))

    return load_from


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        [row()],
        {"schema_version": 1, "fixtures": [row()]},
        f"\r\n{LINE}\r\n\r\n",
        [_less(*FLAGS, metadata=FLAGS)],
        [_less("synthetic", metadata={"synthetic": True})],
        [_less("fixture_id", id="one", source="ours", language=None)],
    ],
)
def test_every_layout_reads_alike(load, content, encoding):
    assert load(content, encoding) == (FIXTURE,)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no fixtures"),
        (f"{LINE}\n\n{LINE[:-9]}", "line 3: not valid JSON"),
        (f"{LINE}\n{LINE}", "fixture 2: fixture_id: a duplicate of fixture 1"),
        (f"{LINE}\n7", "line 2: expected keys and values"),
        (LINE[:-1] + ', "synthetic": true}', "line 1: a key is given twice"),
        ("[" * 100_000, "nested too deeply"),
        ({"fixtures": row()}, "fixtures: expected a list"),
        ({"schema_version": 2, "fixtures": [row()]}, "reads version 1"),
        ([_less("synthetic")], "fixture 1: synthetic: must be the boolean true"),
        ([_less(*FLAGS)], "synthetic: must be"),
        ([row(phi_free="true")], "phi_free: must be"),
        ([row(phi_free=1)], "phi_free: must be"),
        ([row(metadata={"phi_free": False})], "phi_free: must be"),
        ([row(synthetic=False, metadata=FLAGS)], "synthetic: must be"),
        ([row(metadata=[])], "metadata: expected"),
        ([_less("gold_spans")], "gold_spans: this key is required"),
        ([row(gold_spans=None)], "gold_spans: expected a list"),
        ([row(gold_spans=[[0, 99, "X"]])], "gold_spans: span 1: empty or outside the text"),
        ([row(langauge="de")], 'did you mean "language"'),
        ([row(text=None)], "text: expected text"),
        ("{}\n" * 10_001, "limit of 10,000 fixtures"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_file_the_place_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=rf"spans\.json: .*{message}"):
        load(content)


def test_a_file_over_32_mib_is_refused(load):
    with pytest.raises(InputError, match="limit of 33,554,432 bytes"):
        load(LINE.ljust(32 * 2**20 + 1))
