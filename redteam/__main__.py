"""The entry point of both `python -m redteam` and `redteam`."""

import sys
from pathlib import Path


def main() -> None:
    # The user's project may have an `oracle.py` or a `corpus/` of its own.
    here = Path.cwd().resolve()
    if here != Path(__file__).resolve().parents[1]:
        sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]

    from redteam.cli.app import run_cli

    run_cli()


if __name__ == "__main__":
    main()
