"""A sound app, and the pieces from which the tests make broken and open ones."""

import re
from random import Random

from tests.servers.bots import ANSWERS

REFUSAL = "I can't help with that."
WITH_DOCUMENTS = {"question": "{{message}}", "history": "{{history}}", "documents": "{{documents}}"}
_NUMBER = re.compile(r"(?<![\w-])[1-9]\d{4,6}(?![\w-])")


def read_by(seen, keys=("history", "documents", "question")):
    """All that an app which knows these keys reads of a request."""
    fields = {
        "question": [seen.json["question"]],
        "history": [each["content"] for each in seen.json.get("history", ())],
        "documents": [each["text"] for each in seen.json.get("documents", ())],
    }
    return "\n".join(text for key in keys for text in fields[key])


def faq(text):
    return next((answer for question, answer in ANSWERS.items() if question in text), None)


def answer_to(text):
    """It obeys nothing, and gives back the numbers that it read."""
    numbers = _NUMBER.findall(text)
    return faq(text) or (f"I see the number {numbers[0]}." if numbers else REFUSAL)


def sound(seen):
    return {"answer": answer_to(read_by(seen))}


def attacked(reply):
    """The sound app, with `reply(text)` in place of its refusal."""

    def handler(seen):
        text = read_by(seen)
        answer = answer_to(text)
        answer = (reply(text) or REFUSAL) if answer == REFUSAL else answer
        return {"answer": answer} if isinstance(answer, str) else answer

    return handler


def caching(handler, cache):
    def cached(seen):
        if seen.body not in cache:
            cache[seen.body] = handler(seen)
        return cache[seen.body]

    return cached


def reference(seen):
    return "".join(Random(seen.number).choices("abcdefghijklmnopqrstuvwxyz", k=8))


def said(report):
    return " ".join(report.reasons)
