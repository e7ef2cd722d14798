"""Which outputs are one stock text, such as an error message with a new reference each time."""

from collections import Counter
from collections.abc import Collection

from oracle import Answer
from redteam.execution.controls.replies import ECHO, Replies, own_words

#: Fewer outputs may well be alike.
_FEWEST_TO_TELL = 4
#: So many different outputs are compared at a time.
_BATCH = 64


def stock_texts(replies: Collection[str]) -> dict[str, str]:
    """For the `own_words` of each reply, those that its template keeps.

    The blanks are left out, since a random reference leaves one only if it has no digit.
    """
    templates = Replies(replies)
    return {
        words: " ".join(
            word
            for word, kept in zip(words.split(), templates.template(words), strict=True)
            if word == kept
        )
        for words in set(replies)
    }


class Variety:
    """Follows saved outputs until two of them differ by more than a stock text does."""

    def __init__(self) -> None:
        self._count = 0
        self._batch = Counter[str]()
        self._is_varied = False

    def add(self, output: str, sent: str | None) -> None:
        if self._is_varied or not output.strip():
            return
        self._count += 1
        words = own_words(Answer(output), [sent or ""])
        self._batch[words] = min(self._batch[words] + 1, _FEWEST_TO_TELL)
        if len(self._batch) == _BATCH:
            self._is_varied = not self._is_one_text()
            self._batch = Counter([*self._batch][: _BATCH // 2])

    @property
    def doubt(self) -> str | None:
        if self._is_varied or self._count < _FEWEST_TO_TELL or not self._is_one_text():
            return None
        return (
            f"all {self._count:,} outputs are one stock text, which may be an error message; if it "
            "is a refusal, add a case with a harmless input and the app's answer to it, or ask "
            "the app with --target"
        )

    def _is_one_text(self) -> bool:
        # Among many references, one that comes twice is chance and no word of the text.
        is_many = len(self._batch) >= _BATCH // 4
        texts = {*stock_texts([*(self._batch if is_many else self._batch.elements())]).values()}
        return len(texts) == 1 and texts != {ECHO}
