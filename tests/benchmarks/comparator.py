"""The comparator's tables in docs/benchmarks/comparator.md.

python -m tests.benchmarks.comparator FIXTURES [R...]   real redactors, through `redteam compare`
python -m tests.benchmarks.comparator                   the comparator's own cost, at its limits
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from redteam import InputError
from redteam.comparator import ComparatorAdapter, load_comparator_fixtures, run_comparator_benchmark
from tests.benchmarks.tables import row

REDACTORS = ("builtin", "presidio", "scrubadub", "hf:dslim/bert-base-NER")
RATES = ("precision", "recall", "f1", "character_recall", "critical_leakage", "over_redaction")


def redactors(folder, fixtures, *specs):
    output = folder / "report.json"
    flags = [f"--adapter={spec}" for spec in specs or REDACTORS]
    command = [sys.executable, "-m", "redteam", "compare", fixtures, *flags, "--output", output]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    results = [each for each in json.loads(output.read_text())["results"] if each["metrics"]]
    row("redactor", "version", *RATES, "critical", "p50 ms", "p95 ms", "peak MiB")
    for result in results:
        found = result["metrics"]
        row(
            result["name"],
            result["version"],
            *(f"{found[rate]:.3f}" for rate in RATES),
            f"{found['critical_missed']}/{found['critical_total']}",
            *(f"{found['latency'][rank]:.1f}" for rank in ("p50", "p95")),
            round(found["memory"]["peak"] / 2**20),
        )
    print("\nCharacter recall by label:\n")
    row("label", "gold spans", *(result["name"] for result in results))
    tables = [result["metrics"]["by_label"] for result in results]
    for label, found in tables[0].items():
        if found["gold_spans"]:
            recalls = (f"{table[label]['character_recall']:.2f}" for table in tables)
            row(label, found["gold_spans"], *recalls)


def limits(folder):
    row("input", "outcome", "CPU seconds")
    for name, count, text, spans in (
        ("10,000 fixtures of 3,000 characters", 10_000, "word " * 600, 3),
        ("2,000,000 accented characters, 100,000 spans", 1, "e\u0301" * 1_000_000, 100_000),
        ("1,000,000 flags in a row", 1, "\U0001f1fa\U0001f1fe" * 1_000_000, 1),
        ("10,001 fixtures", 10_001, "word " * 600, 3),
        ("100,001 spans", 1, "e" * 2_000_000, 100_001),
        ("40 MB", 20, "e" * 2_000_000, 1),
    ):
        gold = [{"start": 9 * n, "end": 9 * n + 4, "label": "SSN"} for n in range(spans)]
        fixture = {"text": text, "gold_spans": gold, "synthetic": True, "phi_free": True}
        path = folder / "fixtures.json"
        path.write_text(json.dumps([fixture | {"fixture_id": f"f{n}"} for n in range(count)]))
        adapter = ComparatorAdapter("perfect", lambda text, language, gold=gold: gold)
        start = time.process_time()
        try:
            outcome = run_comparator_benchmark(load_comparator_fixtures(path), [adapter]).decision
        except InputError:
            outcome = "refused"
        row(name, outcome, f"{time.process_time() - start:.1f}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        (redactors if sys.argv[1:] else limits)(Path(scratch), *sys.argv[1:])
