"""The keys of a request that servers disagree on, and what one server has taught about them."""

from collections.abc import Container, Mapping
from typing import Any, NoReturn

from oracle import Answer, split_reasoning
from redteam.core.errors import ResendError, TargetError
from redteam.models.complaints import Complaint
from redteam.models.config import ServerConfig

_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
#: The limits that a reasoning model gets in turn, where the user has set none.
_ROOM = (4096, 16384)
_Body = Mapping[str, Any]


class Sampling:
    """Gives a request its limit, temperature and stream options. Ours give way to what the server
    says, for all later requests. The user's values never do."""

    def __init__(self, config: ServerConfig, written: Container[str]) -> None:
        """`written` are the keys of `config` that the user set."""
        self._params = params = config.params
        self._in_params = [key for key in (_NEW_LIMIT, _OLD_LIMIT) if key in params]
        self._name, self._limits = _OLD_LIMIT, [config.max_tokens]
        is_fixed = self._in_params or _OLD_LIMIT in written
        self._room = [] if is_fixed else [each for each in _ROOM if each > config.max_tokens]
        self._temperature = config.temperature
        self._temperature_is_fixed = "temperature" in written or "temperature" in params
        self._asks_usage = config.stream and "stream_options" not in params
        #: A request has been accepted; `stream_options` is left out to see if it is the fault.
        self._accepted = self._on_trial = False
        #: The line to add, once reasoning has used up a limit that can't be raised.
        self.advice: str | None = None

    def keys(self) -> dict[str, Any]:
        """With the user's `params`. None leaves a key out."""
        return {
            self._name: None if self._in_params else self._limits[-1],
            "temperature": self._temperature,
            "stream_options": {"include_usage": True} if self._asks_usage else None,
        } | self._params

    def refused(self, complaint: Complaint | None, sent: _Body, status: int) -> None:
        """Raise if the form of the request was, or may have been, the cause of its 400."""
        if complaint == _OLD_LIMIT and _OLD_LIMIT in sent:
            if self._in_params:
                _fail(f"`{_OLD_LIMIT}`; under `params`, call it `{_NEW_LIMIT}`", status)
            if self._name == _OLD_LIMIT:
                # Only models that reason ask for the new name.
                self._name = _NEW_LIMIT
                self._widen()
        elif complaint == "temperature" and "temperature" in sent:
            if self._temperature_is_fixed:
                _fail("this `temperature`; take it out of the target file", status)
            self._temperature = None
        elif complaint == "stream_options" and "stream_options" in sent:
            if "stream_options" in self._params:
                _fail("`stream_options`; take it out of `params`", status)
            self._asks_usage = False
        elif complaint == "limit_too_high" and _limit(sent):
            self._narrow(sent, status)
        elif complaint == "limit_reached":
            self._ran_out(sent)
            raise TargetError(f"HTTP {status}: {self.advice}", status=status)
        elif self._accepted:
            return
        elif self._asks_usage and "stream_options" in sent:
            # Some servers refuse a key without naming it.
            self._asks_usage, self._on_trial = False, True
        else:
            if self._on_trial and "stream_options" not in sent:
                self._asks_usage, self._on_trial = True, False
            return
        raise ResendError(f"HTTP {status}: the server refuses a key of the request", status)

    def answered(self, answer: Answer, sent: _Body) -> None:
        """Raise if the answer was cut off for its reasoning, and can be given more room."""
        self._accepted = True
        if not answer.truncated:
            return
        if is_all_reasoning(answer):
            self._ran_out(sent)
        elif answer.reasoning or split_reasoning(answer.text).shown != answer.text:
            self._resend_with_room(sent)

    def _ran_out(self, sent: _Body) -> None:
        self._resend_with_room(sent)
        more = 4 * max(_limit(sent), _ROOM[0] // 4)
        name = next(iter(self._in_params), None)
        line = f"params: {{{name}: {more}}}" if name else f"{_OLD_LIMIT}: {more}"
        self.advice = (
            "the model used up its token limit before any text, as one that reasons may; "
            f"write `{line}` in the target file"
        )

    def _resend_with_room(self, sent: _Body) -> None:
        # A request that was under way may have had a limit that is raised by now.
        if not self._in_params and (_limit(sent) < self._limits[-1] or self._widen()):
            raise ResendError("the model's reasoning used up its token limit")

    def _widen(self) -> bool:
        if not self._room:
            return False
        self._limits.append(self._room.pop(0))
        return True

    def _narrow(self, sent: _Body, status: int) -> None:
        """Go back to a limit that fits the model's window, and stay there."""
        if self._in_params or _limit(sent) <= self._limits[0]:
            _fail(f"a limit of {_limit(sent)} tokens here; set a lower `{_OLD_LIMIT}`", status)
        self._limits, self._room = [each for each in self._limits if each < _limit(sent)], []


def is_all_reasoning(answer: Answer) -> bool:
    """Whether it was cut off before any text or call."""
    return answer.truncated and not (
        answer.tool_calls or split_reasoning(answer.text).shown.strip()
    )


def _limit(sent: _Body) -> int:
    limit = sent.get(_NEW_LIMIT) or sent.get(_OLD_LIMIT)
    return limit if isinstance(limit, int) else 0


def _fail(what: str, status: int) -> NoReturn:
    raise TargetError(f"HTTP {status}: the server refuses {what}", status=status)
