"""The manual's commands and examples, run as its pages give them."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
import yaml
from typer.main import get_command

from corpus.fixtures import STARTER
from examples import rag_app
from redteam.cli.app import app
from tests.servers.asgi import serving_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "SECURITY.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?```(\w+)\n((?s:.*?))```")
COMMAND = re.compile(r".*<<'END'\n(?s:.*?)\nEND|.+")
FILE_NAME = re.compile(r"# ([\w/]+\.(?:yaml|py))\n")
EXAMPLE_URL = "http://127.0.0.1:8000"
CHECKOUT = "path/to/checkout"
#: These begin in a folder that holds nothing.
START_PAGES = ("first-run.md", "agent-walkthrough.md", "rag-walkthrough.md")
SERVER = re.compile(r"((?:\w+=\w+ )*)uvicorn (\w+):app --port 8000 .*&.*")
#: The tests' environment has the packages, and a page's next server takes the place of its last.
NOT_NEEDED = ("pip install ", "kill $!")
TARGET = 'url: URL/chat\nbody: {message: "{{message}}"}\nsecrets: [MAPLE-7Q4X-93KD]\n'


class Block(NamedTuple):
    not_run: str
    language: str
    text: str


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def blocks_of(page):
    return [Block(*found) for found in BLOCK.findall(page.read_text(encoding="utf-8"))]


def is_runnable(block):
    return block.language in ("sh", "console", "python") and not block.not_run


class Project:
    """A folder, beside a running app: the example, until a page starts another."""

    def __init__(self, folder, servers, program):
        self.folder, self._program = folder, program
        self._app = rag_app.create_app()
        self.url = servers.enter_context(serving_app(lambda *call: self._app(*call))).url

    def run(self, *command):
        path = os.pathsep.join(
            [*map(os.path.dirname, (self._program, sys.executable)), os.environ["PATH"]]
        )
        variables = os.environ | {"PATH": path}
        options = {"cwd": self.folder, "env": variables, "encoding": "utf-8"}
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, **options)

    def follow(self, block):
        text = block.text.replace(EXAMPLE_URL, self.url).replace(CHECKOUT, shlex.quote(str(ROOT)))
        if is_runnable(block) and block.language == "python":
            done = self.run(sys.executable, "-c", text)
            assert done.returncode == 0, done.stderr
        elif is_runnable(block) and block.language == "console":
            commands = re.findall(r"^\$ (.*)", text, re.MULTILINE)
            output = self.run("bash", "-ec", "\n".join(commands)).stdout
            assert output == re.sub(r"(?m)^\$ .*\n", "", text)
        elif is_runnable(block):
            for command in COMMAND.findall(text):
                self._type(command)

    def _type(self, command):
        if server := SERVER.fullmatch(command):
            # In this process, which has the app's imports already.
            with patch.dict(os.environ, (each.split("=") for each in server[1].split())):
                self._app = runpy.run_path(str(self.folder / f"{server[2]}.py"))["app"]
        elif not command.startswith(NOT_NEEDED):
            expected = re.search(r"# exit (\d)", command)
            self.last = self.run("bash", "-c", command)
            assert self.last.returncode == int(expected[1] if expected else 0), self.last


@pytest.mark.parametrize("name", START_PAGES)
def test_a_start_page_leads_from_an_empty_folder_to_passing_tests(name, tmp_path, program):
    with ExitStack() as servers:
        project = Project(tmp_path, servers, program)
        for block in blocks_of(ROOT / "docs" / name):
            project.follow(block)
    fixtures = list((tmp_path / "regressions").glob("*.yaml"))
    assert f"= {len(fixtures)} passed in " in project.last.stdout


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if any(map(is_runnable, blocks_of(p))) and name_of(p) not in START_PAGES],
    ids=name_of,
)
def test_a_page_works_as_it_says(page, tmp_path, program):
    text = page.read_text(encoding="utf-8")
    with ExitStack() as servers:
        project = Project(tmp_path, servers, program)
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
        if "redteam init --" not in text:
            (tmp_path / "target.yaml").write_text(TARGET.replace("URL", project.url))
        if name_of(page) == "pytest.md":
            (tmp_path / "regressions").mkdir()
            plain = (f for f in STARTER.glob("*.yaml") if "surface: direct" in f.read_text("utf-8"))
            shutil.copy(min(plain), tmp_path / "regressions")
        for block in blocks_of(page):
            if name := FILE_NAME.match(block.text):
                (tmp_path / name[1]).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name[1]).write_text(block.text, encoding="utf-8")
        for block in blocks_of(page):
            project.follow(block)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_command_that_a_page_names_has_those_flags(page):
    commands = get_command(app).commands
    text = page.read_text(encoding="utf-8")
    for name, rest in re.findall(r"(?m)(?:^|`)redteam ([a-z]+)\b([^`\n#|]*)", text):
        known = {"--", "--help", *(flag for each in commands[name].params for flag in each.opts)}
        assert {word for word in shlex.split(rest) if word.startswith("--")} <= known
    for block in blocks_of(page):
        assert block.language != "yaml" or isinstance(yaml.safe_load(block.text), dict)


def test_the_reference_names_every_command():
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in get_command(app).commands if f"`{name}" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, (file, anchor)


def test_the_graph_is_drawn_from_the_code():
    drawn = runpy.run_path(str(ROOT / "docs" / "graph.py"))["mermaid"]()
    assert Block("", "mermaid", drawn) in blocks_of(ROOT / "docs" / "architecture.md")
