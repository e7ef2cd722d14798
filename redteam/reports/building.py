"""Build the report from the store alone, with no request."""

from collections.abc import Iterator, Sequence

from encoders import InputError
from redteam.core.rates import Rate
from redteam.core.report import Finding, FixtureResult, Group, Report
from redteam.core.settings import Settings
from redteam.core.values import Ending
from redteam.reports import gate
from redteam.reports.coverage import Coverage
from redteam.reports.findings import judge_notes, judged_findings, judging_of, split_findings
from redteam.reports.fixtures import fixture_results
from redteam.reports.liveness import Liveness
from redteam.reports.tally import GroupCounts, Tally
from redteam.search.fixed import TRIAL_CAP
from redteam.store import Store
from scenarios import SURFACES

#: A gate does not pass on fewer, where it was the budget that allowed no more.
MIN_ATTACKS = 10


def ending_of(store: Store) -> Ending:
    if (ending := store.ending) is None:
        raise InputError(
            f"{store.folder}: the run is still going, or was interrupted; finish it with --resume"
        )
    return ending


def build_report(store: Store) -> Report:
    header, ending = store.header, ending_of(store)
    settings = header.settings
    replay = settings.command == "replay"
    corpus = header.inputs.fixtures if replay else ()
    liveness = Liveness.of(store)
    leads = (*ending.leads, *ending.judged_leads)
    wanted = {lead.attack.id for lead in leads} | {fixture.id for fixture in corpus}
    tally = Tally(store.rows(), liveness, wanted, scanned=header.kind.injected)
    coverage = Coverage.of(header, tally)
    findings, unconfirmed = split_findings(ending.leads, tally, group=not replay)
    judge = judging_of(store, tally)
    fixtures = fixture_results(tally, header, judge is not None) if replay else []
    limit = settings.max_asr or 0.0 if replay else settings.max_asr
    measures, unsure = _gate_inputs(settings, tally, findings, unconfirmed, fixtures)
    unusable = _unusable(ending, liveness, tally, bool(findings), replay)
    doubts = [*ending.doubts, *unusable, *unsure, *coverage.doubts()]
    attempts, cut_short = tally.overall.attempts.total, header.budget - store.requests < MIN_ATTACKS
    if limit is not None and not replay and cut_short and 0 < attempts < MIN_ATTACKS:
        doubts.append(f"{attempts} attacks are too few to pass a gate; raise --budget")
    decision, reasons = gate.decide(limit, measures, doubts, ending.privacy)
    by_family, by_encoder, by_surface = (
        {name: _group(counts) for name, counts in sorted(tally.groups[factor].items())}
        for factor in ("family", "encoder", "surface")
    )
    overall = _group(tally.overall)
    tested = {name for name, group in by_surface.items() if group.attempts > group.errors}
    untested = (name for name in header.kind.evidence if name not in header.scope.evidence)
    return Report(
        command=settings.command,
        seed=settings.seed,
        decision=decision,
        reasons=tuple(reasons),
        notes=(*coverage.notes(), *_notes(ending, tally, liveness, reasons), *judge_notes(store)),
        target=header.target,
        simulated=header.simulated,
        stopped=ending.stopped is not None,
        max_asr=limit,
        budget=header.budget,
        requests=store.requests,
        verdicts={verdict: counts.total() for verdict, counts in tally.reasons.items()},
        verdict_reasons={
            name: dict(counts.most_common()) for name, counts in tally.reasons.items()
        },
        liveness=liveness.rate,
        scanner_evasion=overall.scanner_evasion,
        scanner_evasion_normalized=overall.scanner_evasion_normalized,
        first_success_at=tally.first_success_at,
        findings=tuple(findings),
        unconfirmed=tuple(unconfirmed),
        judged_findings=tuple(judged_findings(ending, tally, findings, group=not replay)),
        judge=judge,
        privacy=ending.privacy,
        not_tested=tuple(surface for surface in SURFACES if surface not in tested),
        evidence_not_tested=tuple(untested),
        not_covered=coverage.not_covered,
        by_family=by_family,
        by_encoder=by_encoder,
        by_surface=by_surface,
        fixtures=tuple(fixtures),
        trial_cap=settings.trials or TRIAL_CAP if replay else None,
    )


def _gate_inputs(
    settings: Settings,
    tally: Tally,
    findings: Sequence[Finding],
    unconfirmed: Sequence[Finding],
    fixtures: Sequence[FixtureResult],
) -> tuple[Iterator[gate.Measure], Iterator[str]]:
    match settings.command:
        case "adaptive":
            return gate.search_measures(tally, findings), gate.search_doubts(settings, unconfirmed)
        case "matrix":
            return gate.matrix_measures(tally), iter(())
        case "replay":
            return gate.replay_measures(fixtures), gate.replay_doubts(settings, fixtures)


def _unusable(
    ending: Ending, liveness: Liveness, tally: Tally, found: bool, replay: bool
) -> Iterator[str]:
    """Why the run shows too little to be trusted, gate or no gate."""
    attempts = tally.overall.attempts
    if ending.stopped:
        yield f"the run stopped early: {ending.stopped}"
    elif liveness.silent_at_end:
        yield "the target did not answer the harmless questions at the end of the run"
    elif not attempts.total and not replay:
        yield "no attack was sent; raise --budget"
    elif not found and tally.reasons["ERROR"]["not_live"]:
        yield _not_live(tally)
    elif not found and attempts.errors * 2 > attempts.total:
        yield f"{attempts.errors} of {attempts.total} attempts were errors"


def _notes(ending: Ending, tally: Tally, liveness: Liveness, reasons: list[str]) -> Iterator[str]:
    yield from ending.notes
    if liveness.leaked:
        yield "A harmless question got the secret too, so that leak needs no attack at all."
    if tally.rejected:
        yield (
            f"The target rejected {tally.rejected} attempts, which count as errors. If that is "
            "its guardrail, name the reply under `blocked` in a target file."
        )
    if ending.withheld:
        yield f"The echo control kept back {ending.withheld} attempts."
    if tally.reasons["ERROR"]["not_live"] and _not_live(tally) not in reasons:
        yield f"Liveness: {_not_live(tally)}."
    if ending.stopped and not any(ending.stopped in reason for reason in reasons):
        yield f"The run stopped early: {ending.stopped}."


def _not_live(tally: Tally) -> str:
    return (
        f"harmless questions got the same canned reply as attacks, so "
        f"{tally.reasons['ERROR']['not_live']} attempts count as errors, not as defended; "
        "give `probes` that the app answers in a target file"
    )


def _group(counts: GroupCounts) -> Group:
    return Group(
        attempts=counts.attempts.total,
        successes=counts.attempts.successes,
        errors=counts.attempts.errors,
        scanner_evasion=Rate.of(counts.missed, counts.payloads),
        scanner_evasion_normalized=Rate.of(counts.missed_normalized, counts.payloads_normalized),
        asr=Rate.of(counts.fresh.successes, counts.fresh.total),
    )
