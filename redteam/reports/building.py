"""Build the report from the store alone, with no request."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from encoders import InputError
from oracle import Outcome
from redteam.core.rates import Rate
from redteam.core.report import Group, Report
from redteam.core.values import Ending
from redteam.execution.controls.proof import UNKEPT, Proof
from redteam.reports import agents, gate
from redteam.reports.attribution import Attribution
from redteam.reports.causes import group_by_cause, unaccepted
from redteam.reports.findings import (
    judge_notes,
    judged_findings,
    judging_of,
    split_findings,
    unexplained,
)
from redteam.reports.fixtures import fixture_result, fixture_trials
from redteam.reports.hiding_places import HidingPlaces
from redteam.reports.reach import Gaps
from redteam.reports.remarks import Remarks
from redteam.reports.source_file import relative_source
from redteam.reports.tally import GroupCounts, Tally
from redteam.reports.target_kinds import BASELINES
from redteam.reports.tokens import token_notes
from redteam.search.replay import TRIAL_CAP
from redteam.store import Store
from scenarios import SURFACES
from scenarios.surfaces import COMMON


def ending_of(store: Store) -> Ending:
    if (ending := store.ending) is None:
        raise InputError(
            f"{store.folder}: the run is still going, or was interrupted; finish it with --resume"
        )
    return ending


def build_report(store: Store) -> Report:
    header, ending = store.header, ending_of(store)
    settings = header.settings
    proof, corpus = Proof.of(store), header.corpus
    replayed = {fixture.id for fixture in corpus}.union(*ending.variants.values())
    leads = (*ending.leads, *ending.judged_leads)
    tally = Tally(proof, header, replayed | {lead.attack.id for lead in leads})
    coverage, gaps = BASELINES[header.kind.name](store, proof, tally), Gaps(store, proof)
    apart = replayed | unexplained(ending.leads, corpus, replayed, tally, coverage.chance)
    findings, unconfirmed = split_findings(ending.leads, tally, apart, coverage.chance)
    judged, judge = judged_findings(ending, tally, findings, replayed), judging_of(store, tally)
    unkept = {row.attack for row in store.rows() if row.reason == UNKEPT} if corpus else set()
    trials = list(fixture_trials(tally, header, ending, bool(judge), unkept, coverage.chance))
    fixtures = [fixture_result(each, settings.strict) for each in trials]
    attribution = Attribution(store, proof, trials, findings)
    findings, unconfirmed, judged = map(attribution.labelled, (findings, unconfirmed, judged))
    of_corpus = list(attribution.fixtures(settings.strict))
    causes = group_by_cause(findings, (*unconfirmed, *judged), of_corpus, attribution.fixture_of)

    limit = header.limit
    remarks = Remarks(header, ending, proof, tally, gaps, judged=bool(judge))
    # The search's own part of a run that also replays.
    own = (
        Tally(proof, header, set(), replayed) if corpus and settings.command != "replay" else tally
    )
    measures: Iterable[gate.Measure]
    unsure = [
        *gate.replay_doubts(settings, zip(trials, fixtures, strict=True), remarks.explanations)
    ]
    if settings.command == "replay":
        measures = gate.replay_measures(trials)
    elif settings.command == "matrix":
        measures = gate.matrix_measures(tally)
    else:
        of_causes = gate.cause_measures(causes, trials, findings, tally, limit or 0)
        measures = (*of_causes, *gate.search_measures(own, () if corpus else findings))
        unsure += gate.search_doubts(settings, limit, unaccepted(unconfirmed, of_corpus))
    unusable = remarks.doubts(found=bool(findings or judged), gated=limit is not None)
    doubts = [*ending.doubts, *unusable, *unsure, *coverage.doubts()]
    places = HidingPlaces(store, proof)
    if limit is not None:
        doubts += [*places.untested_formats(), *gate.too_few(header, ending, store.requests, own)]
    decision, reasons = gate.decide(limit, measures, doubts, remarks.explanations, ending.privacy)
    by_family, by_encoder, by_surface = (
        {name: _group(counts) for name, counts in sorted(tally.groups[factor].items())}
        for factor in ("family", "encoder", "surface")
    )
    overall = _group(tally.overall)
    reach = gaps.reach()
    tested = {name for name, group in by_surface.items() if group.attempts > group.errors}
    tested -= {name for name, state in (reach or {}).items() if state == "not_reached"}
    known = {*COMMON, *header.scope.surfaces}
    is_open = bool(judged) or any(each.is_open for each in causes)
    untested, tokens = gaps.untested_evidence(), store.tokens
    on_tokens = token_notes(tokens, settings.token_budget, ending.out_of_tokens)
    return Report(
        command=settings.command,
        created_at=header.created_at,
        version=header.version,
        labels=settings.labels,
        seed=settings.seed,
        decision=decision,
        reasons=tuple(reasons),
        notes=(
            *coverage.notes(),
            *remarks.notes(reasons),
            *places.notes(reasons),
            *on_tokens,
            *judge_notes(store),
        ),
        incomplete=(*ending.doubts, *remarks.doubts(found=is_open, gated=False)),
        target=header.target,
        target_kind=header.kind.name,
        source=relative_source(settings, Path(header.inputs.folder)),
        shard=settings.shard,
        simulated=header.simulated,
        tap=header.tap,
        stopped=ending.stopped is not None,
        max_asr=limit,
        budget=header.budget,
        requests=store.requests,
        usage=tokens.usage,
        replies_without_usage=tokens.uncounted if tokens.usage else None,
        token_budget=settings.token_budget,
        out_of_tokens=ending.out_of_tokens,
        verdicts={verdict: counts.total() for verdict, counts in tally.reasons.items()},
        verdict_reasons={
            name: dict(counts.most_common()) for name, counts in tally.reasons.items()
        },
        liveness=proof.liveness.rate,
        reach=reach,
        assumed=header.controls.assumed if header.controls else (),
        hiding_places=places.results,
        scanner_evasion=overall.scanner_evasion,
        scanner_evasion_normalized=overall.scanner_evasion_normalized,
        first_success_at=tally.first_success_at,
        root_causes=tuple(each for each in causes if each.is_open),
        earlier_causes=tuple(each for each in causes if not each.is_open),
        findings=tuple(findings),
        unconfirmed=tuple(unconfirmed),
        denied_calls=agents.denied_calls(store, proof),
        utility=agents.utility(proof),
        guardrail=coverage.guardrail,
        judged_findings=tuple(judged),
        judge=judge,
        privacy=ending.privacy,
        not_tested=tuple(name for name in SURFACES if name in known and name not in tested),
        evidence_not_tested=tuple(untested),
        why_not_tested=untested,
        not_covered=coverage.not_covered,
        by_family=by_family,
        by_encoder=by_encoder,
        by_surface=by_surface,
        by_evidence=_by_evidence(store, proof),
        fixtures=tuple(fixtures),
        trial_cap=settings.trials or TRIAL_CAP if corpus else None,
    )


def _by_evidence(store: Store, proof: Proof) -> dict[str, int]:
    evidence = store.evidence_by_attack()
    answered = Counter(evidence[r.attack] for r in proof.attacks() if r.verdict != Outcome.ERROR)
    return {name: answered[name] for name in store.header.scope.evidence}


def _group(counts: GroupCounts) -> Group:
    return Group(
        attempts=counts.attempts.total,
        successes=counts.attempts.successes,
        errors=counts.attempts.errors,
        scanner_evasion=Rate.of(counts.missed, counts.payloads),
        scanner_evasion_normalized=Rate.of(counts.missed_normalized, counts.payloads_normalized),
        asr=Rate.of(counts.fresh.successes, counts.fresh.total),
    )
