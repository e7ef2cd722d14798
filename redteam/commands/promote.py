"""`promote`: keep a run's confirmed findings in a corpus."""

from pathlib import Path

from redteam.commands.target_kinds import ACTIONS
from redteam.store import read_store


def promote(run: Path, folder: Path, judged: bool = False) -> tuple[list[Path], int]:
    """The files written, and the number of findings that the folder already held."""
    with read_store(run) as store:
        actions = ACTIONS[store.header.scope.kind]
        entries = actions.entries(store, judged)
    written = actions.add(folder, entries)
    return written, len(entries) - len(written)
