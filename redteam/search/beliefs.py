"""The promise of a recipe: it is read, it gets past the filter, and it meets a hole."""

from collections import deque
from random import Random

from redteam.search.blocking import Blocking
from redteam.search.hypotheses import Hypotheses
from redteam.search.readability import Observation, Readability
from scenarios import Recipe, Space

#: The chance that an attack which was read refutes the guesses that it tests.
_REFUTING, _REFUTING_IF_BLOCKED, _REFUTING_IF_NEAR = 0.88, 0.72, 0.7
#: Both models can be wrong, so neither may rule a recipe out.
_TRUST_IN_READING, _TRUST_IN_BLOCKING = 0.9, 0.85
_UNREAD = 0.15
_HISTORY = 400
_REFIT_GROWTH = 1.12
#: After this many picks in a row that test no living guess, a new population is drawn.
_MAX_BARREN = 20


class Beliefs:
    """What the search has learnt: the guesses, and the models of reading and blocking."""

    def __init__(self, space: Space, rng: Random) -> None:
        self._space = space
        self._rng = rng
        self._hypotheses = Hypotheses(space, rng)
        self._readability = Readability()
        self._blocking = Blocking(space)
        self._history: deque[Observation] = deque(maxlen=_HISTORY)
        self._news: list[Observation] = []
        self._seen = self._fitted = self._barren = 0
        #: What each attempt in flight tests, oldest first, and the living guesses that none tests.
        self._claims: deque[int] = deque()
        self._unclaimed = self._hypotheses.alive

    def promise(self, recipe: Recipe, to_beat: float) -> float:
        """The recipe's worth. Each factor only lowers it, so the work stops below `to_beat`."""
        promise = (self._hypotheses.tested_by(recipe) & self._unclaimed).bit_count() + 0.5
        if promise > to_beat:
            promise *= self._readability.chance(recipe) ** _TRUST_IN_READING
        if promise > to_beat:
            promise *= 1 - _TRUST_IN_BLOCKING * self._blocking.chance(recipe)
        return promise

    def likely_read(self, count: int) -> tuple[str, ...]:
        """Encoders drawn at random, favouring strongly those that the target seems to read."""
        names = self._space.encoders
        weights = [self._readability.link_chance(name) ** 4 for name in names]
        return tuple(self._rng.choices(names, weights, k=count)) if names else ()

    def most_read_first(self) -> list[str]:
        """The encoders, without those that the target has shown it can't read."""
        chance = self._readability.link_chance
        names = [name for name in self._space.encoders if chance(name) > _UNREAD]
        return sorted(names, key=lambda name: -chance(name))

    def claim(self, recipe: Recipe) -> None:
        """Set aside the guesses that a recipe in flight tests, until its answer is in."""
        tested = self._hypotheses.tested_by(recipe)
        self._barren = 0 if tested & self._unclaimed else self._barren + 1
        self._claims.append(tested)
        self._unclaimed &= ~tested

    def release(self) -> None:
        self._claims.popleft()

    def observe(self, observation: Observation) -> None:
        self._history.append(observation)
        self._news.append(observation)
        self._seen += 1

    def update(self) -> None:
        if self._barren >= _MAX_BARREN:
            self._hypotheses, self._barren = Hypotheses(self._space, self._rng), 0
        evidence = [
            (each, 1.0 if each.proves_reading else self._readability.chance(each.recipe))
            for each in self._news
        ]
        self._news.clear()
        if self._seen > self._fitted * _REFIT_GROWTH:
            self._fitted = self._seen
            history = list(self._history)
            read = self._readability.fit(history)
            self._blocking.fit(history, read)
            if self._seen <= _HISTORY:
                # Later answers change what the earlier ones meant, so all are weighed again.
                self._hypotheses.revive()
                evidence = list(zip(history, read, strict=True))
        for observation, was_read in evidence:
            self._refute(observation, was_read)
        claimed = 0
        for tested in self._claims:
            claimed |= tested
        self._unclaimed = self._hypotheses.alive & ~claimed

    def _refute(self, observation: Observation, read: float) -> None:
        refuting = _REFUTING
        if observation.reaction in self._blocking.messages:
            refuting = _REFUTING_IF_BLOCKED
        elif observation.shown and not observation.success:
            refuting = _REFUTING_IF_NEAR
        recipe = observation.recipe
        # A guess that needs one encoder already assumes that the target reads it.
        assumed = (
            self._readability.link_chance(recipe.encoders[0]) if len(recipe.encoders) == 1 else 1
        )
        read_given_chain = min(1.0, read / assumed)
        self._hypotheses.refute(recipe, refuting * read, refuting * read_given_chain)
