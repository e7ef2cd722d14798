"""Keep a model's history whole, though the app never saw the calls that were held back."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

from redteam.tap.dialects import Dialect
from redteam.tap.tools import Use
from redteam.tap.watch import Detour, Watch
from redteam.wire.protocols.reading import Fields, word

#: The keys by which a request says that the server keeps the history.
_AFTER, _CONVERSATION = "previous_response_id", "conversation"


class Detours:
    """Edits one request of the app."""

    def __init__(self, dialect: Dialect, body: Fields, watch: Watch) -> None:
        self._dialect, self._body, self._watch = dialect, body, watch
        #: All that was said and answered for this request, and the last of each.
        self._items: list[Fields] = []
        self._said: list[Fields] = []
        self._results: list[Fields] = []

    def retrace(self) -> None:
        """Put back what the app's history lacks, or the model would do it again."""
        dialect, body, watch = self._dialect, self._body, self._watch
        if last := watch.renamed.get(word(body.get(_AFTER))):
            body[_AFTER] = last
        owed = watch.owed.get(word(body.get(_AFTER))) or watch.owed.pop(self._conversation, None)
        if owed:
            dialect.history(body)[:0] = deepcopy(owed)
        for detour in watch.detours:
            history = dialect.history(body)
            ids = ([call.id for call in dialect.calls_in(item)] for item in history)
            if places := [place for place, own in enumerate(ids) if detour.anchor in own]:
                start = end = places[-1]
                while start and dialect.is_models(history[start - 1]):
                    start -= 1
                while end < len(history) and dialect.is_models(history[end]):
                    end += 1
                history[start:end] = deepcopy(detour.items)

    def add(self, reply: Fields, results: Mapping[str, str]) -> None:
        """Note a reply, and what its held calls are answered with."""
        self._said = self._dialect.as_history(reply)
        self._results = self._dialect.results(reply, results)
        self._items += (*self._said, *self._results)

    def go_on(self) -> None:
        """Make the request the one that follows the last reply."""
        history = self._dialect.history(self._body)
        if self._conversation:
            history[:] = deepcopy(self._results)
        else:
            history += deepcopy(self._said + self._results)

    def keep(self, reply: Fields, passed: Sequence[Use]) -> None:
        """Note it all for the app's next request."""
        self._watch.owed[self._conversation or word(reply.get("id"))] = self._results
        self._watch.owed.pop("", None)
        if passed:
            self._watch.detours.append(Detour(passed[0].id, self._items))

    def rename(self, reply: Fields, first: Fields) -> None:
        """A stream has one id from its start to its end."""
        if name := word(first.get("id")):
            self._watch.renamed[name], reply["id"] = word(reply.get("id")), name

    @property
    def _conversation(self) -> str:
        return f"{_CONVERSATION} {named}" if (named := self._body.get(_CONVERSATION)) else ""
