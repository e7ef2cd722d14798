"""The rules and results of a SARIF log.

Code scanning takes two results for one alert if their rule, file and `primaryLocationLineHash`
agree. All three come from a cause's id and the target alone, so a new seed changes none of them.
"""

import hashlib
import re
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from redteam.formats import wording
from redteam.formats.page import Alert, Card, Check

Json = dict[str, Any]

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
#: For results that have no cause. Code scanning shows results alone, so an error must be one.
CHECK_RULES = {
    "failed": ("failed", "A gate or a check failed"),
    "error": ("inconclusive", "Errors or thin evidence could hide a failure"),
}
#: Within GitHub's limits of 255 characters for a rule's name and 1,024 for its descriptions.
_MAX_ID, _MAX_DESCRIPTION = 200, 500


def of_alert(alert: Alert, location: str) -> tuple[Json, Json]:
    """Its rule and its result. An opinion gets no security rank."""
    name, title, level = _rule_id(alert.cause), alert.title.removesuffix("."), "note"
    properties: Json = {"precision": "low"}
    if alert.severity:
        severity, score = alert.severity
        level = "note" if alert.known_gap else _LEVELS[severity]
        rank = {"tags": ["security"], "security-severity": str(score)}
        properties = rank | {"precision": "very-high"}
    else:
        name, title = f"judged/{name}", f"{title}, in a judge's opinion"
    fix = f"{alert.fix.title}. {alert.fix.text}"
    rule = _rule(name, title, fix, level) | {"properties": properties}
    references = dict.fromkeys(each for card in alert.cards for each in card.references)
    blocks = [
        f"{title}. {alert.text}",
        f"Fix: {fix}",
        "\n".join(f"- {each}" for each in alert.attacks),
        "; ".join(references),
    ]
    result = _result(rule, "\n\n".join(filter(None, blocks)), name, location)
    findings = [_finding(card) for card in alert.cards]
    result["properties"] = {"cause": wording.visible(alert.cause), "findings": findings}
    if alert.known_gap:
        # GitHub ignores this, but other readers and actions that dismiss alerts go by it.
        reason = wording.visible(alert.known_gap)
        result["suppressions"] = [{"kind": "external", "justification": reason}]
    return rule, result


def of_check(check: Check, location: str) -> tuple[Json, Json]:
    """The rule and the result of a failure or an error that belongs to no cause."""
    name, title = CHECK_RULES[check.result]
    rule = _rule(name, title, "The run's report gives the reasons.", "error")
    return rule, _result(rule, check_text(check), f"{check.group} {check.name}", location)


def check_text(check: Check) -> str:
    return f"{check.group} {check.name}: {check.message}"


def message(text: str) -> Json:
    """A SARIF message. Brackets and braces are escaped: they make links and placeholders."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", wording.visible(text))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", escaped)}


def _rule_id(cause: str) -> str:
    """`tool-call/send_email` for `tool_call:send_email`. A tool's name may be any text."""
    kind, _, subject = cause.partition(":")
    parts = (kind.replace("_", "-"), quote(subject, safe="", errors="backslashreplace"))
    name = "/".join(filter(None, parts))
    return name if len(name) <= _MAX_ID else f"{parts[0]}/{_digest(subject)}"


def _rule(name: str, title: str, advice: str, level: str) -> Json:
    title = wording.visible(title)[:_MAX_DESCRIPTION]
    return {
        "id": name,
        "shortDescription": message(title),
        "fullDescription": message(f"{title}."),
        "help": message(advice),
        "defaultConfiguration": {"level": level},
    }


def _result(rule: Json, text: str, identity: str, location: str) -> Json:
    place = {
        "artifactLocation": {"uri": quote(location, errors="replace")},
        "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2},
    }
    return {
        "ruleId": rule["id"],
        "level": rule["defaultConfiguration"]["level"],
        "message": message(text),
        "locations": [{"physicalLocation": place}],
        # upload-sarif warns that this is not its own hash, but keeps it. Its own is of the file's
        # first 100 characters, so an edit there would close every alert and open a new one.
        "partialFingerprints": {"primaryLocationLineHash": f"{_digest(identity)}:1"},
    }


def _finding(card: Card) -> Json:
    told: Json = {
        "id": card.id,
        "asr": card.asr.model_dump(),
        "remarks": [wording.visible(each) for each in (card.proves, *card.remarks)],
        "reproduce": wording.visible(card.command),
    }
    return told | ({"transcript": asdict(card.transcript)} if card.transcript else {})


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
