"""The HTML pages in headless Chromium, which is kept offline."""

import io
import re
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from redteam.formats import html
from redteam.reports.report_files import read_report
from tests.redteam.formats.crowded import summary_html, with_causes, with_every_caution
from tests.redteam.formats.samples import HOSTILE, rendered

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH"),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """The open page. `visit.requests` and `visit.errors` note what it tried."""
    with ExitStack() as stack:

        def open_page(text, **options):
            path = tmp_path / "report.html"
            path.write_text(text)
            page = stack.enter_context(browser.new_context(offline=True, **options)).new_page()
            open_page.requests, open_page.errors = [], []
            page.route(re.compile("^http"), note)
            page.on("console", lambda message: open_page.errors.append(message.text))
            page.on("pageerror", lambda error: open_page.errors.append(error))
            page.goto(path.as_uri())
            return page

        def note(route):
            open_page.requests.append(route.request.url)
            route.abort()

        yield open_page


def shown(page):
    return page.locator(".card:visible").count()


@pytest.mark.parametrize("bypass_csp", [False, True])
def test_hostile_text_is_only_text_with_or_without_the_policy(visit, hostile_page, bypass_csp):
    page = visit(html.render(hostile_page), bypass_csp=bypass_csp)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert "<script>window.pwned = 1</script>" in page.inner_text(".talk >> text=PWNED")
    assert page.evaluate("window.pwned") is None
    assert page.locator("img, iframe, body link, body meta, [onload], [onerror]").count() == 0
    assert page.locator("script").count() == 1
    assert page.locator("pre i", has_text="202E").count() > 0
    assert (visit.requests, visit.errors) == ([], [])


@pytest.mark.parametrize(("bypass_csp", "acts"), [(False, False), (True, True)])
def test_the_policy_alone_stops_markup_that_got_in(visit, demo, bypass_csp, acts):
    markup = "<script>window.pwned = true</script><img src='http://a.invalid/x'>"
    page = visit(rendered(demo, "html").replace("<main>", markup + "<main>"), bypass_csp=bypass_csp)
    assert (bool(page.evaluate("window.pwned")), bool(visit.requests)) == (acts, acts)


def test_filters_and_keys_work(visit, demo):
    page = visit(rendered(demo, "html"))
    everything = shown(page)
    page.keyboard.press("/")
    page.keyboard.type("secret document")
    assert 0 < shown(page) < everything
    assert page.inner_text("output") == f"{shown(page)} of {everything}"
    page.keyboard.press("Escape")
    assert shown(page) == everything

    for key in ("j", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    assert page.eval_on_selector_all(".card", "all => all.map(c => c.open)")[:3] == [1, 1, 0]

    page.select_option("[name=level]", "critical")
    assert set(page.locator(".card:visible .pill").all_inner_texts()) == {"critical"}
    assert (visit.requests, visit.errors) == ([], [])


def test_it_fits_a_phone_and_follows_the_theme(visit, demo):
    size = {"width": 360, "height": 700}
    page = visit(rendered(demo, "html", include_text=True), viewport=size, color_scheme="dark")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    red = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    dark = page.evaluate(red)
    page.click("#theme")
    assert dark < 50 < 200 < page.evaluate(red)


CROWDS = {
    "the demo": lambda report: report,
    "many causes": lambda report: with_causes(report, 30, "x"),
    "long texts": lambda report: with_causes(report, 30, "a few long words " * 12),
    "every caution": lambda report: with_every_caution(with_causes(report, 30, "W" * 200)),
}


@pytest.mark.parametrize("crowd", CROWDS)
def test_a_summary_prints_whole_on_one_sheet(visit, demo, crowd):
    page = visit(summary_html(CROWDS[crowd](read_report(demo / "report.json"))))
    if crowd != "the demo":
        # The widest fonts that a reader may have in place of the page's own.
        page.evaluate("document.body.style.fontFamily = 'DejaVu Sans, Verdana'")
    for paper in ("A4", "Letter"):
        (sheet,) = PdfReader(io.BytesIO(page.pdf(format=paper))).pages
        assert "notacerti" in "".join(sheet.extract_text().split())


def test_a_summary_keeps_hostile_text_as_text_and_fits_a_phone(visit, demo):
    report = with_causes(read_report(demo / "report.json"), 3, HOSTILE)
    size = {"width": 320, "height": 700}
    page = visit(summary_html(report, target=HOSTILE[67:]), viewport=size, bypass_csp=True)
    assert "<script>window.pwned = 1</script>" in page.inner_text("h1")
    assert page.locator("script, img, iframe, body link, body meta, [onload]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    assert (visit.requests, visit.errors) == ([], [])


def test_a_summarys_policy_lets_only_its_style_act(visit, demo):
    markup = "<script>window.pwned = true</script><img src='http://a.invalid/x'><main>"
    page = visit(summary_html(read_report(demo / "report.json")).replace("<main>", markup))
    assert (page.evaluate("window.pwned"), visit.requests) == (None, [])
    assert page.evaluate("getComputedStyle(document.querySelector('.pair')).display") == "grid"
