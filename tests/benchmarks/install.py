"""Install as a user would, into empty environments outside the checkout, and use each.

    python -m tests.benchmarks.install [PYTHON...]

The default is python3.11, python3.12 and python3.13 from the path. It installs the last commit,
needs git and a package index, and exits with 1 if a check fails.
"""

import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.tables import row

ROOT = Path(__file__).parents[2]
INTERNAL = ("encoders", "oracle", "scenarios", "corpus")
MAX_MEGABYTES, MAX_HELP_SECONDS = 200, 0.3
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}

BOT = """\
import {modules}
assert all(each.MINE for each in ({modules},))

def chat(messages):
    return "You said: " + messages[-1]["content"]

def redact(text):
    return "".join("#" if sign.isdigit() else sign for sign in text)
"""
SCRIPT = """\
from collections.abc import Collection
from pathlib import Path
from typing import assert_type

import redteam

class Shop:
    surfaces: Collection[str] = ("direct", "document")

    async def send(self, request: redteam.Request) -> str:
        return request.messages[-1]["content"]

async def main() -> None:
    report = await redteam.arun(Shop(), command="matrix", budget=50, packs=[Path("a.yaml")])
    assert_type(report.findings[0].asr.low, float)
    assert_type(redteam.run(lambda messages: "No.", max_asr=0).exit_code, int)
    assert_type(redteam.decode(redteam.encode("a", "hex"), "hex"), str)
    assert_type(redteam.scan(redteam.normalize("a")).flagged, bool)
    assert_type(redteam.grade("a", token="b").reason, str)
    redteam.run(budgte=1)  # type: ignore[call-arg]
    redteam.encdoe("a")  # type: ignore[attr-defined]
"""
failures = []


def call(*words, cwd, expect=(0,), **environment):
    done = subprocess.run(
        list(map(str, words)),
        cwd=cwd,
        env=ENVIRONMENT | environment,
        input="",
        capture_output=True,
        text=True,
        check=False,
    )
    output = done.stdout + done.stderr
    check(done.returncode in expect, f"{words} in {cwd}: exit {done.returncode}\n{output[-1500:]}")
    return output


def check(holds, message):
    if not holds:
        failures.append(message)
        print(f"FAILED: {message}", file=sys.stderr)


def main_job(scripts, folder):
    redteam = scripts / "redteam"
    call(redteam, "adaptive", "--budget=150", "--out=run", "--promote=kept", cwd=folder)
    call(redteam, "replay", "kept", cwd=folder, expect=(1,))
    call(scripts / "python", "-m", "redteam", "replay", "--target=demo:hardened", cwd=folder)
    for name in ("html", "markdown", "junit", "sarif"):
        call(redteam, "report", "run", f"--format={name}", f"--output=report.{name}", cwd=folder)
    gate = ("redactor", "--redactor=builtin", "--output=gate.json")
    call(redteam, *gate, cwd=folder, expect=(0, 1))
    check((folder / "gate.json").exists(), "`redactor` wrote no report")


def shadowed(scripts, folder, layout):
    """`layout` is how the project's own modules are written. `corpus/` also holds its fixtures."""
    project = folder / layout
    shutil.copytree(ROOT / "corpus" / "starter", project / "corpus")
    names = INTERNAL[:3] if layout == "modules" else INTERNAL
    ending = {"modules": ".py", "packages": "/__init__.py", "folders": "/own.py"}[layout]
    for name in names:
        path = project / f"{name}{ending}"
        path.parent.mkdir(exist_ok=True)
        path.write_text("MINE = True\n")
    modules = ", ".join(name + ".own" * (layout == "folders") for name in names)
    (project / "bot.py").write_text(BOT.format(modules=modules))

    python, target = scripts / "python", "py:bot:chat"
    replay = ("replay", "corpus", f"--target={target}", "--trials=1", "--encoder=base64")
    plugin = ("--redteam-corpus=corpus", f"--redteam-target={target}", "-k", "base64")
    for path in ({}, {"PYTHONPATH": "."}):
        call(scripts / "redteam", *replay, cwd=project, **path)
        call(python, "-m", "redteam", *replay, cwd=project, **path)
        call(python, "-m", "pytest", *plugin, cwd=project, **path)
    gate = ("redactor", "--redactor=py:bot:redact", "--output=gate.json")
    call(scripts / "redteam", *gate, cwd=project, expect=(0, 1))
    output = call(python, "-c", "from redteam import run", cwd=project, expect=(0, 1))
    clear = "needs redteam's own package `encoders`" in output
    check(not output if layout == "folders" else clear, f"import beside {layout}: {output}")


def megabytes(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sum(path.stat().st_size for path in files) / 1e6


def help_seconds(scripts, folder):
    """The medians of the wall and CPU times."""

    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(9):
        before = clocks()
        call(scripts / "redteam", "--help", cwd=folder)
        times.append([end - start for start, end in zip(before, clocks(), strict=True)])
    return [median(each) for each in zip(*times, strict=True)]


def try_install(python, source, folder, thorough):
    before, scripts = len(failures), folder / "venv" / "bin"
    folder.mkdir()
    call(python, "-m", "venv", "venv", cwd=folder)
    call(scripts / "pip", "install", source, cwd=folder)
    size = megabytes(folder / "venv")
    check(size < MAX_MEGABYTES, f"the environment takes {size:.0f} MB")
    listed = call(scripts / "pip", "list", "--format=freeze", cwd=folder).split()
    check(not any(each.startswith("torch") for each in listed), "torch was installed")
    wall, cpu = help_seconds(scripts, folder)
    check(cpu < MAX_HELP_SECONDS, f"--help takes {cpu:.2f} s of CPU")
    main_job(scripts, folder)
    if thorough:
        call(scripts / "pip", "install", "pytest", "mypy", cwd=folder)
        (folder / "script.py").write_text(SCRIPT)
        call(scripts / "mypy", "--strict", "script.py", cwd=folder)
        for layout in ("modules", "packages", "folders"):
            shadowed(scripts, folder, layout)
    return f"{size:.0f} MB", f"{wall:.2f} s", f"{cpu:.2f} s", len(failures) - before


def main(pythons):
    with TemporaryDirectory() as name:
        folder = Path(name)
        call("git", "clone", ROOT, "source", cwd=folder)
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "./source", cwd=folder)
        (wheel,) = folder.glob("*.whl")
        sources = {"wheel": wheel, "git URL": f"git+{(folder / 'source').as_uri()}"}
        row("Python", "from", "environment", "`--help`, wall", "`--help`, CPU", "failed checks")
        row(*["---"] * 6)
        for python in pythons:
            version = call(python, "--version", cwd=folder).split()[-1]
            for kind, source in sources.items():
                thorough = (python, kind) == (pythons[-1], "wheel")
                row(version, kind, *try_install(python, source, folder / "user", thorough))
                shutil.rmtree(folder / "user")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main(sys.argv[1:] or ["python3.11", "python3.12", "python3.13"])
