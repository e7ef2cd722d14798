"""SARIF 2.1.0, as GitHub's code scanning reads it.

Code scanning keeps one set of alerts for each tool and category. An upload replaces that set, and
closes as fixed whatever it lacks. With `executionSuccessful: false` it is refused whole. So:

- a complete run replaces the alerts of `TOOL`, and for GitHub empties those of `PARTIAL_TOOL`;
- an incomplete run that found something replaces only those of `PARTIAL_TOOL`;
- an incomplete run that found nothing is unsuccessful, and changes nothing.

The second set has a tool's name, not a category: `automationDetails.id` would override the category
of the upload, which is what keeps two apps apart.
"""

import json
from collections.abc import Sequence
from importlib.metadata import version

from redteam.formats import wording
from redteam.formats.page import Check, Page
from redteam.formats.sarif_results import CHECK_RULES, Json, check_text, message, of_alert, of_check

TOOL, PARTIAL_TOOL = "redteam", "redteam-partial"
_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_NOTICE_LEVELS = {"error": "error", "skipped": "warning"}


def render(page: Page, closes_partial: bool = False) -> str:
    """`closes_partial` adds a second, empty run to a complete one. Other readers expect one."""
    entries = [of_alert(each, page.location) for each in page.alerts]
    entries += [of_check(each, page.location) for each in _without_cause(page)]
    is_complete = page.decision != "INCONCLUSIVE" and not page.incomplete
    found = any(each.cards for each in page.alerts) or any(
        each.result == "failed" for each in page.all_checks
    )
    facts = {label: wording.visible(text) for label, text in page.facts}
    run = _run(PARTIAL_TOOL if found and not is_complete else TOOL, entries) | {
        "invocations": [
            {
                "executionSuccessful": is_complete or found,
                "toolExecutionNotifications": _notifications(page),
            }
        ],
        "properties": {"decision": page.decision, "facts": facts},
    }
    runs = [run, _run(PARTIAL_TOOL, [])] if is_complete and closes_partial else [run]
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": runs}, indent=2) + "\n"


def _run(tool: str, entries: Sequence[tuple[Json, Json]]) -> Json:
    rules = {rule["id"]: rule for rule, _ in entries}
    driver = {"name": tool, "version": version("canary-redteam"), "rules": [*rules.values()]}
    return {"tool": {"driver": driver}, "results": [result for _, result in entries]}


def _without_cause(page: Page) -> list[Check]:
    """The checks that become results. A failed gate is one only if nothing else explains it."""
    decision, *checks = page.all_checks
    causes = {each.cause for each in page.alerts}
    kept = [each for each in checks if each.result in CHECK_RULES and each.cause not in causes]
    if page.incomplete and decision.result != "error":
        kept.insert(0, Check("run", "incomplete", "error", "; ".join(page.incomplete)))
    explained = decision.result == "failed" and any(each.result == "failed" for each in checks)
    return kept if explained or decision.result == "passed" else [decision, *kept]


def _notifications(page: Page) -> list[Json]:
    notices = [
        (_NOTICE_LEVELS[check.result], check_text(check))
        for check in page.all_checks
        if check.result in _NOTICE_LEVELS and not check.card
    ]
    notices += [("note", gap) for gap in (*page.caveats, *page.gaps)]
    return [{"level": level, "message": message(text)} for level, text in notices]
