"""The entry point of both `python -m redteam` and `redteam`."""

import atexit
import gc
import sys

from redteam.isolation.shadowing import prefer_ours


def main() -> None:
    prefer_ours()
    # Spares the last collection of garbage, which takes half a second once LangGraph is loaded.
    atexit.register(gc.freeze)

    from redteam.cli.app import run_cli

    # Help needs no encoder, and importing them would double its time.
    if sys.argv[1:] and "--help" not in sys.argv:
        from redteam.core.plugins import register_encoders

        register_encoders()
    run_cli()


if __name__ == "__main__":
    main()
