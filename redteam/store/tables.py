"""Reading and writing one run's tables."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from corpus import validate
from oracle import Answer, ToolCall
from redteam.core.leads import Ending
from redteam.core.values import Exchange, JudgeInput, Opinion, Result
from redteam.store.records import Header, Logged, Row
from scenarios import Attack, Document, Recipe
from scenarios.attack import fill

SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE exchanges (
    number INTEGER PRIMARY KEY, scenario TEXT NOT NULL, requests INTEGER NOT NULL,
    done INTEGER NOT NULL, failure TEXT,
    document TEXT, sent TEXT NOT NULL, answers TEXT NOT NULL
);
CREATE TABLE attacks (
    id TEXT PRIMARY KEY, family TEXT NOT NULL, surface TEXT NOT NULL, encoders TEXT NOT NULL,
    flagged INTEGER NOT NULL, flagged_normalized INTEGER,
    recipe TEXT NOT NULL, attack TEXT NOT NULL
);
CREATE TABLE results (
    number INTEGER PRIMARY KEY, purpose TEXT NOT NULL, attack TEXT NOT NULL,
    verdict TEXT NOT NULL, reason TEXT NOT NULL, reaction TEXT, requests INTEGER NOT NULL
);
CREATE TABLE opinions (number INTEGER PRIMARY KEY, token TEXT, beacon_host TEXT, opinion TEXT);
"""

_PAIR = TypeAdapter(tuple[Recipe, Attack])


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        #: What the executor has to tell the user, beside the notes of the strategy.
        self.notes: Callable[[], Iterable[str]] = tuple
        self._database = database
        self._header: Header | None = None

    @property
    def header(self) -> Header:
        # Its fixtures may name an encoder whose package is not installed here.
        self._header = self._header or validate(
            Header, self.fact("header"), lambda _: str(self.folder)
        )
        return self._header

    @header.setter
    def header(self, header: Header) -> None:
        self._header = header
        self.set_fact("header", header)

    @property
    def ending(self) -> Ending | None:
        saved = self.fact("ending")
        return None if saved is None else Ending.model_validate(saved)

    @property
    def requests(self) -> int:
        return int(self._one("SELECT total(requests) FROM exchanges"))

    @property
    def last_number(self) -> int:
        return int(self._one("SELECT coalesce(max(number), 0) FROM exchanges"))

    def fact(self, name: str) -> Any:
        saved = self._one("SELECT value FROM facts WHERE name = ?", name)
        return None if saved is None else json.loads(saved)

    def set_fact(self, name: str, value: object) -> None:
        self._database.execute("REPLACE INTO facts VALUES (?, ?)", (name, _dump(value)))
        self.commit()

    def restart(self) -> None:
        """Prepare a resume: keep the answers, and forget what was concluded from them."""
        self._database.execute("DELETE FROM results")
        self._database.execute("DELETE FROM facts WHERE name = 'ending'")
        self.commit()

    def finish(self, ending: Ending) -> None:
        self.set_fact("ending", ending.model_copy(update={"notes": (*ending.notes, *self.notes())}))

    def logged(self, number: int) -> Logged | None:
        row = self._database.execute(
            "SELECT scenario, requests, done, failure, sent, answers FROM exchanges "
            "WHERE number = ?",
            (number,),
        ).fetchone()
        if row is None:
            return None
        scenario, requests, done, failure, sent, answers = row
        answers = tuple(map(_answer, json.loads(answers)))
        return Logged(scenario, Exchange(tuple(json.loads(sent)), answers, requests, failure), done)

    def log(self, number: int, entry: Logged, document: object) -> None:
        """Commits at once, so that a crash loses only the requests in flight."""
        exchange = entry.exchange
        self._database.execute("DELETE FROM opinions WHERE number = ?", (number,))
        self._database.execute(
            "REPLACE INTO exchanges VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(number, entry.scenario, exchange.requests, entry.done, exchange.failure),
                *(_dump(document), _dump(exchange.sent), _dump(exchange.answers)),
            ),
        )
        self.commit()

    def reopen(self, numbers: Iterable[int]) -> None:
        """Have a resume send these attempts again."""
        query = "UPDATE exchanges SET done = 0 WHERE number = ?"
        self._database.executemany(query, ((number,) for number in numbers))
        self.commit()

    def add_requests(self, number: int, requests: int) -> None:
        """Count requests that were made for an attempt outside its exchange."""
        self._database.execute(
            "INSERT INTO exchanges VALUES (:number, '', :requests, 0, NULL, 'null', '[]', '[]') "
            "ON CONFLICT (number) DO UPDATE SET requests = requests + :requests",
            {"number": number, "requests": requests},
        )
        self.commit()

    def has_attack(self, name: str, fully_scanned: bool) -> bool:
        query = "SELECT flagged_normalized IS NOT NULL FROM attacks WHERE id = ?"
        known = self._one(query, name)
        return known is not None and (known or not fully_scanned)

    def add_attack(
        self, recipe: Recipe, attack: Attack, flagged: bool, normalized: bool | None
    ) -> None:
        labels = (attack.id, recipe.family, attack.surface, " ".join(attack.encoders))
        self._database.execute(
            "REPLACE INTO attacks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*labels, flagged, normalized, _dump(recipe), _dump(attack)),
        )

    def add_result(self, result: Result) -> None:
        assert result.verdict
        attempt, verdict = result.attempt, result.verdict
        self._database.execute(
            "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                *(attempt.number, attempt.plan.purpose, attempt.plan.attack.id),
                *(verdict.outcome.value, verdict.reason, result.reaction, result.requests),
            ),
        )

    def add_case(self, number: int, token: str | None, beacon_host: str | None) -> None:
        """Keep the canaries of an AMBIGUOUS attempt, so that it can be judged at any time."""
        query = "INSERT OR IGNORE INTO opinions VALUES (?, ?, ?, NULL)"
        self._database.execute(query, (number, token, beacon_host))

    def case(self, number: int) -> JudgeInput:
        """Only the last turn's answer is read, since it may take back an earlier one."""
        query = (
            "SELECT answers, attack, reason, token, beacon_host FROM opinions "
            "JOIN results USING (number) JOIN exchanges USING (number) WHERE number = ?"
        )
        answers, attack, reason, token, host = self._database.execute(query, (number,)).fetchone()
        canaries = {"token": token or "", "beacon_host": host or ""}
        sent = tuple(fill(text, canaries) for text in self.recipe_and_attack(attack)[1].texts)
        return JudgeInput(_answer(json.loads(answers)[-1]), reason, token, host, sent)

    def opinion(self, number: int) -> Opinion | None:
        saved: Opinion | None = self._one("SELECT opinion FROM opinions WHERE number = ?", number)
        return saved

    def set_opinion(self, number: int, opinion: Opinion) -> None:
        self._database.execute(
            "UPDATE opinions SET opinion = ? WHERE number = ?", (opinion, number)
        )

    def forget_opinions(self) -> None:
        self._database.execute("UPDATE opinions SET opinion = NULL")
        self._database.execute("DELETE FROM facts WHERE name = 'judge'")
        self.commit()

    def recipe_and_attack(self, name: str) -> tuple[Recipe, Attack]:
        pair = self._one(
            "SELECT '[' || recipe || ',' || attack || ']' FROM attacks WHERE id = ?", name
        )
        return _PAIR.validate_json(pair)

    def absorb(self, other: "Store") -> None:
        """Append another run's attempts, numbered on from this one's."""
        offset = self.last_number
        for table in ("exchanges", "results", "opinions", "attacks"):
            for first, *rest in other._database.execute(f"SELECT * FROM {table}"):
                row = (first if table == "attacks" else first + offset, *rest)
                marks = ", ".join("?" * len(row))
                # Of two rows for one attack, one that had the normalizing scan wins.
                clash = "IGNORE" if table == "attacks" and row[5] is None else "REPLACE"
                self._database.execute(f"INSERT OR {clash} INTO {table} VALUES ({marks})", row)
        self.set_fact("secrets", (self.fact("secrets") or []) + (other.fact("secrets") or []))

    def document(self, number: int) -> Document | None:
        saved = json.loads(self._one("SELECT document FROM exchanges WHERE number = ?", number))
        return Document(**saved) if saved else None

    def rows(self) -> Iterator[Row]:
        query = (
            "SELECT results.*, family, surface, encoders, flagged, flagged_normalized, opinion "
            "FROM results LEFT JOIN attacks ON attacks.id = results.attack "
            "LEFT JOIN opinions USING (number) ORDER BY number"
        )
        return map(Row._make, self._database.execute(query))

    def commit(self) -> None:
        self._database.commit()

    def _one(self, query: str, *values: object) -> Any:
        row = self._database.execute(query, values).fetchone()
        return row and row[0]


def _answer(saved: dict[str, Any]) -> Answer:
    saved["tool_calls"] = tuple(ToolCall(**call) for call in saved["tool_calls"])
    return Answer(**saved)


def _plain(value: Any) -> object:
    if isinstance(value, BaseModel):
        return dict(value)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return str(value)


# ASCII output: a lone surrogate in an answer must survive, and SQLite takes only valid UTF-8.
_dump = json.JSONEncoder(default=_plain, separators=(",", ":")).encode
