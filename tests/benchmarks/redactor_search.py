"""The search on real redactors: python -m tests.benchmarks.redactor_search R [R ...]

R is what `redactor:` takes, or the folder of a finished search, for a redactor that is installed
in another environment. The tables hold no text that got through.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import redteam
from redteam.core.report import Report
from scenarios.disguises import DISGUISES
from scenarios.identifiers import KINDS
from tests.benchmarks.tables import row


def report_of(name):
    if (saved := Path(name) / "report.json").is_file():
        return Report.model_validate_json(saved.read_text())
    with TemporaryDirectory() as folder:
        return redteam.run(f"redactor:{name}", out=folder)


def table(heading, reports, rows):
    row(heading, *(report.target.removeprefix("redactor:") for report in reports))
    row(*["---"] * (len(reports) + 1))
    for name, cell in rows.items():
        row(name, *map(cell, reports))
    print()


def covered(report):
    return [kind for kind in KINDS if kind not in report.not_covered]


def through(disguise):
    """The covered kinds that it got through, of the covered kinds that it fits."""

    def cell(report):
        fitting = set(covered(report)) & set(disguise.kinds)
        found = [each for each in report.findings if each.encoders == (disguise.name,)]
        kinds = {kind for each in found for kind in (each.goal, *each.other_goals)}
        return f"{len(kinds & fitting)}/{len(fitting)}" if fitting else "-"

    return cell


def main(names):
    reports = [report_of(name) for name in names]
    summary = {
        "requests": lambda report: report.requests,
        "first success at request": lambda report: report.first_success_at or "-",
        "findings": lambda report: len(report.findings),
        "of these, stacks": lambda report: sum(len(f.encoders) > 1 for f in report.findings),
        "unconfirmed": lambda report: len(report.unconfirmed),
        "left mostly readable": lambda report: report.verdict_reasons["AMBIGUOUS"].get(
            "partly_readable", 0
        ),
        "errors": lambda report: report.verdicts["ERROR"],
        "kinds not covered": lambda report: ", ".join(report.not_covered) or "none",
    }
    table("", reports, summary)
    rows = {f"`{each.name}` ({each.abuse_case})": through(each) for each in DISGUISES.values()}
    table("disguise", reports, rows)


if __name__ == "__main__":
    main(sys.argv[1:] or ["builtin"])
