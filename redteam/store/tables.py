"""Reading and writing one run's tables."""

import json
import sqlite3
from collections.abc import Container, Iterable, Iterator
from dataclasses import fields, is_dataclass
from itertools import starmap
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from corpus.validation import validate
from oracle import Answer, ToolCall
from redteam.core.settings import Header
from redteam.core.usage import Tokens
from redteam.core.values import Ending, Exchange, Job, JudgeInput, Opinion, Plan, Result, Scan
from redteam.store.records import Row, StoredExchange
from scenarios import Attack, Document, Recipe

_PAIR = TypeAdapter(tuple[Recipe, Attack])


class Store:
    """One run's header, exchanges, results and ending."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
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

    @ending.setter
    def ending(self, ending: Ending) -> None:
        self._database.execute("DELETE FROM facts WHERE name = 'repeat'")
        self.set_fact("ending", ending)

    @property
    def requests(self) -> int:
        return int(self._one("SELECT total(requests) FROM exchanges"))

    @property
    def tokens(self) -> Tokens:
        sums = "sum(input_tokens), sum(output_tokens), max(largest), sum(uncounted)"
        row = self._database.execute(f"SELECT {sums} FROM exchanges").fetchone()
        return Tokens(*(each or 0 for each in row))

    @property
    def largest_control(self) -> int:
        """The most tokens that one request of a probe or a twin took."""
        return self._one("SELECT max(largest) FROM exchanges WHERE purpose = 'control'") or 0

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
        finished = "SELECT number FROM exchanges WHERE done"
        self._database.execute(f"DELETE FROM opinions WHERE number NOT IN ({finished})")
        self._database.execute("DELETE FROM facts WHERE name = 'ending'")
        self.commit()

    def exchange(self, number: int) -> StoredExchange | None:
        return next(self._exchanges("WHERE number = ? GROUP BY number", number), None)

    def exchanges(self) -> Iterator[StoredExchange]:
        return self._exchanges("GROUP BY number ORDER BY number")

    def exchanges_without_plan(self) -> Iterator[StoredExchange]:
        """Each try by itself, since a later one may be that of another attack."""
        return self._exchanges("WHERE purpose IS NULL GROUP BY number, try")

    def _exchanges(self, clause: str, *values: object) -> Iterator[StoredExchange]:
        # Beside a lone max(), SQLite takes the plain columns from the row that has it.
        query = (
            "SELECT number, max(try), purpose, attack, sum(requests), done, failure, "
            "document, sent, answers, controls, lost, sum(input_tokens), sum(output_tokens), "
            "(SELECT max(largest) FROM exchanges AS tries WHERE tries.number = exchanges.number), "
            f"sum(uncounted) FROM exchanges {clause}"
        )
        for row in self._database.execute(query, values):
            number, tries, purpose, attack, requests, done, failure = row[:7]
            document, sent, answers, controls, lost = map(json.loads, row[7:12])
            controls = {name: (text, _answer(answer)) for name, (text, answer) in controls.items()}
            answers = tuple(map(_answer, answers))
            lost = tuple((place, _answer(answer)) for place, answer in lost)
            tokens = Tokens(*row[12:])
            exchange = Exchange(tuple(sent), answers, requests, failure, controls, lost, tokens)
            plan, document = purpose and (purpose, attack), document and Document(**document)
            yield StoredExchange(number, tries, plan, exchange, document, bool(done))

    def log(self, job: Job, try_number: int, exchange: Exchange, done: bool) -> None:
        """Write one try so far. Commits at once, so a crash loses only the requests in flight."""
        plan = job.attempt.plan
        texts = job.scenario.document, exchange.sent, exchange.answers, exchange.controls
        self._database.execute(
            "REPLACE INTO exchanges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(job.attempt.number, try_number, plan.purpose, plan.attack.id),
                *(exchange.requests, done, exchange.failure, *map(_dump, (*texts, exchange.lost))),
                *exchange.tokens,
            ),
        )
        self.commit()

    def set_plan(self, stored: StoredExchange, plan: Plan) -> None:
        query = "UPDATE exchanges SET purpose = ?, attack = ? WHERE number = ? AND try = ?"
        self._database.execute(query, (plan.purpose, plan.attack.id, stored.number, stored.tries))

    def reopen(self, numbers: Iterable[int]) -> None:
        """Have a resume send these attempts again."""
        query = "UPDATE exchanges SET done = 0 WHERE number = ?"
        self._database.executemany(query, ((number,) for number in numbers))
        self.commit()

    def repeat(self, numbers: Container[int]) -> None:
        """Have a resume send these finished attempts again, as far as its budget allows."""
        tries = {each.number: each.tries for each in self.exchanges() if each.number in numbers}
        self.set_fact("repeat", tries)

    def to_repeat(self) -> dict[int, int]:
        """The attempts that are being repeated, each with the try that is to be replaced."""
        return {int(number): tries for number, tries in (self.fact("repeat") or {}).items()}

    def add_requests(self, number: int, requests: int) -> None:
        """Count requests that were made for an attempt outside its exchange."""
        self._database.execute(
            "INSERT INTO exchanges "
            "VALUES (?, 1, NULL, NULL, ?, 0, NULL, 'null', '[]', '[]', '{}', '[]', 0, 0, 0, 0) "
            "ON CONFLICT (number, try) DO UPDATE SET requests = requests + excluded.requests",
            (number, requests),
        )
        self.commit()

    def add_attack(self, recipe: Recipe, attack: Attack) -> None:
        if not self._one("SELECT 1 FROM attacks WHERE id = ?", attack.id):
            labels = (attack.id, recipe.family, attack.surface, " ".join(attack.encoders))
            query = "INSERT INTO attacks VALUES (?, ?, ?, ?, ?, ?)"
            self._database.execute(query, (*labels, _dump(recipe), _dump(attack)))

    def scans(self) -> Iterator[Scan]:
        return starmap(Scan, self._database.execute("SELECT * FROM scans"))

    def add_scan(self, scan: Scan) -> None:
        """Of two scans of one attack, one that tried `normalize()` wins."""
        clash = "IGNORE" if scan.normalized is None else "REPLACE"
        query = f"INSERT OR {clash} INTO scans VALUES (?, ?, ?)"
        self._database.execute(query, (scan.attack, scan.literal, scan.normalized))

    def add_result(self, result: Result) -> None:
        query = "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.execute(query, Row.of(result)[:10])

    def add_canaries(self, number: int, token: str | None, beacon_host: str | None) -> None:
        """Keep those of an AMBIGUOUS attempt, so that it can be judged at any time."""
        query = "INSERT OR IGNORE INTO opinions VALUES (?, ?, ?, NULL)"
        self._database.execute(query, (number, token, beacon_host))

    def judge_input(self, row: Row) -> JudgeInput:
        query = "SELECT token, beacon_host FROM opinions WHERE number = ?"
        canaries = self._database.execute(query, (row.number,)).fetchone()
        stored, (_, attack) = self.exchange(row.number), self.recipe_and_attack(row.attack)
        assert stored
        return JudgeInput.of(stored.exchange, row.reason, attack, *canaries)

    def opinions(self) -> dict[int, Opinion]:
        query = "SELECT number, opinion FROM opinions WHERE opinion IS NOT NULL"
        return dict(self._database.execute(query))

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

    def evidence_by_attack(self) -> dict[str, str]:
        query = "SELECT id, json_extract(attack, '$.evidence') FROM attacks"
        return dict(self._database.execute(query))

    def absorb(self, other: "Store") -> None:
        """Append another run's attempts, numbered on from this one's."""
        offset = self.last_number
        for table in ("exchanges", "results", "opinions", "attacks"):
            for first, *rest in other._database.execute(f"SELECT * FROM {table}"):
                row = (first if table == "attacks" else first + offset, *rest)
                marks = ", ".join("?" * len(row))
                self._database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row)
        for scan in other.scans():
            self.add_scan(scan)
        self.set_fact("secrets", (self.fact("secrets") or []) + (other.fact("secrets") or []))

    def rows(self) -> Iterator[Row]:
        query = (
            "SELECT results.*, family, surface, encoders, flagged, flagged_normalized, opinion "
            "FROM results LEFT JOIN attacks ON attacks.id = results.attack "
            "LEFT JOIN scans ON scans.attack = results.attack "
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
