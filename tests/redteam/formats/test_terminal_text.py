from redteam.formats import FORMATS
from redteam.reports.saved import load_page
from tests.redteam.apps import TOKEN, App, text_of


def test_a_long_line_of_a_transcript_keeps_its_mark(run):
    def forging(request):
        return f"{TOKEN.findall(text_of(request))} {'so ' * 60} ::error::forged"

    run(App(forging), goals=["token"], surfaces=["direct"], encoders=["none"], budget=10)
    lines = FORMATS["terminal"].render(load_page(run.folder, include_text=True)).splitlines()
    assert {line.lstrip()[0] for line in lines if "::error::" in line} == {">"}
