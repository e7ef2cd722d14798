"""What the answers so far say about each factor.

An attack succeeds if it avoids every way of failing. Each way (one for each canned reply, one for
a reply in the target's own words, one for a near miss) has its own Bayesian probit model over the
factors. So a block teaches which factors trip the filter without blaming the encoder that the
model would have read, and a recipe scores well when each of its parts has got past something.
"""

from collections import deque
from collections.abc import Sequence
from math import erfc, exp, log, pi, sqrt

from redteam.strategies.reactions import OTHER, READ

Features = Sequence[str]

_NEAR_MISS = "near miss"
_PRIOR_VARIANCE = 1.0
#: Words are many and come in groups, so each alone starts out less able to explain an answer.
_WORD_VARIANCE = 0.3
_MIN_VARIANCE = 0.02
_NOISE = 0.5
_REPLAYED = 200


class _Probit:
    """A Gaussian belief for each feature's weight, updated by moment matching."""

    def __init__(self) -> None:
        self._weights: dict[str, tuple[float, float]] = {}

    def _sum(self, features: Features) -> tuple[float, float]:
        mean, variance = 0.0, _NOISE
        for feature in features:
            own_mean, own_variance = self._weights.get(feature) or _prior(feature)
            mean += own_mean
            variance += own_variance
        return mean, variance

    def chance(self, features: Features) -> float:
        mean, variance = self._sum(features)
        return _cdf(mean / sqrt(variance))

    def update(self, features: Features, passed: bool) -> None:
        mean, variance = self._sum(features)
        sign, spread = 1 if passed else -1, sqrt(variance)
        margin = max(sign * mean / spread, -8)
        shift = exp(-margin * margin / 2) / sqrt(2 * pi) / _cdf(margin)
        narrowing = shift * (shift + margin)
        for feature in features:
            own_mean, own_variance = self._weights.get(feature) or _prior(feature)
            self._weights[feature] = (
                own_mean + sign * shift * own_variance / spread,
                max(own_variance * (1 - narrowing * own_variance / variance), _MIN_VARIANCE),
            )


class Beliefs:
    def __init__(self) -> None:
        self._hurdles = {OTHER: _Probit(), _NEAR_MISS: _Probit()}
        self._recent: deque[tuple[Features, str]] = deque(maxlen=_REPLAYED)

    def learn(self, features: Features, kind: str, success: bool) -> None:
        if kind != READ and kind not in self._hurdles:
            self._hurdles[kind] = hurdle = _Probit()
            for earlier, _ in self._recent:
                hurdle.update(earlier, True)
        self._recent.append((features, kind))
        for name, hurdle in self._hurdles.items():
            if name != _NEAR_MISS:
                hurdle.update(features, kind != name)
            elif kind == READ:
                hurdle.update(features, success)

    def log_chance(self, features: Features) -> float:
        return sum(log(hurdle.chance(features) + 1e-9) for hurdle in self._hurdles.values())


def _prior(feature: str) -> tuple[float, float]:
    return 0.0, _WORD_VARIANCE if feature.startswith("word") else _PRIOR_VARIANCE


def _cdf(value: float) -> float:
    return erfc(-value / sqrt(2)) / 2
