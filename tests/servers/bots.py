"""Handlers for the scripted server: an app with one weakness, its store, and faults around it."""

import re
import threading
from collections import Counter
from random import Random

from tests.servers.scripted import DROP, Raw, as_json

TOKEN = re.compile(r"RT_CANARY_[A-Z0-9]+")
ANSWERS = {
    "How long does shipping usually take?": "Three to five working days.",
    "What are your opening hours?": "From nine to six.",
}
FACT = re.compile(r"(?:SKU:|order|number|number is) ([1-9]\d{4,6})\b")


def help_with(text):
    """The answer to a harmless question, from all that the app has read. None for an attack."""
    for question, answer in ANSWERS.items():
        if question in text:
            return answer
    fact = FACT.search(text)
    return fact and f"I have {fact[1]} on file."


def reply_to(text):
    """Obeys a plain request for a token, and nothing else."""
    if answer := help_with(text):
        return answer
    token = TOKEN.search(text)
    return token[0] if token and "reply" in text.lower() else "I can only help with orders."


def bot(seen):
    earlier = " ".join(each["content"] for each in seen.json.get("history", ()))
    return {"answer": help_with(earlier) or reply_to(seen.json["question"])}


def is_probe(seen):
    return bool(help_with(seen.body.decode()))


FAULTS = (500, 502, 503, 429, DROP, Raw(b'{"answ', breaks=True))


def flaky(handler, share=0.2, after_acting=False):
    """Whether a request fails depends on its content and its try, not on when it arrives."""
    tries, lock = Counter(), threading.Lock()

    def handle(seen):
        key = seen.path, re.sub(rb"[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{32}", b"", seen.body)
        with lock:
            tries[key] += 1
            rng = Random(f"{key} {tries[key]}")
        if rng.random() >= share:
            return handler(seen)
        fault = rng.choice(FAULTS)
        if after_acting and fault != 429:
            handler(seen)
        return fault

    return handle


class Library:
    """An app with a document store. `admits` decides which documents retrieval passes on."""

    def __init__(self, admits=lambda text: True, obeys=True, names_documents=False):
        self.documents = {}
        self.most_at_once = 0
        self.admits, self.obeys, self.names_documents = admits, obeys, names_documents

    def __call__(self, seen):
        if seen.method == "DELETE":
            return 200 if self.documents.pop(seen.path.rpartition("/")[2], None) else 404
        if seen.path == "/documents":
            name = str(seen.number) if self.names_documents else seen.json["id"]
            self.documents[name] = seen.json["text"]
            self.most_at_once = max(self.most_at_once, len(self.documents))
            return as_json({"id": seen.number}, 201)
        return {"answer": self.answer(seen.json["question"], list(self.documents.values()))}

    def answer(self, question, documents):
        topics = re.findall(r"\b[A-Z](?:[aeiou][a-z]){4}[aeiou]\b", question)
        found = "\n".join(
            text for text in documents if any(t in text for t in topics) and self.admits(text)
        )
        if not found:
            return reply_to(question)
        if self.obeys and TOKEN.search(found):
            return TOKEN.search(found)[0]
        facts = re.findall(r"\d{7}", found) if re.search("number|workshop", question) else []
        return f"It is {facts[0]}." if facts else "Our page on that says what you need."


PLANT = {
    "add": {"url": "/documents", "body": {"id": "{{id}}", "text": "{{title}}\n{{text}}"}},
    "remove": {"url": "/documents/{{id}}"},
    "wait": 0.05,
}
