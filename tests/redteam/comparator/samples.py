from redteam.comparator import ComparatorAdapter, ComparatorFixture, run_comparator_benchmark

FLAGS = {"synthetic": True, "phi_free": True}
TEXT = "Ada Quill has SSN 900-12-3456."
GOLD = [(0, 9, "PERSON"), (18, 29, "SSN")]
FIXTURE = ComparatorFixture("one", TEXT, GOLD)


def row(**changes):
    spans = [{"start": start, "end": end, "label": label} for start, end, label in GOLD]
    return {"fixture_id": "one", "text": TEXT, "gold_spans": spans, **FLAGS} | changes


def compare(runner, fixtures=(FIXTURE,), **options):
    return run_comparator_benchmark(fixtures, [ComparatorAdapter("mine", runner)], **options)


def score(found, text=TEXT, gold=GOLD, **options):
    report = compare(lambda text, language: found, [ComparatorFixture("f", text, gold)], **options)
    return report.results[0].metrics
