import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.text_files import CHUNK, open_text, read_stream, write_text
from encoders import InputError

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def read(data):
    return read_stream(io.BytesIO(data), "file", len(data))


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_any_text_reads_back_from_utf_8_or_after_a_byte_order_mark(text):
    assert read(text.encode()) == text
    assert {read(f"\ufeff{text}".encode(encoding)) for encoding in UNICODE} == {text}


@pytest.mark.parametrize("encoding", UNICODE)
def test_a_byte_order_mark_alone_is_an_empty_file(encoding, caplog):
    assert read("\ufeff".encode(encoding)) == ""
    assert not caplog.records


@pytest.mark.parametrize(("text", "encoding"), [("😀\u200b", "utf-8"), ("“Zoë” €", "cp1252")])
@pytest.mark.parametrize("before", range(2 * CHUNK - 4, 2 * CHUNK + 1))
def test_the_first_non_ascii_character_may_come_late(tmp_path, text, encoding, before):
    (tmp_path / "late").write_bytes(b"a" * before + text.encode(encoding))
    with open_text(tmp_path / "late") as file:
        assert file.read()[before:] == text


@pytest.mark.parametrize(
    "data",
    [
        "Zoë\n".encode() + b"\xe9",
        b"\xef\xbb\xbfa\n\xe9",
        b"<?xml encoding='koi8-r'?>\n\x81",
        "a\n、これは日本語の文です。".encode("shift-jis"),
    ],
)
def test_damaged_or_foreign_text_is_refused_and_never_guessed_at(data, caplog):
    with pytest.raises(InputError, match="file: line 2: not valid text"):
        read(data)
    assert not caplog.records


KILLED_WHILE_WRITING = """
import os, pathlib, signal, sys
from corpus.text_files import write_text

os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
write_text(pathlib.Path(sys.argv[1]), "new")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no unnamed files")
@pytest.mark.parametrize("before", [{}, {"fixture.yaml": "old"}])
def test_a_writer_that_is_killed_leaves_the_folder_as_it_was(tmp_path, before):
    for name, text in before.items():
        write_text(tmp_path / name, text)
    done = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, tmp_path / "fixture.yaml"])
    assert done.returncode == -9
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("unnamed_files", [True, False])
def test_a_file_is_replaced_whole_and_no_draft_stays(tmp_path, monkeypatch, unnamed_files):
    if not unnamed_files:
        monkeypatch.delattr("os.O_TMPFILE", raising=False)
    for text in ("old", "new"):
        write_text(tmp_path / "file", text)
        assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": text}
