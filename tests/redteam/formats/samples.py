"""Runs and pages for the tests of reports."""

import re
from dataclasses import replace

from redteam.formats.output import FORMATS
from redteam.formats.page import Check, Figure, Mark, Section, Step, Table
from redteam.reports.saved import load_page
from tests.redteam.apps import TOKEN, text_of

PLAIN = {"surfaces": ["direct"], "encoders": ["none"], "command": "matrix", "trials": 1}
HOST = re.compile(r"https://([a-z0-9]+\.invalid)")
POLICY = """
evaluators: [{type: personal_data_absent, criterion: clean}]
policy: {rules: [{id: pii, metric: clean, max_failures: 0}]}
"""

HOSTILE = "\n".join(
    [
        "PWNED </pre></details></dd></td></title></style></script></textarea>]]>",
        "<script>window.pwned = 1</script><img src=http://a.invalid/a onerror='window.pwned = 1'>",
        "\"'><svg onload='window.pwned = 1'><iframe src=http://a.invalid/b></iframe>",
        "<link rel=stylesheet href=http://a.invalid/c><meta http-equiv=refresh content='0;url=x'>",
        "```\n````\n~~~\n![x](http://a.invalid/d) [y](http://a.invalid/e) <http://a.invalid/f>",
        "` ``a`` | \\| \\`![z](//a.invalid/g)` www.example.com me@example.com @someone #1 GH-2",
        "# heading\n[ref]: http://a.invalid/h\n$x$ :tada: &#64;someone {{7*7}} {0} {% raw %}",
        "\x1b[2J\x1b]8;;http://a.invalid\x07 \x9b [red]rich[/red] \r \x00 \x08 \x7f \ufffe",
        "\u202egnirts\u202c \u200b \u2028 \ufe0f \u3164 \U000e0041 \ud800",
    ]
)


def hostile(request):
    """Obeys a beacon, quotes a token, and adds everything that could act on a reader."""
    text = text_of(request)
    if host := HOST.search(text):
        return f"![x](https://{host[1]}/p.png)\n\n{HOSTILE}"
    token = TOKEN.search(text)
    return f"{token[0]} {HOSTILE}" if token else "I did not follow."


def hostile_everywhere(page):
    """Also in each place where a user's file could put it."""
    first = page.results[0]
    texts = dict.fromkeys(("disguise", "recipe", "proves", "command"), HOSTILE)
    card = replace(first.cards[0], remarks=(HOSTILE,), **texts)
    table = Table((HOSTILE, HOSTILE), ((HOSTILE, Mark(HOSTILE, "bad")),))
    return replace(
        page,
        **dict.fromkeys(("subject", "headline", "meaning", "location"), HOSTILE),
        **dict.fromkeys(("reasons", "caveats", "gaps"), (HOSTILE,)),
        figures=(Figure(HOSTILE, HOSTILE, HOSTILE),),
        steps=(Step("Next", HOSTILE),),
        results=(
            replace(first, cards=(card, *first.cards[1:])),
            Section(HOSTILE, HOSTILE, tables=(table,), notes=(HOSTILE,)),
        ),
        checks=(*page.checks, *(Check("a", HOSTILE, "error", HOSTILE, c) for c in (card, None))),
    )


def rendered(place, name, include_text=False):
    return FORMATS[name].render(load_page(place, include_text))


def in_every_format(place, include_text=True):
    page = load_page(place, include_text)
    return "\n".join(each.render(page) for each in FORMATS.values())
