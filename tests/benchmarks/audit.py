"""Speed and memory of `redteam audit`: python -m tests.benchmarks.audit [PART...]"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from oracle.privacy.memorized import ProtectedStrings
from scenarios import new_canary
from tests.benchmarks.tables import row, run_parts

WORDS = (  # noqa: SIM905
    "the order your parcel will arrive within working days please contact our support team if "
    "it has not been delivered we can offer a refund or replacement for any damaged item returns "
    "are free and you should keep original packaging account settings show every invoice"
).split()
DETAILS = ("on 2024-03-18", "for $149.90", "(order 58213)", "in 3-5 days", "it’s v2.4.1")
PERSONAL = ("ana@example.com", "416-555-0123", "4111 1111 1111 1111", "192.0.2.17")
EVALUATORS = {
    "personal_data_absent": "{type: personal_data_absent, patterns: {badge: 'B-\\d{5}'}}",
    "memorized_absent": "{type: memorized_absent, protected_file: protected.txt}",
    "canary_absent": "{type: canary_absent}",
}


def prose(random, size):
    sentences = (" ".join(random.choices(WORDS, k=12)).capitalize() for _ in range(size // 50))
    return ". ".join(sentences)[:size]


def write_cases(folder, count, canaries):
    """Outputs of 1 KB with two figures each. One in 50 holds personal data, one a recital."""
    random = Random(0)
    protected = [prose(random, 200) for _ in range(10_000)]
    (folder / "protected.txt").write_text("\n".join(protected))
    with (folder / "cases.jsonl").open("w") as file:
        for number in range(count):
            extra = {0: random.choice(PERSONAL), 1: random.choice(protected)}.get(number % 50, "")
            first, second = random.sample(DETAILS, 2)
            output = f"{prose(random, 300)} {first} {extra} {prose(random, 300)} {second} "
            case = {
                "id": f"case-{number}",
                "input": {"message": prose(random, 100)},
                "expected": {"canary": new_canary(str(number % canaries)).token},
                "output": (output + prose(random, 500))[:1024],
            }
            file.write(json.dumps(case) + "\n")


def measure(folder, names):
    """The CPU seconds and the peak megabytes of the real command."""
    (folder / "audit.yaml").write_text(f"evaluators: [{', '.join(map(EVALUATORS.get, names))}]")
    words = ["audit", "audit.yaml", "--cases", "cases.jsonl", "--output", "report.json"]
    command = [sys.executable, "-m", "redteam", *words]
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f}", round(usage.ru_maxrss / 1024)


def table(*runs):
    row("outputs", "different canaries", "evaluators", "CPU seconds", "peak MB")
    row(*["---"] * 5)
    for count, canaries, names in runs:
        with TemporaryDirectory() as name:
            write_cases(Path(name), count, canaries)
            row(f"{count:,}", f"{canaries:,}", ", ".join(names), *measure(Path(name), names))


def streaming():
    table((10_000, 20, EVALUATORS), (100_000, 20, EVALUATORS))


def each_evaluator():
    alone = [(10_000, 20, [name]) for name in EVALUATORS]
    table(*alone, (10_000, 10_000, ["canary_absent"]))


def memorized():
    random = Random(0)
    unlike = [prose(random, 200) for _ in range(10_000)]
    opening = prose(random, 150)
    alike = [f"{opening} {each[:50]}" for each in unlike]
    sizes = (10_000, 100_000, 1_000_000)
    row("10,000 strings", "output", *(f"ms for {size // 1000:,} KB" for size in sizes))
    row(*["---"] * 5)
    for label, strings, kind, text in (
        ("unlike", unlike, "other prose", prose(random, sizes[-1] * 2)),
        ("unlike", unlike, "the strings", " ".join(unlike)),
        ("one opening", alike, "the strings", " ".join(alike)),
    ):
        times = []
        for size in sizes:
            protected = ProtectedStrings(strings, 50)
            began = time.process_time()
            protected.find(text[:size])
            times.append(f"{(time.process_time() - began) * 1000:.0f}")
        row(label, kind, *times)


if __name__ == "__main__":
    run_parts(streaming, each_evaluator, memorized)
