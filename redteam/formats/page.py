"""What a report says, apart from how it looks. Every format draws on this alone.

Any string here may come from a target or a user, so each format makes all of them inert.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel

from oracle.evidence.kind import Fix
from redteam.core.rates import Rate
from redteam.core.report import EXIT_CODES, Decision

Tone = Literal["plain", "good", "bad", "high", "unsure", "quiet"]
Outcome = Literal["passed", "failed", "error", "skipped"]

TONES: dict[Decision, Tone] = {
    "MEASURED": "plain",
    "PASSED": "good",
    "FAILED": "bad",
    "INCONCLUSIVE": "unsure",
}
RESULTS: dict[Decision, Outcome] = {
    "MEASURED": "passed",
    "PASSED": "passed",
    "FAILED": "failed",
    "INCONCLUSIVE": "error",
}
#: The least score of each level, as in CVSS.
_LEVELS = {"critical": 9, "high": 7, "medium": 4, "low": 0}
SEVERITIES = tuple(_LEVELS)
_NUMBER = re.compile(r"<?[\d,.]{1,12}%?|-")
SIMULATED = "This target is a simulation: its figures say nothing of any real model."


@dataclass(frozen=True, slots=True)
class Figure:
    """A key number, shown at the top of a document."""

    label: str
    value: str
    detail: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Mark:
    """A word of status in a table."""

    text: str
    tone: Tone


@dataclass(frozen=True, slots=True)
class Heat:
    """A cell of a heat map."""

    hits: int
    errors: int
    total: int


Cell = str | int | Rate | Mark | Heat


@dataclass(frozen=True, slots=True)
class Table:
    """Rows of cells under headings."""

    headings: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def is_numeric(self, column: int) -> bool:
        cells = (c.text if isinstance(c := row[column], Mark) else c for row in self.rows)
        return all(isinstance(c, int | str) and _NUMBER.fullmatch(str(c)) for c in cells)


@dataclass(frozen=True, slots=True)
class Curve:
    """Findings against requests."""

    #: The request at which each was first seen, in order.
    steps: tuple[int, ...]
    requests: int


@dataclass(frozen=True, slots=True)
class Step:
    """A command to run next, and what it is for."""

    purpose: str
    command: str


@dataclass(frozen=True, slots=True)
class Part:
    """One text of an attack."""

    role: str
    #: The plain reading. Every second piece is one that goes through the encoders.
    pieces: tuple[str, ...]
    #: As it is sent, where that differs.
    wire: str | None


@dataclass(frozen=True, slots=True)
class Line:
    """One message, document or tool call of a transcript."""

    #: user, document, tool result, answer, reasoning, tool call or error.
    role: str
    text: str = ""
    #: Why there is no text.
    withheld: str | None = None


@dataclass(frozen=True, slots=True)
class Transcript:
    """The messages of one attempt, with its verdict."""

    attack: str
    attempt: int
    verdict: str
    reason: str
    opinion: str | None
    lines: tuple[Line, ...]


@dataclass(frozen=True, slots=True)
class Risk:
    """A kind of evidence, shown by a direct or by an indirect attack."""

    title: str
    #: From 0 to 10, as code scanning ranks it.
    score: float

    @property
    def level(self) -> str:
        return severity_of(self.score)


def severity_of(score: float) -> str:
    return next(level for level, least in _LEVELS.items() if score >= least)


@dataclass(frozen=True, slots=True)
class Card:
    """One finding."""

    id: str
    risk: Risk
    surface: str
    #: How the attack is disguised, in words, and its whole recipe, in names.
    disguise: str
    recipe: str
    asr: Rate
    proves: str
    #: Why the evidence counts. Empty for a fixture that showed none.
    counts: str
    remarks: tuple[str, ...]
    references: tuple[str, ...]
    fixes: tuple[Fix, ...]
    command: str
    #: The id of its root cause.
    cause: str
    #: It rests on a judge's opinion.
    judged: bool = False
    #: What `asr` is called.
    rate_name: str = "ASR"
    attack: tuple[Part, ...] = ()
    transcript: Transcript | None = None


@dataclass(frozen=True, slots=True)
class Item:
    """A finding or a fixture, as it is listed beneath its cause."""

    id: str
    text: str
    status: Mark | None = None
    #: For one that got through, where the page shows it in full.
    card: Card | None = None


@dataclass(frozen=True, slots=True)
class Cause:
    """One root cause."""

    #: The same in every run, whatever the seed.
    id: str
    title: str
    level: str
    #: Who can do what through it, or could before it was fixed.
    impact: str
    fix: Fix
    #: Beside a corpus or an earlier run, and a sentence on that.
    status: Mark | None
    remark: str
    #: An attack got through it in this run, or it is a known gap.
    is_open: bool
    #: Its items, counted in words.
    count: str
    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Alert:
    """A root cause that is not shown to be fixed, for code scanning."""

    #: Its id, which is the same in every run.
    cause: str
    title: str
    #: Who can do what through it, or why it is kept open.
    text: str
    fix: Fix
    #: Its level and score. None where it rests on a judge's opinion.
    severity: tuple[str, float] | None
    #: A line for each finding and fixture, and the cards of those that got through in this run.
    attacks: tuple[str, ...]
    cards: tuple[Card, ...]
    #: The user's reason for accepting it.
    known_gap: str | None = None


@dataclass(frozen=True, slots=True)
class Section:
    """A titled part of a page."""

    title: str
    intro: str = ""
    cards: tuple[Card, ...] = ()
    tables: tuple[Table, ...] = ()
    curve: Curve | None = None
    notes: tuple[str, ...] = ()
    transcripts: tuple[Transcript, ...] = ()


@dataclass(frozen=True, slots=True)
class Check:
    """A test case, for a CI system."""

    group: str
    name: str
    result: Outcome
    message: str = ""
    card: Card | None = None
    #: The id of its root cause, if it has one.
    cause: str = ""


@dataclass(frozen=True, slots=True)
class SummaryRow:
    """A root cause, in plain words."""

    title: str
    level: str
    status: Mark | None
    is_open: bool
    detail: str


@dataclass(frozen=True, slots=True)
class Summary:
    """What one printed page tells a reader who is no engineer."""

    name: str
    #: When and how it was tested.
    facts: tuple[str, ...]
    labels: tuple[tuple[str, str], ...]
    verdict: Mark
    headlines: tuple[str, ...]
    meaning: str
    #: What the result must be read with. None of these is ever left out.
    cautions: tuple[str, ...]
    #: The most important first.
    rows: tuple[SummaryRow, ...]
    #: Each is a paragraph, after its opening words.
    tested: tuple[tuple[str, str], ...]
    not_tested: tuple[tuple[str, str], ...]
    proves: str
    does_not_prove: str


@dataclass(frozen=True, slots=True)
class Page:
    """One report's content, ready for any format."""

    command: str
    subject: str
    decision: Decision
    headline: str
    #: What the decision means here, and the reasons for it.
    meaning: str
    reasons: tuple[str, ...]
    #: What the format `json` gives.
    data: BaseModel
    caveats: tuple[str, ...] = ()
    #: What a reader needs beside the decision, each under its label: what was tested, and when.
    facts: tuple[tuple[str, str], ...] = ()
    figures: tuple[Figure, ...] = ()
    #: They come before all other results.
    causes: tuple[Cause, ...] = ()
    steps: tuple[Step, ...] = ()
    #: What broke comes before the background.
    results: tuple[Section, ...] = ()
    background: tuple[Section, ...] = ()
    gaps: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    alerts: tuple[Alert, ...] = ()
    #: Why much went untested, which a decision other than INCONCLUSIVE does not tell.
    incomplete: tuple[str, ...] = ()
    #: The file to which code scanning ties its alerts.
    location: str = "redteam-target"
    #: Only a run has one.
    summary: Summary | None = None

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.decision]

    @property
    def all_checks(self) -> tuple[Check, ...]:
        """The checks and the decision, so that no format can look greener than the exit code."""
        message = f"{self.decision}: " + ("; ".join(self.reasons) or self.meaning)
        decision = Check("decision", self.command, RESULTS[self.decision], message)
        return (decision, *map(self._weighed, self.checks))

    def _weighed(self, check: Check) -> Check:
        """Mark a failure that the gate allows as skipped, so that it fits the exit code."""
        if self.decision == "PASSED" and check.result in ("failed", "error"):
            return replace(check, result="skipped", message=f"Within the gate. {check.message}")
        return check

    @property
    def transcripts(self) -> list[Transcript]:
        sections = (*self.results, *self.background)
        of_cards = [card.transcript for each in sections for card in each.cards if card.transcript]
        return of_cards + [transcript for each in sections for transcript in each.transcripts]
