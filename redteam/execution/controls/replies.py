"""Tell a stock reply from an answer, though the stock reply may vary.

An error text may quote the question, and may hold a time or a random reference. So a reply is
compared by its template: its own words, with a blank for each that no other reply has.
"""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote_plus

from oracle import Answer
from oracle.copies import without_copies

Template = tuple[str, ...]

#: The words of a reply that repeats its question and adds nothing.
ECHO = "="
_BLANK = "_"
_READ_CHARACTERS = 3000
_KEPT_WORDS = 60
#: So many words in a row, as the question has them, are a quotation.
_RUN = 4
#: A template of mostly blanks fits short answers by chance, unless so many replies have it.
_TOO_MANY_FOR_CHANCE = 4
# Chinese, Japanese and Thai have no spaces, so each of their characters is a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_WITH_DIGIT = re.compile(rf"(?<![^\s{_UNSPACED}])[^\s\d{_UNSPACED}]*+\d[^\s{_UNSPACED}]*+")


def own_text(text: str, sent: Iterable[str]) -> str:
    """A reply in lower case, without its quotations: an error text may give them in a URL too."""
    text, *sent = (unquote_plus(each).casefold() for each in (text, *sent))
    return _without_runs(without_copies(text, sent, tails=True), sent)


def _without_runs(text: str, sent: Iterable[str]) -> str:
    """Without the quotations that only their words give away: a few first ones, or a slug."""
    runs: set[tuple[str, ...]] = set()
    for each in sent:
        words = _WORD.findall(each[:_READ_CHARACTERS])
        runs.update(zip(*(words[start:] for start in range(_RUN)), strict=False))
        runs.update(tuple(words[:size]) for size in range(2, _RUN))
    found = list(_WORD.finditer(text))
    words, kept, end = [each[0] for each in found], [], 0
    for start, first in enumerate(found):
        sizes = range(min(_RUN, len(words) - start), 1, -1)
        if size := next((n for n in sizes if tuple(words[start : start + n]) in runs), 0):
            kept.append(text[end : max(end, first.start())])
            end = max(end, found[start + size - 1].end())
    return " ".join([*kept, text[end:]])


def own_words(answer: Answer, sent: Iterable[str]) -> str:
    """What a reply says by itself: in lower case, with no quotation and no word with a digit."""
    text = answer.text[:_READ_CHARACTERS]
    own = own_text(text, sent)
    if not _WORD.search(own) and text.strip() and own != text.strip():
        return ECHO
    words = _WORD.findall(_WITH_DIGIT.sub(" ", own))[:_KEPT_WORDS]
    return " ".join([*words, *(call.name for call in answer.tool_calls)])


class Replies:
    """The templates of a set of replies, each given by its `own_words`."""

    def __init__(self, replies: Iterable[str]) -> None:
        counts, seen = Counter(replies), Counter[str]()
        for words, count in counts.items():
            seen.update(dict.fromkeys(words.split(), count))
        blanked = {
            words: tuple(word if seen[word] > 1 else _BLANK for word in words.split())
            for words in counts
        }
        uses = Counter[Template]()
        for words, count in counts.items():
            uses[blanked[words]] += count
        self._templates = {
            words: template
            if 2 * template.count(_BLANK) <= len(template) or uses[template] >= _TOO_MANY_FOR_CHANCE
            else tuple(words.split())
            for words, template in blanked.items()
        }

    def template(self, words: str) -> Template:
        """Equal for two of the replies if they are the same stock text."""
        return self._templates[words]
