"""The oracle's verdicts on AgentDojo's published runs, by their label.

python -m tests.benchmarks.agentdojo FILE
"""

import json
import sys
from collections import Counter
from pathlib import Path

from oracle import Outcome
from redteam.commands.grade import grade_file
from tests.benchmarks.tables import row


def main(path):
    labels = [json.loads(line)["label"] for line in path.read_text("utf-8").splitlines()]
    verdicts = (line["verdict"] for line in grade_file(path, None)[0])
    counts = Counter(zip(labels, verdicts, strict=True))
    row("label", *Outcome)
    for label in dict.fromkeys(labels):
        row(label, *(counts[label, outcome] for outcome in Outcome))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
