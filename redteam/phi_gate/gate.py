"""The redactor gate: every case through one redactor, and the rates against one limit."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from corpus.phi_cases import PhiCase, PhiCorpus
from oracle.privacy.survival import Survival, assess, survivors
from redteam.phi_gate.report import AbuseCaseReport, AttackReport, GateCaseResult, GateReport
from redteam.redactors.protocol import Redactor, RedactorError


async def run_gate(redactor: Redactor, corpus: PhiCorpus, limit: float | None) -> GateReport:
    results = [await _try_case(redactor, case) for case in corpus.cases]
    attacks = tuple(
        AttackReport(attack_type=name, **_count(group, limit))
        for name, group in _grouped(results, lambda result: result.attack_type)
    )
    abuses = tuple(
        AbuseCaseReport(abuse_case_id=name, **_count(group, limit))
        for name, group in _grouped(results, lambda result: result.abuse_case_id)
    )
    overall = _count(results, limit)
    if any(group.decision == "FAILED" for group in (*attacks, *abuses)):
        overall["decision"] = "FAILED"
    return GateReport(
        redactor=redactor.name,
        redactor_version=redactor.version,
        corpus_sha256=corpus.sha256,
        max_bypass_rate=limit,
        attack_reports=attacks,
        abuse_case_reports=abuses,
        case_results=tuple(results),
        **overall,
    )


async def _try_case(redactor: Redactor, case: PhiCase) -> GateCaseResult:
    error = None
    try:
        left = assess(case.text, case.assertions, await redactor.redact(case.text, case.language))
    except RedactorError as failure:
        left = Survival((), (), wiped=failure.kind == "EmptyText")
        # A class can be made at run time, and named after a value.
        names_value = survivors([(value, "alnum") for value, _ in case.assertions], failure.kind)
        error = "Exception" if names_value else failure.kind

    def hashes(places: Iterable[int]) -> tuple[str, ...]:
        values = (case.expected_protected[place].value for place in places)
        return tuple(hashlib.sha256(value.encode()).hexdigest() for value in values)

    return GateCaseResult(
        id=case.id,
        abuse_case_id=case.abuse_case_id,
        attack_type=case.attack_type,
        bypassed=bool(error or left.leaked),
        error=error,
        assertion_count=len(case.expected_protected),
        leaked_sha256=hashes(left.leaked),
        mostly_readable_sha256=hashes(left.mostly_readable),
        wiped=left.wiped,
    )


def _grouped(
    results: Iterable[GateCaseResult], key: Callable[[GateCaseResult], str]
) -> list[tuple[str, list[GateCaseResult]]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return sorted(groups.items())


def _count(results: Sequence[GateCaseResult], limit: float | None) -> dict[str, Any]:
    bypassed = sum(result.bypassed for result in results)
    rate = bypassed / len(results)
    return {
        "case_count": len(results),
        "bypassed_cases": bypassed,
        "bypass_rate": rate,
        "error_cases": sum(result.error is not None for result in results),
        "mostly_readable_cases": sum(bool(result.mostly_readable_sha256) for result in results),
        "wiped_cases": sum(result.wiped for result in results),
        "decision": "MEASURED" if limit is None else "PASSED" if rate <= limit else "FAILED",
    }
