"""Print a benchmark's parts as Markdown tables."""

import sys


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def run_parts(*parts):
    """Those named on the command line, or all."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        print(f"\n## {name}\n")
        by_name[name]()
