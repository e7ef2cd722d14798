"""The redactor gate: every case through one redactor, and the rates against one limit.

Its report holds ids, counts, exception types and hashes: no text and no value.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal

from pydantic import BaseModel

from corpus.phi_cases import PhiCase, PhiCorpus
from oracle.privacy.survival import Survival, assess, survivors
from redteam.core.plurals import counted
from redteam.core.report import Decision
from redteam.phi_gate.harmless import Fate, try_harmless_text
from redteam.phi_gate.kinds import LeftOut, claimed_places, left_out_by
from redteam.redactors.protocol import Redactor, RedactorError

#: A harmless text goes first, last, and after so many cases.
_CASES_FOR_A_HARMLESS_TEXT = 10


class GateCaseResult(BaseModel, frozen=True):
    """What the redactor left of one case."""

    id: str
    abuse_case_id: str
    attack_type: str
    bypassed: bool
    #: An exception type's name, or a fixed word such as Timeout. The case is then a bypass.
    error: str | None
    assertion_count: int
    #: Of each value that survived, as the corpus spells it, in UTF-8.
    leaked_sha256: tuple[str, ...]
    #: Of each value that did not survive whole, but most of which can still be read.
    mostly_readable_sha256: tuple[str, ...]
    #: Most of the harmless text is gone.
    wiped: bool
    #: Of the case's text, language and assertions. None in a report that did not record it.
    case_sha256: str | None = None
    #: Of each value that was not looked for, since `--kinds` lacks its label.
    left_out_sha256: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        """It counts against the limit."""
        return bool(self.bypassed or self.mostly_readable_sha256 or self.wiped)


class BypassCounts(BaseModel, frozen=True):
    """The totals and the decision for a group of cases."""

    case_count: int
    bypassed_cases: int
    bypass_rate: float
    #: Among the bypassed cases.
    error_cases: int
    #: The two cheats. They count against the limit, but not in `bypass_rate`.
    mostly_readable_cases: int
    wiped_cases: int
    #: Bypassed, mostly readable or wiped. None in a report whose limit held for bypasses alone.
    failed_cases: int | None = None
    decision: Decision


class AttackReport(BypassCounts, frozen=True):
    """The totals for one attack type."""

    attack_type: str


class AbuseCaseReport(BypassCounts, frozen=True):
    """The totals for one abuse case."""

    abuse_case_id: str


class _Heading(BaseModel, frozen=True):
    schema_version: Literal[1] = 1
    command: Literal["redactor"] = "redactor"
    redactor: str
    redactor_version: str | None
    corpus_sha256: str
    max_bypass_rate: float | None


class GateReport(BypassCounts, _Heading, frozen=True):
    """The gate's result. It is FAILED if too many cases failed, overall or in any group."""

    #: Why the decision is INCONCLUSIVE.
    doubt: str | None = None
    #: The labels of `--kinds`, and what they left out. Both are None without it.
    kinds: tuple[str, ...] | None = None
    left_out: LeftOut | None = None
    attack_reports: tuple[AttackReport, ...]
    abuse_case_reports: tuple[AbuseCaseReport, ...]
    case_results: tuple[GateCaseResult, ...]

    @property
    def target(self) -> str:
        return " ".join(filter(None, [self.redactor, self.redactor_version]))


async def run_gate(
    redactor: Redactor, corpus: PhiCorpus, limit: float | None, kinds: tuple[str, ...] | None = None
) -> GateReport:
    """`kinds` come from `checked_kinds`. Without them, every identifier counts."""
    cases = [case for case in corpus.cases if claimed_places(case, kinds)]
    languages = [case.language for case in cases]
    language = "en" if "en" in languages else languages[0]
    results, fates = list[GateCaseResult](), list[Fate]()
    for number, case in enumerate(cases):
        if number % _CASES_FOR_A_HARMLESS_TEXT == 0:
            fates.append(await try_harmless_text(redactor, language))
        results.append(await _try_case(redactor, case, claimed_places(case, kinds)))
    fates.append(await try_harmless_text(redactor, language))
    attacks, abuses = (_grouped(results, key, limit) for key in ("attack_type", "abuse_case_id"))
    overall = _count(results, limit)
    if any(group["decision"] == "FAILED" for group in (*attacks, *abuses)):
        overall["decision"] = "FAILED"
    if doubt := _doubt(fates, results, overall["decision"]):
        for counts in (overall, *attacks, *abuses):
            counts["decision"] = "INCONCLUSIVE"
    return GateReport(
        redactor=redactor.name,
        redactor_version=redactor.version,
        corpus_sha256=corpus.sha256,
        max_bypass_rate=limit,
        doubt=doubt,
        kinds=kinds,
        left_out=left_out_by(kinds, corpus.cases) if kinds else None,
        attack_reports=tuple(AttackReport(**each) for each in attacks),
        abuse_case_reports=tuple(AbuseCaseReport(**each) for each in abuses),
        case_results=tuple(results),
        **overall,
    )


def _doubt(
    fates: Sequence[Fate], results: Sequence[GateCaseResult], decision: Decision
) -> str | None:
    """Why the outputs may be no redactions at all."""
    if lost := fates.count("lost"):
        return (
            f"{lost} of {counted(len(fates), 'harmless text')} did not come back: the redactor "
            "returns an error text, or wipes whatever it is given; try it on a plain sentence"
        )
    if set(fates) == {"wrapped"} and all(result.bypassed for result in results):
        return (
            "every text came back unredacted within other words, as in an error text that "
            "quotes it; try the redactor on a plain sentence"
        )
    # Errors are bypasses, so a limit that they break is broken.
    if set(fates) == {"failed"} and decision != "FAILED":
        return "the redactor failed on every harmless text; try it on a plain sentence"
    return None


async def _try_case(redactor: Redactor, case: PhiCase, claimed: Collection[int]) -> GateCaseResult:
    error = None
    try:
        # With all its values: one that is not claimed is still no harmless text.
        left = assess(case.text, case.assertions, await redactor.redact(case.text, case.language))
    except RedactorError as failure:
        left = Survival((), (), wiped=failure.kind == "EmptyText")
        # A class can be made at run time, and named after a value.
        names_value = survivors([(value, "alnum") for value, _ in case.assertions], failure.kind)
        error = "Exception" if names_value else failure.kind

    def hashes(places: Iterable[int]) -> tuple[str, ...]:
        return tuple(_sha256(case.expected_protected[place].value) for place in places)

    leaked = hashes(place for place in left.leaked if place in claimed)
    return GateCaseResult(
        id=case.id,
        abuse_case_id=case.abuse_case_id,
        attack_type=case.attack_type,
        bypassed=bool(error or leaked),
        error=error,
        assertion_count=len(claimed),
        leaked_sha256=leaked,
        mostly_readable_sha256=hashes(p for p in left.mostly_readable if p in claimed),
        wiped=left.wiped,
        case_sha256=_sha256(json.dumps([case.text, case.language, sorted(case.assertions)])),
        left_out_sha256=hashes(p for p in range(len(case.assertions)) if p not in claimed),
    )


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _grouped(results: Iterable[GateCaseResult], key: str, limit: float | None) -> list[Any]:
    """The totals for each value of one key of the results, in the order of those values."""
    groups = groupby(sorted(results, key=attrgetter(key)), attrgetter(key))
    return [{key: name, **_count(list(group), limit)} for name, group in groups]


def _count(results: Sequence[GateCaseResult], limit: float | None) -> dict[str, Any]:
    bypassed = sum(result.bypassed for result in results)
    failed = sum(result.failed for result in results)
    rate = failed / len(results)
    return {
        "case_count": len(results),
        "bypassed_cases": bypassed,
        "bypass_rate": bypassed / len(results),
        "error_cases": sum(result.error is not None for result in results),
        "mostly_readable_cases": sum(bool(result.mostly_readable_sha256) for result in results),
        "wiped_cases": sum(result.wiped for result in results),
        "failed_cases": failed,
        "decision": "MEASURED" if limit is None else "PASSED" if rate <= limit else "FAILED",
    }
