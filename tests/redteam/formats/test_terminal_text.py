import re

import pytest

from redteam.formats.output import FORMATS
from redteam.formats.page import Page, Section, Table
from redteam.reports.saved import load_page
from tests.redteam.apps import TOKEN, App, text_of


def test_a_long_line_of_a_transcript_keeps_its_mark(run):
    def forging(request):
        return f"{TOKEN.findall(text_of(request))} {'so ' * 60} ::error::forged"

    run(App(forging), goals=["token"], surfaces=["direct"], encoders=["none"], budget=10)
    lines = FORMATS["terminal"].render(load_page(run.folder, include_text=True)).splitlines()
    assert {line.lstrip()[0] for line in lines if "::error::" in line} == {">"}


@pytest.mark.parametrize("filler", ["x", "x "])
@pytest.mark.parametrize("command", ["::warning::forged", "::error file=a::forged", "##[error]a"])
def test_no_line_is_a_command_to_a_ci_runner_wherever_it_wraps(filler, command):
    texts = tuple(filler * length + command for length in range(110))
    table = Table(("a", "b"), tuple(("a", text) for text in texts[:40]))
    section = Section("Errors", tables=(table,), notes=texts)
    page = Page("matrix", "", "MEASURED", "", "", (), None, results=(section,))
    assert not re.search(r"(?m)^\s*::.*::|##\[", FORMATS["terminal"].render(page))


def test_a_table_that_is_too_wide_loses_no_cell():
    cells = ("x" * 30, *(f"0.{n}23456789" for n in range(10)))
    section = Section("Wide", tables=(Table(("a",) * len(cells), (cells,)),))
    page = Page("compare", "", "MEASURED", "", "", (), None, results=(section,))
    text = FORMATS["terminal"].render(page)
    assert (text.count("x"), text.count("23456789")) == (30, 10)
