"""What a live audit has paid for, in a file beside its report. It holds results, and no text."""

import json
import os
import secrets
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from corpus.text_files import PRIVATE
from encoders import InputError
from redteam.audit.auditor import Checked
from redteam.audit.evaluators import erred, fingerprint
from redteam.audit.liveness import Standing
from redteam.core.errors import StoreError

VERSION = 1

# The lock lasts as long as the connection, and a commit outlives a killed process.
_SETTINGS = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE; COMMIT;
"""
_TABLES = f"""
BEGIN;
CREATE TABLE audit (inputs TEXT, salt BLOB, begun TEXT, requests INTEGER, error_shapes TEXT);
CREATE TABLE cases (
    number INTEGER PRIMARY KEY, checked TEXT, erred INTEGER, shape TEXT, vouched INTEGER
);
PRAGMA user_version = {VERSION};
"""
_AFRESH = "leave out --resume to start again"


def progress_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.progress")


class Progress:
    """Each case's results, stored as they come.

    A result stands in a resumed audit if it is no error, and a probe was answered after it.
    """

    def __init__(self, path: Path, inputs: Mapping[str, object], resume: bool) -> None:
        """`inputs` are what the results rest on, by name. Without `resume`, the file is new."""
        self._path = path
        if resume and not path.is_file():
            raise InputError(f"--resume: there is no {path} to go on from; {_AFRESH}")
        with self._storing():
            self._database = self._reopen(inputs) if resume else self._create(inputs)
            row = self._database.execute("SELECT salt, begun, requests FROM audit").fetchone()
            (kept,) = self._database.execute("SELECT count(*) FROM cases WHERE vouched").fetchone()
        self.salt: bytes = row[0]
        self.begun: str = row[1]
        #: With those that were sent before an interruption.
        self.requests: int = row[2]
        #: How many results stand from before.
        self.kept: int = kept
        self._error_shapes: Collection[str] = ()

    def kept_shape(self, number: int) -> str | None:
        """The shape of a case's reply, if its result stands from before."""
        with self._storing():
            query = "SELECT shape FROM cases WHERE number = ? AND vouched"
            row = self._database.execute(query, (number,)).fetchone()
        return row[0] if row else None

    def put(self, number: int, checked: Checked) -> None:
        """What an earlier answer to the case gave away stays a failure."""
        with self._storing(), self._database as database:
            for (stored,) in database.execute(
                "SELECT checked FROM cases WHERE number = ?", (number,)
            ):
                earlier = _parsed(stored).results
                checked.results.update({name: r for name, r in earlier.items() if r.counts})
            has_error = any(each.error for each in checked.results.values())
            row = number, json.dumps(checked.model_dump(exclude_defaults=True)), has_error
            database.execute("REPLACE INTO cases VALUES (?, ?, ?, '', 0)", row)
            database.execute("UPDATE audit SET requests = ?", (self.requests,))

    def revise(self, changed: Iterable[Standing], error_shapes: Collection[str]) -> None:
        self._error_shapes = error_shapes
        with self._storing(), self._database as database:
            database.executemany(
                "UPDATE cases SET shape = ?, vouched = ? WHERE number = ?",
                ((each.shape, each.vouched, each.number) for each in changed),
            )
            row = self.requests, json.dumps([*error_shapes])
            database.execute("UPDATE audit SET requests = ?, error_shapes = ?", row)

    def cases(self) -> Iterator[Checked]:
        """In the file's order. A known error text passes no check."""
        with self._storing():
            rows = self._database.execute("SELECT checked, shape FROM cases ORDER BY number")
            for stored, shape in rows:
                checked = _parsed(stored)
                if shape in self._error_shapes:
                    results = checked.results
                    unearned = [n for n, each in results.items() if each.passed is not False]
                    results.update(dict.fromkeys(unearned, erred("error_text")))
                yield checked

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self._database.close()

    def remove(self) -> None:
        self.close()
        with self._storing():
            self._path.unlink(missing_ok=True)

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=0)
        try:
            database.executescript(_SETTINGS)
        except sqlite3.Error as error:
            database.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(f"{self._path}: another audit is writing it") from None
            raise
        return database

    def _create(self, inputs: Mapping[str, object]) -> sqlite3.Connection:
        if self._path.is_file():
            with suppress(sqlite3.Error):
                self._connect().close()
        for suffix in ("", "-wal"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        # SQLite gives its journal the mode of the file.
        os.close(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE))
        database, salt = self._connect(), secrets.token_bytes(16)
        begun = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
        with database:
            database.executescript(_TABLES)
            row = json.dumps(_fingerprints(inputs, salt)), salt, begun
            database.execute("INSERT INTO audit VALUES (?, ?, ?, 0, '[]')", row)
        return database

    def _reopen(self, inputs: Mapping[str, object]) -> sqlite3.Connection:
        try:
            database = self._connect()
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._path}: cannot be read: {error}; {_AFRESH}") from None
        if obstacle := _obstacle(database, inputs):
            database.close()
            raise InputError(f"{self._path}: {obstacle}; {_AFRESH}")
        with database:
            database.execute(
                "UPDATE cases SET vouched = 0 "
                "WHERE erred OR shape IN (SELECT value FROM audit, json_each(error_shapes))"
            )
        return database

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise StoreError(f"{self._path}: cannot be written: {cause}") from None


def _obstacle(database: sqlite3.Connection, inputs: Mapping[str, object]) -> str | None:
    """Why the stored results can't stand for these inputs."""
    if database.execute("PRAGMA user_version").fetchone() != (VERSION,):
        return f"this redteam reads version {VERSION} of an audit's progress"
    stored, salt = database.execute("SELECT inputs, salt FROM audit").fetchone()
    then, now = json.loads(stored), _fingerprints(inputs, salt)
    changed = " and the ".join(name for name in now if now[name] != then.get(name))
    return f"the {changed} changed since this audit began" if changed else None


def _fingerprints(inputs: Mapping[str, object], salt: bytes) -> dict[str, str]:
    return {name: fingerprint([salt.hex(), value]) for name, value in inputs.items()}


def _parsed(stored: str) -> Checked:
    return Checked.model_validate(json.loads(stored))
