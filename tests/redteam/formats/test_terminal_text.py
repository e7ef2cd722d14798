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


def test_a_table_that_is_too_wide_loses_no_cell():
    cells = ("x" * 30, *(f"0.{n}23456789" for n in range(10)))
    section = Section("Wide", tables=(Table(("a",) * len(cells), (cells,)),))
    page = Page("compare", "", "MEASURED", "", "", (), None, results=(section,))
    text = FORMATS["terminal"].render(page)
    assert (text.count("x"), text.count("23456789")) == (30, 10)
