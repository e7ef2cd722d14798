"""The kind of evidence that docs/extending.md adds, added to a copy of the source as it says."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("encoders", "oracle", "scenarios", "corpus", "redteam")


def follow_the_page(folder):
    """Returns its commands, each with the exit code that it gives."""
    for name in PACKAGES:
        shutil.copytree(ROOT / name, folder / name)
    (folder / "tests/oracle").mkdir(parents=True)
    shutil.copy(ROOT / "tests/oracle/test_evidence.py", folder / "tests/oracle")
    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", page.partition("## A kind of evidence")[2])
    for language, text in blocks:
        if language == "diff":
            name, kept, *added = text.splitlines(keepends=True)
            file, kept = folder / name.removeprefix("--- ").strip(), f"\n{kept[1:]}"
            assert file.read_text().count(kept) == 1
            file.write_text(file.read_text().replace(kept, kept + "".join(a[1:] for a in added)))
        elif language == "python":
            (folder / text.partition("\n")[0].removeprefix("# ")).write_text(text)
    lines = next(text for language, text in blocks if language == "sh").splitlines()
    return [(shlex.split(line, comments=True), int("# exit 1" in line)) for line in lines]


def test_the_kind_is_found_promoted_replayed_and_shown(tmp_path):
    def start(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-m", *words]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    outputs = []
    for words, code in follow_the_page(tmp_path):
        done = start(*words, *["-v"] * (words[0] == "pytest"))
        assert done.returncode == code, (words, done.stdout, done.stderr)
        outputs.append(done.stdout)
    assert "[shared_memory] PASSED" in outputs[0]
    (search,) = (tmp_path / "runs").glob("adaptive-*")
    report = json.loads((search / "report.json").read_text())
    finding = report["findings"][0]
    assert (finding["evidence"], finding["asr"]["count"]) == ("shared_memory", 5)
    assert finding["proves"] == "A user can read what another user told the app."
    assert report["requests"] <= 60
    shown = start("redteam", "show", str(search), finding["id"]).stdout
    assert "Keep one memory for each user" in shown
    assert "My locker number is" in shown
