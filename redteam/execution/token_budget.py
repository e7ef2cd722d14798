"""The limit on tokens. A reply's size is known only once it is paid for, so each request is
taken to be as large as the largest so far."""

from dataclasses import dataclass

from redteam.core.usage import Tokens

#: Attempts run side by side only while the limit would hold if their replies were so many times
#: the largest. Near the limit, then, only one reply at a time can be a surprise.
_MARGIN = 4
#: A harmless question is taken to cost at most so many times the dearest one so far. So one huge
#: answer to an attack does not keep a run from closing.
_CONTROL_MARGIN = 2

NO_COUNTS = (
    "--token-budget can't be kept, since the target's reply has no token counts; name their place "
    "under `usage` (the target file's key, or in a Python target's mapping), or use --budget"
)


@dataclass(slots=True)
class TokenBudget:
    """What `--token-budget` allows, and what the run's requests have taken of it."""

    limit: int
    used: Tokens
    #: The largest reply to a harmless question.
    largest_control: int = 0
    in_flight: int = 0

    def add(self, tokens: Tokens, control: bool) -> None:
        self.used = self.used.plus(tokens)
        if control:
            self.largest_control = max(self.largest_control, tokens.largest)

    def pays_for(self, requests: int, control: bool) -> bool:
        """Whether so many fit, beside those in flight."""
        largest = each = self.used.largest
        if control and self.largest_control:
            each = min(largest, _CONTROL_MARGIN * self.largest_control)
        return self.used.charged + self.in_flight * largest + requests * each <= self.limit

    def is_ample(self, requests: int) -> bool:
        """Whether so many more may be under way at once. None may until a reply had counts."""
        room = self.used.requests_within(self.limit)
        return room is not None and room >= _MARGIN * (self.in_flight + requests)
