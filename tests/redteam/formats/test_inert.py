"""Text from a target or a user acts in no format."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from redteam.formats import markdown
from redteam.formats.output import FORMATS
from redteam.formats.page import Page, Section, Table
from tests.redteam.formats.samples import rendered

ACTIVE = "\x1b\x07\x9b\r\x00\x08\x7f\ufffe\u202e\u200b\u2028\ufe0f\u3164\U000e0041\ud800"
OUR_TAGS = {
    *("html", "head", "body", "h2", "h3", "p", "strong", "ul", "li", "pre", "code", "br"),
    *("table", "thead", "tbody", "tr", "th", "td", "details", "summary"),
}


def assert_inert_on_github(text):
    tree = LexborHTMLParser(
        cmarkgfm.github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE)
    )
    assert {node.tag for node in tree.css("*")} <= OUR_TAGS
    tree.strip_tags(["code", "pre"], recursive=True)
    # GitHub links and expands these after rendering, wherever they stand outside code.
    assert not re.search(r"[@$]|#\d|GH-\d|:\w+:|://|www\.", tree.text(separator=" "))


@pytest.mark.parametrize("name", FORMATS)
def test_no_control_or_hidden_character_is_written(hostile_page, name):
    text = FORMATS[name].render(hostile_page)
    assert "PWNED" in text
    assert not set(text) & set(ACTIVE)


@pytest.mark.parametrize("name", FORMATS)
def test_answers_appear_only_when_asked_for(hostile_run, name):
    assert "PWNED" not in rendered(hostile_run, name)
    assert "PWNED" in rendered(hostile_run, name, include_text=True)


def test_markdown_links_loads_and_mentions_nothing(hostile_page):
    assert_inert_on_github(markdown.render(hostile_page))


@settings(max_examples=50)
@given(st.lists(st.sampled_from([*"`\\|*_[]()<>!@#:.-~& \n1a", "www.a.b", "http://a.b", "a@b.c"])))
def test_markdown_is_inert_for_any_mix_of_its_signs(pieces):
    text = "".join(pieces)
    section = Section("Title", f"a {text}", tables=(Table(("a", "b"), ((text, text),)),))
    page = Page("audit", text, "FAILED", f"a {text} a", text, (f"a {text}",), None)
    assert_inert_on_github(markdown.render(replace(page, results=(section,))))


def test_markdown_fits_a_comment_however_much_there_is(hostile_page):
    section = replace(hostile_page.results[0], cards=hostile_page.results[0].cards * 500)
    text = markdown.render(replace(hostile_page, results=(section,) * 4))
    assert len(text) <= markdown.MAX_LENGTH
    assert "more in the JSON report" in text


def test_junit_stays_valid_xml(hostile_page):
    root = ElementTree.fromstring(FORMATS["junit"].render(hostile_page))
    assert "\\x1b[2J" in "".join(root.itertext())


def test_the_terminal_reads_no_markup(hostile_page):
    assert "[red]rich[/red]" in FORMATS["terminal"].render(hostile_page)


def test_a_sarif_message_holds_no_link(hostile_page):
    results = json.loads(FORMATS["sarif"].render(hostile_page))["runs"][0]["results"]
    messages = "".join(each["message"]["text"] for each in results)
    assert r"\[y\](http" in messages
    assert "[" not in re.sub(r"\\.", "", messages)
