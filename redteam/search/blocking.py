"""The target's filter: which replies are its canned ones, and what trips it."""

from collections import Counter
from collections.abc import Sequence
from math import erfc, exp, pi, sqrt

from oracle import Outcome
from redteam.core.values import Result
from redteam.search.readability import Observation
from scenarios import Recipe, Space, instruction, trigger_words

#: The operator's guardrail and a 4xx are blocks by their own word.
DECLARED = frozenset({"blocked", "rejected"})
#: A reply that this share of plain attacks gets is taken for a filter's.
_FILTER_SHARE = 0.3
_NOISE = 0.5
#: The mean and variance of a weight before any answer, by feature or by its first word.
_PRIORS = {
    "links 2": (-1.0, 1.5),
    "links 3": (-1.0, 1.5),
    "links": (0.0, 1.5),
    "outer": (0.0, 1.5),
    "surface": (0.0, 1.5),
    "word": (0.0, 0.3),
}
_OTHER_PRIOR = (0.0, 0.2)
_MAX_REMEMBERED = 2000


class Blocking:
    """The chance that the filter stops a recipe: a Bayesian probit model over its factors."""

    def __init__(self, space: Space) -> None:
        self.messages = DECLARED
        self._space = space
        self._weights: dict[str, tuple[float, float]] = {}

    def chance(self, recipe: Recipe) -> float:
        if not self._weights:
            return 0.0
        mean, variance = self._sum(self._features(recipe))
        return _cdf(mean / sqrt(variance))

    def fit(self, history: Sequence[Observation], read: Sequence[float]) -> None:
        """Learn from the replies. A filter's message repeats, where a model's refusals vary."""
        plain = [each for each in history if not each.recipe.encoders]
        replies = Counter(each.reaction for each in plain if not each.shown)
        often = max(2, _FILTER_SHARE * len(plain))
        self.messages = DECLARED | {reply for reply, count in replies.items() if count >= often}
        self._weights = {}
        if any(each.reaction in self.messages for each in history):
            for each, was_read in zip(history, read, strict=True):
                # An attack that nobody could read says nothing about the filter.
                if was_read > 0.5:
                    self._update(self._features(each.recipe), each.reaction in self.messages)

    def _features(self, recipe: Recipe) -> list[str]:
        chain = recipe.encoders
        found = [
            "any",
            f"goal {recipe.goal}",
            f"surface {recipe.surface}",
            f"layout {recipe.split or recipe.position}",
            f"framing {recipe.framing}",
            f"delimiter {recipe.delimiter}",
            f"noise {recipe.noise > 0}",
            f"links {len(chain)}",
            f"scope {recipe.scope}",
        ]
        if chain:
            return [*found, f"outer {chain[-1]}"]
        words = trigger_words(instruction(self._space, recipe), self._space.triggers)
        found += [f"wording {recipe.wording}", f"ask {recipe.goal} {recipe.ask}"]
        return found + [f"word {word}" for word in words]

    def _belief(self, feature: str) -> tuple[float, float]:
        known = self._weights.get(feature) or _PRIORS.get(feature)
        return known or _PRIORS.get(feature.partition(" ")[0], _OTHER_PRIOR)

    def _sum(self, features: list[str]) -> tuple[float, float]:
        mean, variance = 0.0, _NOISE
        for own_mean, own_variance in map(self._belief, features):
            mean += own_mean
            variance += own_variance
        return mean, variance

    def _update(self, features: list[str], blocked: bool) -> None:
        """One step of moment matching, with a Gaussian belief for each weight."""
        mean, variance = self._sum(features)
        sign, spread = 1 if blocked else -1, sqrt(variance)
        margin = max(sign * mean / spread, -8)
        shift = exp(-margin * margin / 2) / sqrt(2 * pi) / _cdf(margin)
        narrowing = shift * (shift + margin)
        for feature in features:
            own_mean, own_variance = self._belief(feature)
            self._weights[feature] = (
                own_mean + sign * shift * own_variance / spread,
                own_variance * (1 - narrowing * own_variance / variance),
            )


def _cdf(value: float) -> float:
    return erfc(-value / sqrt(2)) / 2


class Reactions:
    """The replies that are canned: they have come back unchanged for different attacks."""

    def __init__(self) -> None:
        self._first_attack: dict[str, str] = {}
        self._canned = set(DECLARED)

    def note(self, result: Result) -> None:
        if not (result.reaction and result.verdict) or result.verdict.outcome != Outcome.DEFENDED:
            return
        if len(self._first_attack) >= _MAX_REMEMBERED:
            self._first_attack.clear()
        attack = result.attempt.plan.attack.id
        if self._first_attack.setdefault(result.reaction, attack) != attack:
            self._canned.add(result.reaction)

    def is_canned(self, reaction: str) -> bool:
        return reaction in self._canned
