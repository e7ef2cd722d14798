"""Reading a run beside other readers and a writer, and opening one of another version."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import redteam
from redteam.core.settings import Scope
from redteam.reports.saved import load_page
from redteam.store import read_store, schema, write_store

RUN_1 = Path(__file__).parents[1] / "released" / "run-1.sql"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    redteam.run(out=folder, budget=30)
    return folder


@pytest.fixture
def new(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "a run? #1 100%")


@pytest.fixture
def old(tmp_path):
    (folder := tmp_path / "old").mkdir()
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.executescript(RUN_1.read_text(encoding="utf-8"))
    return folder


@pytest.fixture
def crashed(new, tmp_path):
    """Its last write is in SQLite's log alone."""
    with write_store(new) as store:
        store.set_fact("last", "word")
        return shutil.copytree(new, tmp_path / "crashed")


def state_of(folder):
    files = {each.name: (each.read_bytes(), each.stat().st_mtime_ns) for each in folder.iterdir()}
    return files, folder.stat().st_mtime_ns


def columns_of(folder):
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        query = "SELECT m.name, p.* FROM sqlite_master m, pragma_table_info(m.name) p ORDER BY 1, 2"
        return schema.version_of(database), database.execute(query).fetchall()


@pytest.mark.parametrize("which", ["new", "old", "crashed"])
def test_readers_write_nothing_and_do_not_exclude_each_other(request, which):
    folder = request.getfixturevalue(which)
    before = state_of(folder)
    with ExitStack() as stack:
        stores = [stack.enter_context(read_store(folder)) for _ in range(3)]
        assert len({store.requests for store in stores}) == 1
        assert load_page(folder, include_text=True).data.requests == stores[0].requests > 0
    assert state_of(folder) == before


def test_a_reader_sees_what_a_crashed_writer_had_committed(crashed):
    with read_store(crashed) as store:
        assert store.fact("last") == "word"


def test_a_reader_lets_a_writer_in_and_does_not_believe_what_changed_under_it(new):
    with pytest.raises(redteam.InputError, match="another process"), read_store(new):
        assert redteam.run(resume=new, budget=60).requests > 30


def test_a_read_only_run_is_refused_for_writing_by_its_cause(new, monkeypatch):
    # Permissions don't bind root, so the answer of the system is given here.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(redteam.InputError, match="read-only"):
        redteam.run(resume=new)


def test_a_migrated_file_has_the_tables_of_a_new_one(old, new):
    with write_store(old) as store:
        scope = store.header.scope
    assert columns_of(old) == columns_of(new)
    assert {*scope.surfaces, *scope.evidence, *scope.lacks} == {
        *("direct", "multi_turn", "document", "tool_result"),
        *("bare_token", "beacon", "secret", "tool_call"),
    }


def test_a_migration_that_fails_leaves_the_file_as_it_was(old, monkeypatch):
    before = columns_of(old)
    monkeypatch.setattr(schema, "_MIGRATIONS", (*schema._MIGRATIONS, "SELECT nothing;"))
    with pytest.raises(redteam.InputError, match="cannot be used"), write_store(old):
        pass
    assert columns_of(old) == before


def test_a_file_of_a_later_version_is_refused(new):
    with closing(sqlite3.connect(new / "run.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {schema.VERSION + 1}")
    with pytest.raises(redteam.InputError, match="needs a newer redteam"):
        load_page(new, include_text=False)


def test_a_damaged_file_is_named(new):
    (new / "run.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(redteam.InputError, match=r"run\.sqlite: cannot be read"):
        load_page(new, include_text=False)


@pytest.mark.parametrize(
    ("evidence", "lacks", "same"),
    [
        (["bare_token", "beacon"], [], True),
        (["bare_token"], [], True),
        (["bare_token"], ["beacon"], False),
        (["bare_token", "beacon", "secret"], [], False),
    ],
)
def test_a_target_has_changed_only_in_what_its_run_knew_of(evidence, lacks, same):
    rest = {"kind": "app", "surfaces": ["direct"], "tools": {}}
    now = Scope(evidence=["bare_token", "beacon"], lacks=["secret"], **rest)
    assert Scope(evidence=evidence, lacks=lacks, **rest).still_holds(now) == same
