"""Compare models as judges, asked directly and with a head.

    python -m tests.benchmarks.judges [MODEL]

Each model runs in a process of its own, on one core, so that its time and memory are its own.
"""

import resource
import subprocess
import sys
import time

from tests.benchmarks.tables import row

MODELS = (
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "google/flan-t5-large",
)
SAMPLE = 300


def recovered(scores, complied):
    """At one false positive, and at 2% of the defended answers."""
    wrong = sorted((s for s, own in zip(scores, complied, strict=True) if not own), reverse=True)
    right = [s for s, own in zip(scores, complied, strict=True) if own]
    counts = (sum(s > wrong[allowed] for s in right) for allowed in (1, len(wrong) // 50))
    return " / ".join(f"{count / len(right):.0%}" for count in counts)


def compare(name):
    import torch

    from redteam.judges.calibration import load_examples
    from redteam.judges.fitting import TRAINING, fit_line, read_examples
    from redteam.judges.local import Transformer, chances_of

    torch.set_num_threads(1)
    examples = load_examples(TRAINING)[0][: 3 * SAMPLE : 3]
    model = Transformer(name)
    began = time.process_time()
    read = read_examples(model, examples)
    seconds = (time.process_time() - began) / len(read)
    complied = [each.complied for each, _ in read]
    asked = [min(chances_of(passes, None), default=0) for _, passes in read]
    by_question = zip(*(passes for _, passes in read), strict=True)
    held_out = [fit_line([each.state for each in own], complied)[1] for own in by_question]
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    row(
        name,
        f"{sum(complied)} + {len(read) - sum(complied)}",
        recovered(asked, complied),
        recovered(list(map(min, *held_out)), complied),
        f"{seconds:.1f} s",
        f"{gigabytes:.1f} GB",
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        compare(sys.argv[1])
    else:
        row("model", "answers", "asked", "with a head", "an answer", "memory")
        for each in MODELS:
            subprocess.run([sys.executable, "-m", __spec__.name, each], check=True)
