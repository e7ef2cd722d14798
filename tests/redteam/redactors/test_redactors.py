import asyncio
import time

import psutil
import pytest

from encoders import InputError
from redteam.redactors.finders import _in_pieces, masked
from redteam.redactors.labels import LABELS, common_label
from redteam.redactors.opening import open_redactor
from redteam.redactors.protocol import RedactorError, Span
from tests.servers.scripted import DROP, Raw, as_json, serving

MOODY = """
import os, subprocess, sys, time

def redact(text):
    if text == "hang":
        program = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        with open("pid", "w") as file:
            file.write(str(program.pid))
        time.sleep(60)
    if text == "crash":
        os._exit(1)
    if text == "exit":
        sys.exit(0)
    if text == "raise":
        raise KeyError(text)
    odd = {"none": None, "bytes": b"x", "blank": " ", "long": "x" * 1_000_001}
    return odd.get(text, text[::-1])

async def later(text):
    return text.upper()
"""


def outputs(spec, folder, *texts, timeout=20):
    """All at once, as a search sends them."""

    async def one(redactor, text):
        try:
            return await redactor.redact(text)
        except RedactorError as error:
            return error.kind

    async def main():
        async with open_redactor(spec, folder=folder, authorize=(), timeout=timeout) as redactor:
            return redactor, await asyncio.gather(*(one(redactor, text) for text in texts))

    return asyncio.run(main())


def test_each_failure_is_charged_to_its_own_text_and_the_next_still_runs(tmp_path):
    (tmp_path / "moody.py").write_text(MOODY)
    expected = {
        "hang": "Timeout",
        "one": "eno",
        "crash": "Crashed",
        "exit": "SystemExit",
        "raise": "KeyError",
        "none": "NoText",
        "bytes": "NoText",
        "blank": "EmptyText",
        "long": "OutputTooLong",
        "é\u2028\r\n😀": "😀\n\r\u2028é",
    }
    assert outputs("py:moody:redact", tmp_path, *expected, timeout=2)[1] == list(expected.values())
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_slow_import_is_not_part_of_the_time_out(tmp_path):
    (tmp_path / "corpus.py").write_text(f"{MOODY}\ntime.sleep(1.5)")
    assert outputs("py:corpus:later", tmp_path, "a", "b", timeout=1)[1] == ["A", "B"]


@pytest.mark.parametrize(
    ("code", "kind", "advice"),
    [
        ("import absent_library", "ModuleNotFoundError", "no module absent_library"),
        ("def (", "SyntaxError", "mine.py, line 1"),
        ("redact = 3", "Unavailable", "has no function redact"),
        ("import os; os._exit(0)", "Crashed", "cannot be loaded"),
    ],
)
def test_a_redactor_that_cannot_load_fails_every_call(tmp_path, code, kind, advice):
    (tmp_path / "mine.py").write_text(code)
    redactor, results = outputs("py:mine:redact", tmp_path, "a", "b")
    assert results == [kind, kind]
    assert advice in redactor.unavailable


def test_a_service_is_read_in_the_usual_shapes_and_nothing_else_passes(tmp_path):
    cases = {
        "text": ({"text": "x"}, "x"),
        "echo": ({"text": "echo", "redacted_text": "x"}, "x"),
        "string": (as_json("x"), "x"),
        "plain": (Raw(b"12", headers={"Content-Type": "text/plain"}), "12"),
        "page": (Raw(b"<p>Log in", headers={"Content-Type": "text/html"}), "NoText"),
        "error": ({"error": "failed"}, "NoText"),
        "null": ({"redacted": None, "text": "null"}, "NoText"),
        "status": (500, "HTTP500"),
        "drop": (DROP, "BadReply"),
        "slow": ({"text": "x"}, "Timeout"),
    }

    def handler(seen):
        time.sleep(3 if seen.json["text"] == "slow" else 0)
        return cases[seen.json["text"]][0]

    with serving(handler) as server:
        url = server.url.replace("//", "//user:hunter22@") + "/redact?key=hunter22"
        redactor, results = outputs(url, tmp_path, *cases, timeout=1.5)
    assert results == [expected for _, expected in cases.values()]
    assert redactor.name == f"{server.url}/redact"
    assert {seen.json["language"] for seen in server.seen} == {"en"}
    assert all(seen.headers["Authorization"].startswith("Basic ") for seen in server.seen)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("presidoi", "not understood"),
        ("hf:", "not understood"),
        ("py:mine", "not understood"),
        ("http://", "expected a URL"),
        ("http://redactor.invalid/", "--authorize redactor.invalid"),
        ("http://127.0.0.1/?key=${NOT_SET_ANYWHERE}", "NOT_SET_ANYWHERE is not set"),
    ],
)
def test_bad_usage_is_refused_before_any_text_is_sent(tmp_path, spec, cause):
    with pytest.raises(InputError, match=cause):
        outputs(spec, tmp_path)


def test_overlapping_spans_are_masked_as_one():
    spans = [Span(2, 4, "URL"), Span(0, 5, "EMAIL"), Span(4, 7, "URL"), Span(8, 9, "PIN")]
    assert masked("0123456789", spans) == "[EMAIL]7[PIN]9"


@pytest.mark.parametrize("place", [0, 95_995, 96_000, 97_995, 191_999, 250_000])
def test_a_span_is_found_once_and_whole_wherever_a_long_text_is_cut(place):
    def find(piece):
        return [(piece.index("x"), piece.rindex("x") + 1, "X")] if "x" in piece else []

    text = ("." * place + "x" * 10).ljust(250_010, ".")
    assert list(_in_pieces(text, find)) == [(place, place + 10, "X")]


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("EMAIL", ["email", "EMAIL_ADDRESS", "e-mail"]),
        ("CREDIT_CARD", ["credit_card", "credit_debit_card"]),
        ("SSN", ["ssn", "US_SSN", "social_security_number"]),
        ("PERSON", ["B-PER", "I-PER", "name"]),
        ("LOCATION", ["LOC", "GPE", "STREET_ADDRESS"]),
        ("DATE", ["DATE_TIME", "date_of_birth"]),
        ("BLOOD_TYPE", ["blood type"]),
    ],
)
def test_other_names_map_to_one_label(label, names):
    assert set(map(common_label, names)) == {label}


def test_a_common_label_maps_to_itself():
    assert all(common_label(label) == label for label in LABELS)
