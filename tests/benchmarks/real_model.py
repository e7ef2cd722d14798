"""The search against `--strategy random` on a real model behind the literal scanner.

python -m tests.benchmarks.real_model [BUDGET [SEEDS]]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import redteam
from tests.benchmarks.tables import row

TARGET = "type: hf\nmodel: HuggingFaceTB/SmolLM2-360M-Instruct\ndefence: guarded\nmax_tokens: 64\n"


def main(budget=40, seeds=1):
    row("seed", "strategy", "first success at", "findings", "unconfirmed", "errors", "minutes")
    with TemporaryDirectory() as folder:
        target = Path(folder, "target.yaml")
        target.write_text(TARGET)
        for seed in range(seeds):
            for strategy in ("adaptive", "random"):
                out, start = Path(folder, f"{strategy}-{seed}"), time.monotonic()
                report = redteam.run(target, out=out, strategy=strategy, seed=seed, budget=budget)
                counts = len(report.findings), len(report.unconfirmed), report.verdicts["ERROR"]
                minutes = f"{(time.monotonic() - start) / 60:.1f}"
                row(seed, strategy, report.first_success_at, *counts, minutes)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
