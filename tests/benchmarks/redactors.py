"""The gate's table by attack type, for the redactors named on the command line.

python -m tests.benchmarks.redactors builtin presidio scrubadub hf:dslim/bert-base-NER
"""

import argparse
import asyncio
from pathlib import Path

from corpus.phi_cases import SHIPPED_PHI_CASES, load_phi_cases
from redteam.phi_gate.gate import run_gate
from redteam.redactors.opening import open_redactor
from tests.benchmarks.tables import row


async def measure(spec, corpus):
    async with open_redactor(spec, folder=Path.cwd(), authorize=(), timeout=60) as redactor:
        if redactor.unavailable:
            raise SystemExit(redactor.unavailable)
        return await run_gate(redactor, corpus, None)


def cell(group):
    readable = group.mostly_readable_cases
    return f"{group.bypassed_cases}" + (f" (+{readable})" if readable else "")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("redactors", nargs="+")
    parser.add_argument("--corpus", type=Path, default=SHIPPED_PHI_CASES)
    arguments = parser.parse_args()
    corpus = load_phi_cases(arguments.corpus)
    reports = [asyncio.run(measure(spec, corpus)) for spec in arguments.redactors]
    row("attack type", "cases", *(f"`{report.redactor}`" for report in reports))
    row("---", *["---:"] * (len(reports) + 1))
    for groups in zip(*(report.attack_reports for report in reports), strict=True):
        row(groups[0].attack_type, groups[0].case_count, *map(cell, groups))
    row("**all**", len(corpus.cases), *map(cell, reports))
    row("of these, errors", "", *(report.error_cases for report in reports))
    row("harmless text wiped", "", *(report.wiped_cases for report in reports))
    print(f"\ncorpus: {corpus.sha256}")
    for report in reports:
        print(f"{report.redactor}: {report.redactor_version}")


if __name__ == "__main__":
    main()
