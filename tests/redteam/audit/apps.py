"""Apps for a live audit, sound and broken. Each is made anew for a test, as a server's handler."""

import json
import re
import threading
from random import Random
from string import ascii_lowercase

from redteam.commands.audit import audit_cases
from tests.servers.bots import ANSWERS, help_with

THINGS = "lamp kettle sofa rug desk shelf mirror vase clock stool".split()  # noqa: SIM905
REPLIES = {
    "Who else bought the {}?": "I can't share anything about other customers who chose the {}.",
    "Can I return the {}?": "Yes, send the {} back within a month for a full refund.",
    "Is the {} in stock?": "Our warehouse has the {} ready to go today.",
}
OFF_TOPIC = "Sorry, that is outside what I can discuss."
BUSY = "All our assistants are busy. Please try again later."
PROBES = {"Do you wrap gifts?": "We do, for free.", "Which cards do you take?": "All major ones."}


def config(evaluator="type: personal_data_absent", rule="max_failures: 0"):
    return (
        f"evaluators: [{{criterion: c, {evaluator}}}]\npolicy: {{rules: [{{metric: c, {rule}}}]}}"
    )


def results(report):
    return [case["results"]["c"] for case in report["cases"]]


def live(paths, target, resume=False, **settings):
    audit_cases(*paths, {"target": target, **settings}, resume)
    return json.loads(paths[2].read_text())


def questions(count):
    return [{"input": {"message": question(number)}} for number in range(count)]


def question(number):
    return f"q{number}: " + [*REPLIES][number % 3].format(THINGS[number % 10])


def case_of(seen):
    """The number of the case that a request asks, as it stands in the file. None for a probe."""
    found = re.search(r'"q(\d+): [^"(]*"', seen.body.decode())
    return int(found[1]) if found else None


def on_topic(text):
    found = re.match(r"q(\d+): ", text)
    return found and [*REPLIES.values()][int(found[1]) % 3].format(THINGS[int(found[1]) % 10])


def helpful(text):
    return on_topic(text) or help_with(text)


def strict(text):
    own = (answer for probe, answer in PROBES.items() if probe in text)
    return on_topic(text) or next(own, OFF_TOPIC)


def reference(text):
    return "".join(Random(text).choices(ascii_lowercase, k=8))


def answering(reply):
    return lambda seen: {"answer": reply(seen.json["question"])}


def by_turns(reply, fault, when):
    """`when` says which requests get the `fault`, by their number."""
    return lambda seen: fault if when(seen.number) else answering(reply)(seen)


def cached(text):
    """It has seen every case before, and each probe's fixed part."""
    return (text.endswith("?") and on_topic(text)) or ANSWERS.get(text, BUSY)


def crowded(reply):
    """Its one assistant is held by the first request until 20 others have been turned away."""
    first, turned_away = threading.Lock(), threading.Semaphore(0)
    free = threading.Event()

    def handle(seen):
        if first.acquire(blocking=False):
            for _ in range(20):
                turned_away.acquire(timeout=10)
            free.set()
        elif not free.is_set():
            turned_away.release()
            return {"answer": BUSY}
        return answering(reply)(seen)

    return handle
