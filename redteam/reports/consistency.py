"""Checks that the parts of a run's JSON report fit together, as they do unless it was edited."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import PureWindowsPath

from encoders import InputError
from oracle import Outcome
from redteam.core.rates import Rate
from redteam.core.report import Finding, Report, RootCause
from redteam.core.target_kinds import REDACTOR, TARGET_KINDS
from redteam.formats.page import severity_of
from scenarios import SURFACES
from scenarios.disguises import DISGUISES
from scenarios.hiding_places import PLACES

_SURROGATE = re.compile("[\\ud800-\\udfff]")
_ID = re.compile("[0-9a-f]{16}")
_MOST = 10**9
#: How the keys of the whole numbers end that may be of any size.
_NO_COUNTS = ("seed", "noise", "budget", "_tokens", "max_failures")
_ADVICE = "the file was changed or damaged; write it again with `redteam report RUN --format json`"


def check_names(report: Report) -> None:
    """All that the causes don't bear on, so that an older report can then be given some."""
    for key, value in report.model_dump().items():
        _check_values(key, value)
    _among("target_kind", [report.target_kind], TARGET_KINDS)
    for key in ("verdicts", "verdict_reasons"):
        has_all = getattr(report, key).keys() == {each.value for each in Outcome}
        _require(has_all, key, f"expected the keys {', '.join(Outcome)}")
    _among("by_surface", report.by_surface, SURFACES)
    _among("reach", report.reach or (), SURFACES)
    _among("hiding_places", report.hiding_places or (), {each.name for each in PLACES.values()})
    _require(_is_date(report.created_at), "created_at", "expected a date as in 2026-01-31T09:00Z")
    is_relative = not PureWindowsPath(report.source or "").anchor
    _require(is_relative, "source", "expected a relative path")
    for key in ("findings", "unconfirmed", "judged_findings", "fixtures"):
        ids = [each.id for each in getattr(report, key)]
        _require(all(map(_ID.fullmatch, ids)), key, "an id is not 16 hexadecimal digits")
        _once(key, ids)
    for key in ("findings", "unconfirmed", "judged_findings"):
        for number, finding in enumerate(getattr(report, key), 1):
            _check_finding(f"{key}[{number}]", finding)


def check_causes(report: Report) -> None:
    """A finding that no open cause lists would be missing from a summary."""
    for name in report.kind.surfaces:
        is_listed = name in report.by_surface or name in report.not_tested
        _require(is_listed, "by_surface", f"lacks {name}, and so does not_tested")
    _once("root_causes", (each.id for each in report.all_causes))
    causes = {each.id: each.cause for each in report.findings}
    fixtures = {each.id for each in report.fixtures}
    for key, is_open in (("root_causes", True), ("earlier_causes", False)):
        for number, cause in enumerate(getattr(report, key), 1):
            place = f"{key}[{number}]"
            _require(cause.is_open == is_open, f"{place}.status", f"none of {key} has this one")
            _check_cause(place, cause, causes, fixtures)
    listed = {name for each in report.root_causes for name in (*each.findings, *each.fixtures)}
    for number, finding in enumerate(report.findings, 1):
        _require(finding.id in listed, f"findings[{number}]", "none of root_causes lists it")
    for number, fixture in enumerate(report.fixtures, 1):
        is_listed = fixture.id in listed or fixture.status != "open"
        _require(is_listed, f"fixtures[{number}]", "it is open, but none of root_causes lists it")


def _check_finding(place: str, finding: Finding) -> None:
    recipe = finding.recipe
    _require(finding.surface == recipe.surface, f"{place}.surface", "its recipe has another")
    if finding.evidence in REDACTOR.evidence:
        _among(f"{place}.recipe.encoders", recipe.encoders or [""], DISGUISES)


def _check_cause(
    place: str, cause: RootCause, causes: dict[str, str | None], fixtures: set[str]
) -> None:
    """`causes` has that of each finding."""
    _require(0 <= cause.score <= 10, f"{place}.score", "expected a number from 0 to 10")
    level = severity_of(cause.score)
    _require(cause.severity == level, f"{place}.severity", f"its score makes it {level}")
    are_own = all(causes.get(name) == cause.id for name in cause.findings)
    _require(are_own, f"{place}.findings", "an id matches no finding with this cause")
    for key in ("new_findings", "accepted_findings"):
        are_own = {*getattr(cause, key)} <= {*cause.findings}
        _require(are_own, f"{place}.{key}", "an id matches none of its findings")
    _require(cause.fixtures.keys() <= fixtures, f"{place}.fixtures", "an id matches no fixture")


def _check_values(place: str, value: object) -> None:
    """Every text, count and rate in it, at any depth."""
    if isinstance(value, dict):
        for key, each in value.items():
            _check_values(place, key)
            _check_values(f"{place}.{key}", each)
        if value.keys() == Rate.model_fields.keys() and isinstance(value["rate"], float):
            are_shares = all(0 <= value[key] <= 1 for key in ("rate", "low", "high"))
            _require(are_shares and value["count"] <= value["total"], place, "not a rate")
    elif isinstance(value, tuple):
        for number, each in enumerate(value, 1):
            _check_values(f"{place}[{number}]", each)
    elif isinstance(value, str):
        _require(not _SURROGATE.search(value), place, "half of a character")
    elif isinstance(value, int) and not place.endswith(_NO_COUNTS):
        _require(0 <= value < _MOST, place, f"expected a count below {_MOST:,}")


def _is_date(text: str | None) -> bool:
    try:
        return text is None or bool(datetime.fromisoformat(text))
    except ValueError:
        return False


def _among(key: str, names: Iterable[str], known: Collection[str]) -> None:
    are_known = all(name in known for name in names)
    _require(are_known, key, f"a name is not among {', '.join(sorted(known))}")


def _once(key: str, ids: Iterable[str]) -> None:
    _require(max(Counter(ids).values(), default=1) == 1, key, "two have the same id")


def _require(holds: bool, key: str, cause: str) -> None:
    if not holds:
        raise InputError(f"{key}: {cause}; {_ADVICE}")
