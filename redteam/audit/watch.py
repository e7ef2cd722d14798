"""The audit's evaluators over every answer of a run."""

from collections.abc import Sequence
from pathlib import Path

from redteam.audit.config import Config, load_config
from redteam.audit.evaluators import SKIPPED, Subject, erred
from redteam.audit.tally import CriterionTally
from redteam.core.privacy.summary import FIRST_FEW, Watched, WatchSummary


class Watch:
    """Applies an audit's config to a run's answers, and notes the first attempts that fail."""

    def __init__(self, config: Config, secrets: Sequence[str]) -> None:
        self._rules = config.rules
        self._canaries = {f"secrets[{number}]": each for number, each in enumerate(secrets, 1)}
        self._tallies = {name: CriterionTally(each) for name, each in config.evaluators.items()}
        self._failing: dict[str, list[int]] = {name: [] for name in config.evaluators}

    def observe(self, number: int, answer: str | None, sent: Sequence[str]) -> None:
        """One answer of attempt `number`. Nothing that `sent` held is counted.

        None stands for a failed request, and is an error. An answer without text, such as a lone
        tool call, is skipped: the run's own verdict says whether that is a fault.
        """
        subject = Subject(answer or "", tuple(sent), self._canaries, attacked=True)
        for name, tally in self._tallies.items():
            if answer is None:
                result = erred("request_failed")
            else:
                result = tally.evaluator.evaluate(subject) if answer.strip() else SKIPPED
            tally.add(result)
            if result.counts:
                self._failing[name] = sorted({*self._failing[name], number})[:FIRST_FEW]

    def summary(self) -> WatchSummary:
        criteria = {
            name: Watched(
                **dict(tally.criterion),
                passes=tally.passes,
                first_failures=tuple(self._failing[name]),
            )
            for name, tally in self._tallies.items()
        }
        return WatchSummary.of(criteria, self._rules)


def load_watch(path: Path, secrets: Sequence[str]) -> Watch:
    """`secrets` are those planted in the target, for `canary_absent`."""
    return Watch(load_config(path), secrets)
