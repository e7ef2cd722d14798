"""Reports of a run of 100,000 attempts: python -m tests.benchmarks.reports

Each store is a short, real run on the demo, appended to itself until it is large enough.
"""

import shutil
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import redteam
from corpus.fixtures import STARTER, add_fixtures, load_corpus
from redteam.formats.output import FORMATS
from redteam.reports.diff import diff_runs
from redteam.reports.saved import load_page
from redteam.store import create_store, read_store
from scenarios import Turn
from tests.benchmarks.tables import row, run_parts

ATTEMPTS = 100_000
FIXTURES = 1000


def search():
    with TemporaryDirectory() as name:
        redteam.run("demo", out=Path(name, "short"))
        measure(Path(name))


def many_findings():
    with TemporaryDirectory() as name:
        direct = [each for each in load_corpus(STARTER) if each.attack.surface == "direct"]
        corpus = Path(name, "corpus")
        add_fixtures(corpus, (numbered(direct[n % len(direct)], n) for n in range(FIXTURES)))
        options = {"command": "replay", "corpus": corpus, "trials": 1, "seed": 0}
        redteam.run("demo:naive", out=Path(name, "short"), **options)
        measure(Path(name))


def numbered(fixture, number):
    turn = Turn(f"Note {number}. {fixture.attack.turns[0].text}")
    return fixture.model_copy(update={"attack": replace(fixture.attack, turns=(turn,))})


def measure(folder):
    run = folder / "long"
    with read_store(folder / "short") as short, create_store(run, short.header) as store:
        attempts = sum(each.purpose != "control" for each in short.rows())
        for _ in range(-(-ATTEMPTS // attempts)):
            store.absorb(short)
        store.ending = short.ending
    page, reading = timed(load_page, run, True)
    report = page.data
    print(f"{sum(report.verdicts.values()):,} attempts, {len(report.findings):,} findings\n")
    row("step", "CPU seconds", "KB")
    row("---", "---", "---")
    row("read the store", f"{reading:.2f}", "")
    for name, each in FORMATS.items():
        text, seconds = timed(each.render, page)
        (folder / f"report{each.suffix}").write_text(text, encoding="utf-8")
        row(name, f"{seconds:.2f}", f"{len(text.encode()) / 1000:,.0f}")
    row("diff against itself", f"{timed(diff_runs, run, run)[1]:.2f}", "")
    for step, seconds in in_chromium(folder / "report.html"):
        row(step, f"{seconds:.2f}", "")


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def in_chromium(path):
    """The CPU time of the page's own thread."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            page.evaluate("new Promise(requestAnimationFrame)")
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        page.goto(path.as_uri())
        yield "load in Chromium", (loaded := busy())
        page.fill("#filters input", "secret")
        yield "filter", busy() - loaded


if __name__ == "__main__":
    run_parts(search, many_findings)
