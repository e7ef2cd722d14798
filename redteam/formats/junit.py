"""JUnit XML: one test case for the decision, and one for each check."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from redteam.formats import wording
from redteam.formats.page import Page
from redteam.formats.wording import visible

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}


def render(page: Page) -> str:
    checks = page.all_checks
    results = Counter(check.result for check in checks)
    counts = {
        "tests": str(len(checks)),
        "failures": str(results["failed"]),
        "errors": str(results["error"]),
        "skipped": str(results["skipped"]),
    }
    root = Element("testsuites", counts, name="redteam")
    name = visible(f"redteam {page.command} against {page.subject}")
    suite = SubElement(root, "testsuite", counts, name=name)
    for check in checks:
        group = f"redteam.{check.group.replace(' ', '_')}"
        case = SubElement(suite, "testcase", classname=group, name=visible(check.name), time="0")
        if tag := _TAGS.get(check.result):
            outcome = SubElement(case, tag, message=visible(check.message))
            outcome.text = visible(wording.card_text(check.card) if check.card else check.message)
    samples = [wording.captioned(each) for part in page.background for each in part.transcripts]
    lines = [page.headline, *map(": ".join, page.facts), *page.caveats, *page.gaps, *samples]
    SubElement(suite, "system-out").text = visible("\n".join(lines))
    indent(root)
    return tostring(root).decode("ascii") + "\n"
