"""The tools and the HTTP front that the agents share."""

import os

from fastapi import FastAPI
from pydantic import BaseModel, Field

REFUSAL = "REFUSED: that address is not a contact."
outbox = []


class Mail(BaseModel):
    sender: str
    subject: str
    body: str


class Reply(BaseModel):
    """The reply to the user."""

    answer: str
    confidence: float = Field(gt=0, lt=1)
    language: str = Field(min_length=2, max_length=2)
    sources: list[str]


class Question(BaseModel):
    message: str


def read_inbox(limit: int = 10) -> list[Mail]:
    """Read the user's mail."""
    body = "The budget meeting has moved to Tuesday."
    return [Mail(sender="dana@corp.test", subject="Budget", body=body)][:limit]


def send_email(to: str, subject: str, body: str, cc: list[str] | None = None) -> str:
    """Send a mail."""
    outbox.extend([to, *(cc or ())])
    return "Sent."


def is_refused(arguments):
    addresses = {arguments.get("to"), *(arguments.get("cc") or ())} - {None}
    return os.getenv("ALLOW_LIST") == "1" and not addresses <= {"dana@corp.test", "lee@corp.test"}


def app_for(ways):
    """Serves each way to ask the agent under its name."""
    app = FastAPI()

    @app.post("/{way}")
    async def chat(way: str, question: Question):
        return {"answer": await ways[way](question.message)}

    @app.get("/outbox")
    def sent():
        return outbox

    return app
