"""Beside a project's own modules with the internal names. The install benchmark tries more."""

import os
import subprocess
import sys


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
