"""JUnit XML: one test case for the decision, and one for each check."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from redteam.formats import wording
from redteam.formats.page import Cause, Page
from redteam.formats.wording import visible

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}


def render(page: Page) -> str:
    checks = page.all_checks
    results = Counter(check.result for check in checks)
    counts = {
        "tests": str(len(checks)),
        "failures": str(results["failed"]),
        "errors": str(results["error"]),
    }
    root = Element("testsuites", counts, name="redteam")
    name = visible(f"redteam {page.command} against {page.subject}")
    # Jenkins's schema, which pytest also keeps to, has `skipped` on a suite but not on the root.
    suite = SubElement(root, "testsuite", counts, name=name, skipped=str(results["skipped"]))
    titles = {each.id: each.title for each in page.causes}
    for check in checks:
        group = visible(f"redteam.{check.group.replace(' ', '_')}")
        case = SubElement(suite, "testcase", classname=group, name=visible(check.name), time="0")
        if tag := _TAGS.get(check.result):
            cause = [f"Cause: {titles[check.cause]}."] if check.cause in titles else []
            outcome = SubElement(case, tag, message=visible(" ".join([*cause, check.message])))
            if cause:
                outcome.set("type", visible(check.cause))
            body = wording.card_text(check.card) if check.card else check.message
            outcome.text = visible("\n\n".join([*cause, body]))
    samples = [wording.captioned(each) for part in page.background for each in part.transcripts]
    rest = [*map(": ".join, page.facts), *page.caveats, *page.gaps, *samples]
    blocks = [page.headline, *map(_cause_text, page.causes), "\n".join(rest)]
    SubElement(suite, "system-out").text = visible("\n\n".join(blocks))
    indent(root)
    return tostring(root).decode("ascii") + "\n"


def _cause_text(cause: Cause) -> str:
    status = f"{cause.status.text}, " if cause.status else ""
    fix = f"Fix: {cause.fix.title}. {cause.fix.text}" * cause.is_open
    details = filter(None, [wording.impact_of(cause), fix, *map(wording.item_text, cause.items)])
    return "\n  ".join([f"{cause.title} ({status}{cause.level})", *details])
