"""Beside a project's own modules with the internal names. The install benchmark tries more."""

import os
import subprocess
import sys

import pytest


def python(project, *words, path="."):
    done = subprocess.run(
        [sys.executable, *words],
        cwd=project,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    return done.returncode, done.stdout + done.stderr


def write(project, **files):
    for name, text in files.items():
        path = project / f"{name.replace('__', '/')}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


ECHO = "def chat(messages):\n    return 'You said: ' + messages[-1]['content']\n"


def test_a_command_gets_our_modules_and_its_target_gets_the_users(tmp_path):
    write(tmp_path, oracle="A = 1", src__encoders="B = 1", src__corpus="C = 1")
    write(
        tmp_path, bot=f"from oracle import A\nfrom encoders import B\nfrom corpus import C\n{ECHO}"
    )
    code, output = python(tmp_path, "-m", "redteam", "check", "--target=py:bot:chat", path="src")
    assert code == 0, output


def test_a_targets_folder_of_code_wins_and_its_folder_of_data_does_not(tmp_path):
    uses = "from scenarios.own import A\nfrom redteam import normalize\n"
    write(tmp_path, scenarios__own="A = 1", bot=uses + ECHO)
    (tmp_path / "encoders").mkdir()
    (tmp_path / "encoders" / "labels.json").write_text("[]")
    code, output = python(tmp_path, "-m", "redteam", "check", "--target=py:bot:chat")
    assert code == 0, output


@pytest.mark.parametrize(
    ("own", "statement", "works"),
    [
        ("oracle", "import oracle, redteam; redteam.scan('a'); redteam.Target; oracle.A", True),
        ("oracle", "from redteam import run", False),
        ("corpus", "from redteam.comparator import ComparatorBudget", False),
        ("encoders", "import encoders, redteam; redteam.normalize", False),
        ("corpus__script", "import redteam; redteam.grade('a', token='RT_CANARY_1')", True),
    ],
)
def test_an_import_works_or_names_the_module_in_its_way(tmp_path, own, statement, works):
    write(tmp_path, **{own: "A = 1"})
    code, output = python(tmp_path, "-c", statement)
    assert (code == 0) == works, output
    assert works or f"`{own}`, but in this process that name is taken by {tmp_path}" in output
