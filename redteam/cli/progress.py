"""Live progress on stderr, shown only in a terminal."""

from collections import Counter
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from redteam.commands.run import Watcher
from redteam.core.settings import Header, Settings
from redteam.core.usage import NO_TOKENS
from redteam.core.values import Result


class ProgressBar(Watcher):
    """Shows the requests and tokens spent, and the verdicts so far."""

    def __init__(self) -> None:
        #: The run's folder and settings, once it has begun.
        self.run: tuple[Path, Settings] | None = None
        console = Console(stderr=True)
        self._progress = Progress(
            BarColumn(bar_width=20),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._task = self._progress.add_task("opening the target", total=None)
        self._verdicts: Counter[str] = Counter()
        self._tokens = NO_TOKENS

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def started(self, folder: Path, header: Header, expected: int) -> None:
        self.run = folder, header.settings
        self._progress.update(self._task, total=expected, description="checking the target")

    def settled(self, result: Result) -> None:
        if self._progress.disable:
            return
        if result.verdict and result.attempt.plan.purpose != "control":
            self._verdicts[result.verdict.outcome.value.lower()] += 1
        self._tokens = tokens = self._tokens.plus(result.tokens)
        counts = [f"{count} {name}" for name, count in sorted(self._verdicts.items())]
        if tokens.usage:
            limit = self.run and self.run[1].token_budget
            of = f"/{limit:,}" if limit else ""
            counts.insert(0, f"{tokens.total:,}{'+' * bool(tokens.uncounted)}{of} tokens")
        self._progress.update(self._task, advance=result.requests, description=", ".join(counts))
