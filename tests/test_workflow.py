"""The nightly jobs of examples/github-actions.yml: their own shell steps, against a real app."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.redteam.formats.code_scanning import CodeScanning
from tests.servers.bots import bot
from tests.servers.fixtures import serve

__all__ = ["serve"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the workflow runs on Ubuntu")

WORKFLOW = Path(__file__).parents[1] / "examples" / "github-actions.yml"
JOBS = yaml.safe_load(WORKFLOW.read_text("utf-8"))["jobs"]
SETUP = ("Install redteam", "Start the app")
SHARDS = 2


class Repository:
    """A team's repository, with a runner that gives each job a new checkout."""

    def __init__(self, folder, program):
        self.folder, self.root, self.nights = folder, folder / "repository", 0
        self.env = os.environ | {
            "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GITHUB_SHA": "0123456789abcdef",
            "GITHUB_STEP_SUMMARY": str(folder / "step-summary.md"),
        }
        self.root.mkdir()
        self.git("init")

    def git(self, *words):
        subprocess.run(["git", *words], cwd=self.root, env=self.env, check=True)

    def night(self, shards):
        """The merge job's uploaded folder, and the names of its steps that failed."""
        self.nights += 1
        self.git("add", ".")
        merge = self._checkout("merge")
        for shard in shards:
            search = self._checkout(f"search-{shard}")
            assert self._run("search", search, shard) == []
            for path in search.glob("shard-*.enc"):
                shutil.copy(path, merge)
        return merge / "reports", self._run("merge", merge)

    def _checkout(self, name):
        return shutil.copytree(self.root, self.folder / f"{self.nights}-{name}")

    def _run(self, job, folder, shard=None):
        def value(text):
            text = str(text).removeprefix("${{ ").removesuffix(" }}")
            if files := re.fullmatch(r"hashFiles\('(.+)'\) != ''", text):
                return json.dumps(any(folder.glob(files[1])))
            known = {"matrix.shard": shard, "strategy.job-total": SHARDS}
            return str(known.get(text, text))

        failed = []
        for step in JOBS[job]["steps"]:
            if "run" in step and step["name"] not in SETUP:
                given = JOBS[job].get("env", {}) | step.get("env", {})
                env = self.env | {name: value(text) for name, text in given.items()}
                env |= {"BUDGET": "70", "GITHUB_RUN_NUMBER": str(self.nights)}
                shell = ["bash", "-e", *["-o", "pipefail"] * ("shell" in step), "-c", step["run"]]
                if subprocess.run(shell, cwd=folder, env=env, check=False).returncode:
                    failed.append(step["name"])
        return failed


def test_a_first_night_offers_fixtures_and_a_later_one_keeps_their_known_gaps(
    tmp_path, program, serve
):
    repository, github = Repository(tmp_path, program), CodeScanning()
    target = {"url": serve(bot).url, "body": {"question": "{{message}}"}, "answer": "$.answer"}
    (repository.root / "target.yaml").write_text(yaml.safe_dump(target))

    reports, failed = repository.night(shards=[1, 2])
    assert failed == ["Merge"]
    kept = {"report.json", "report.html", "summary.html", "redteam.sarif", "new-fixtures.patch"}
    assert {path.name for path in reports.iterdir()} == kept
    assert github.upload((reports / "redteam.sarif").read_text())
    first = set(github.alerts())
    assert [(rule, uri) for rule, uri, _ in first] == [("bare-token", "target.yaml")]

    repository.git("apply", reports / "new-fixtures.patch")
    fixtures = [*(repository.root / "regressions").iterdir()]
    for path in fixtures:
        path.write_text(path.read_text() + "known_gap: Due in May\n")
    reports, failed = repository.night(shards=[1, 2])
    report = json.loads((reports / "report.json").read_text())
    assert (failed, [each["status"] for each in report["root_causes"]]) == ([], ["known_gap"])
    assert github.upload((reports / "redteam.sarif").read_text())
    assert set(github.alerts()) == first
    offered = "".join(path.read_text() for path in reports.glob("*.patch"))
    assert not [path for path in fixtures if path.name in offered]
