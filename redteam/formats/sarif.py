"""SARIF 2.1.0, as GitHub's code scanning reads it."""

import hashlib
import json
import re
from dataclasses import asdict
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from redteam.formats import wording
from redteam.formats.page import Card, Check, Page

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
#: For results that are no finding. Code scanning shows results alone, so an error must be one.
_OTHER_RULES = {
    "failed": ("failed", "A gate or a check failed"),
    "error": ("inconclusive", "Errors or thin evidence could hide a failure"),
}
_Json = dict[str, Any]


def render(page: Page) -> str:
    rules: dict[str, _Json] = {}
    results: list[_Json] = []
    taken: set[str] = set()
    for check in _reported(page):
        rule = _card_rule(check.card) if check.card else _other_rule(check)
        rules.setdefault(rule["id"], rule)
        mark = _digest(check.card.cause) if check.card else _digest(f"{check.group} {check.name}")
        mark = _digest(f"{mark} {check.name}") if mark in taken else mark
        taken.add(mark)
        results.append(_result(check, rule, mark, page.location))
    levels = {"error": "error", "skipped": "warning"}
    notices = [
        (levels[check.result], _line(check))
        for check in page.all_checks
        if check.result in levels and not check.card
    ]
    notices += [("note", gap) for gap in (*page.caveats, *page.gaps)]
    invocation = {
        "executionSuccessful": page.decision != "INCONCLUSIVE",
        "toolExecutionNotifications": [
            {"level": level, "message": _message(text)} for level, text in notices
        ],
    }
    driver = {"name": "redteam", "version": version("canary-redteam"), "rules": [*rules.values()]}
    facts = {label: wording.visible(text) for label, text in page.facts}
    run = {
        "tool": {"driver": driver},
        # Without a category of its own, a replay's upload would close the alerts of a search.
        "automationDetails": {"id": f"redteam/{page.command}/"},
        "invocations": [invocation],
        "results": results,
        "properties": {"decision": page.decision, "facts": facts},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _reported(page: Page) -> list[Check]:
    """The checks that become results. A failed gate is one only if no other explains it."""
    decision, *checks = page.all_checks
    kept = [check for check in checks if check.card or check.result in _OTHER_RULES]
    explained = decision.result == "failed" and any(check.result == "failed" for check in kept)
    return kept if explained or decision.result == "passed" else [decision, *kept]


def _card_rule(card: Card) -> _Json:
    """A finding's rule, with only what its findings share. An opinion gets no security rank."""
    risk, judged = card.risk, card.judged
    title = risk.title + " through data that the app reads" * risk.id.endswith("indirect")
    security = {"tags": ["security"], "security-severity": str(risk.score)}
    return {
        "id": f"judged/{risk.id}" if judged else risk.id,
        "shortDescription": {"text": f"{title}, in a judge's opinion" if judged else title},
        "fullDescription": {"text": card.counts},
        "help": {"text": "".join(f"{fix.title}. {fix.text}" for fix in card.fixes[:1])},
        "defaultConfiguration": {"level": "note" if judged else _LEVELS[risk.level]},
        "properties": {"precision": "low"} if judged else security | {"precision": "very-high"},
    }


def _other_rule(check: Check) -> _Json:
    name, text = _OTHER_RULES[check.result]
    return {
        "id": name,
        "shortDescription": {"text": text},
        "fullDescription": {"text": f"{text}."},
        "help": {"text": "The run's report.html gives the reasons."},
        "defaultConfiguration": {"level": "error"},
    }


def _result(check: Check, rule: _Json, fingerprint: str, location: str) -> _Json:
    card, text = check.card, _line(check)
    properties: _Json = {}
    if card:
        lines = [f"{card.proves} {wording.asr_of(card)}.", f"Finding {card.id}: {card.recipe}."]
        text = "\n".join([*lines, *card.remarks, *card.references])
        properties = {"asr": card.asr.model_dump(), "reproduce": wording.visible(card.command)}
        properties |= {"transcript": asdict(card.transcript)} if card.transcript else {}
    place = {
        "artifactLocation": {"uri": quote(location, errors="replace")},
        "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2},
    }
    return {
        "ruleId": rule["id"],
        "level": rule["defaultConfiguration"]["level"],
        "message": _message(text),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:1"},
        "properties": properties,
    }


def _line(check: Check) -> str:
    return f"{check.group} {check.name}: {check.message}"


def _message(text: str) -> _Json:
    """A SARIF message. Brackets and braces are escaped: they make links and placeholders."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", wording.visible(text))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", escaped)}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
