"""Gives the JSON report of an earlier release what today's pages need: above all, root causes."""

from collections.abc import Iterator
from pathlib import Path

from oracle.evidence import bare_token, beacon
from redteam.core.report import Finding, FixtureResult, Report
from redteam.core.settings import Settings, why_not_shown
from redteam.core.target_kinds import REDACTOR, kind_that_shows
from redteam.reports.causes import Replayed, group_by_cause, with_causes
from redteam.reports.source_file import relative_source
from scenarios import Recipe, builtin_pack
from scenarios.root_causes import Bypass, settled

_TOLD_FROM_RECIPES = "An earlier release wrote this report, so its causes are told from recipes."


def upgraded(report: Report) -> Report:
    """Today's report stays as it is."""
    if {"root_causes", "target_kind"} & report.model_fields_set:
        return report
    kinds = [kind_that_shows(each.evidence) for each in report.findings]
    kinds += [REDACTOR] * report.target.startswith(f"{REDACTOR.name}:")
    bypasses = dict(_fixture_bypasses(report))
    bypasses = dict(zip(bypasses, settled([*bypasses.values()]), strict=True))
    of_fixtures = {name: each.cause for name, each in bypasses.items()}
    known = [
        each.model_copy(update={"cause": of_fixtures.get(each.id)}) for each in report.findings
    ]
    findings = with_causes(known)
    replayed = [
        _replayed(each, bypasses[each.id]) for each in report.fixtures if each.id in bypasses
    ]
    causes = group_by_cause(findings, (), replayed, {name: name for name in bypasses})

    def beside_findings(others: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(with_causes([*findings, *others])[len(findings) :])

    evidence = {name: each.evidence for name, each in bypasses.items()}
    changes = {
        "target_kind": kinds[0].name if kinds else report.target_kind,
        "source": relative_source(Settings(target=report.target), Path.cwd()),
        "notes": (*report.notes, *[_TOLD_FROM_RECIPES] * bool(causes)),
        "root_causes": tuple(each for each in causes if each.is_open),
        "earlier_causes": tuple(each for each in causes if not each.is_open),
        "findings": tuple(findings),
        "unconfirmed": beside_findings(report.unconfirmed),
        "judged_findings": beside_findings(report.judged_findings),
        "why_not_tested": {name: why_not_shown(name) for name in report.evidence_not_tested},
        "fixtures": tuple(
            each.model_copy(update={"evidence": evidence.get(each.id)}) for each in report.fixtures
        ),
    }
    return report.model_copy(update=changes)


def _replayed(result: FixtureResult, bypass: Bypass) -> Replayed:
    gap = result.reason or "a known gap" if result.status in ("known_gap", "gap_closed") else None
    return Replayed(result.id, bypass, result.status, result.reason, gap)


def _fixture_bypasses(report: Report) -> Iterator[tuple[str, Bypass]]:
    """A fixture without a finding has only its labels. One that held, and whose goal is from the
    user's own pack, gets no cause: nothing tells what it was after."""
    findings = {each.id: each for each in (*report.judged_findings, *report.findings)}
    goals = {each.id: each.evidence for each in builtin_pack().goals}
    goals |= {each.goal: each.evidence for each in findings.values() if each.goal not in goals}
    tools = {each.evidence: each.recipe.tool for each in findings.values()}
    for each in report.fixtures:
        shown = beacon.KIND.name if each.rendered_beacons else bare_token.KIND.name
        evidence = goals.get(each.goal) or (shown if each.status == "open" else None)
        if finding := findings.get(each.id):
            yield each.id, Bypass.of_fixture(finding.recipe, finding.evidence, finding.recipe.tool)
        elif evidence:
            recipe = Recipe(
                each.goal, each.family, "", encoders=each.encoders, surface=each.surface
            )
            yield each.id, Bypass.of_fixture(recipe, evidence, tools.get(evidence))
