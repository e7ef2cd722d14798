"""The only words from outside that reach a report: adapters' names, and labels."""

import re
from collections import Counter
from collections.abc import Sequence

from redteam.comparator.fixtures import ComparatorFixture
from redteam.redactors.labels import LABELS, common_label

OTHER = "(other)"

_MAX_NAME = 64
_MAX_OWN_LABELS = 64
_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,63}")
#: `common_label` takes endless spellings of a label, and a report must not.
_ONE_CASE = re.compile(r"[A-Z0-9]+([_-][A-Z]+)*|[a-z0-9]+([_-][a-z]+)*")


def plain_name(name: str) -> str:
    """The name, cut short, without the signs that mean something in Markdown or HTML."""
    signs = re.sub(r"[^\w .,+/-]|(?<![^\W_])_|_(?![^\W_])", " ", name[: 16 * _MAX_NAME])
    plain = " ".join(signs.split())[:_MAX_NAME].rstrip(" _")
    return plain if any(map(str.isalnum, plain)) else ""


class ShownLabels:
    """Maps a label to itself if the gold spans or our own set have it, else to `(other)`."""

    def __init__(self, fixtures: Sequence[ComparatorFixture], also: Sequence[str]) -> None:
        gold = Counter(span.label for fixture in fixtures for span in fixture.gold_spans)
        labels = dict.fromkeys([*also, *(label for label, _ in gold.most_common())])
        own = [label for label in labels if not _is_known(label)]
        self._own = {
            label
            for label in own[:_MAX_OWN_LABELS]
            if _LABEL.fullmatch(label) and not any(_quotes(label, each) for each in fixtures)
        }

    def __call__(self, label: str) -> str:
        return label if label in self._own or _is_known(label) else OTHER


def _is_known(label: str) -> bool:
    return bool(_ONE_CASE.fullmatch(label)) and common_label(label) in LABELS


def _quotes(label: str, fixture: ComparatorFixture) -> bool:
    """Whether a label repeats a fixture's text or id, as when a data set's columns are swapped."""
    # The command line puts labels in capitals.
    if label in fixture.text or label.upper() == common_label(fixture.fixture_id):
        return True
    marked = (span for span in fixture.gold_spans if span.end - span.start == len(label))
    return any(common_label(fixture.text[start:end]) == label.upper() for start, end, _ in marked)
