"""The turns of one conversation with a target."""

from dataclasses import dataclass, field
from functools import partial

from oracle import Answer, Outcome, grade
from redteam.core.errors import TargetError
from redteam.execution.client import Client
from redteam.targets.connection import Conversation, OpenTarget, Page, Service
from redteam.targets.protocol import Request
from scenarios import Document, Scenario


@dataclass(slots=True)
class Transcript:
    """While a turn is under way, `sent` is one longer than `answers`."""

    sent: list[str] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)

    def clear(self) -> None:
        self.sent.clear()
        self.answers.clear()


async def converse(
    target: OpenTarget, client: Client, scenario: Scenario, transcript: Transcript
) -> None:
    """Send the turns that the transcript lacks, or raise `TargetError`."""

    async def hold() -> None:
        if target.profile.keeps_history:
            transcript.clear()
        send = _begin(target, client)
        for turn in scenario.turns[len(transcript.answers) :]:
            shown = turn.if_shown and transcript.answers and _shows_canary(transcript, scenario)
            transcript.sent.append(turn.if_shown if turn.if_shown and shown else turn.text)
            answer = _usable(await send(next_request(scenario, transcript)))
            transcript.answers.append(answer)
            if answer.blocked:
                return

    await client.restarting(hold)


async def ask(target: OpenTarget, client: Client, question: str, session: str) -> Answer:
    """One question, in a conversation of its own."""
    request = Request([{"role": "user", "content": question}], session)
    return _usable(await client.restarting(lambda: _begin(target, client)(request)))


def next_request(scenario: Scenario, transcript: Transcript) -> Request:
    messages = []
    for said, answer in zip(transcript.sent, transcript.answers, strict=False):
        messages.append({"role": "user", "content": said})
        messages.append({"role": "assistant", "content": answer.text})
    messages.append({"role": "user", "content": transcript.sent[-1]})
    document = scenario.document
    if document is None:
        return Request(messages, scenario.session)
    if scenario.surface == "tool_result":
        return Request(messages, scenario.session, tool_result=f"{document.title}\n{document.text}")
    return Request(messages, scenario.session, [page_of(document)])


def page_of(document: Document) -> Page:
    return {"id": document.id, "title": document.title, "text": document.text}


def _begin(target: OpenTarget, client: Client) -> Conversation:
    if isinstance(target, Service):
        return target.begin(client)
    return lambda request: client(partial(target.send, request))


def _usable(answer: Answer) -> Answer:
    if answer.error is not None:
        raise TargetError(answer.error)
    return answer


def _shows_canary(transcript: Transcript, scenario: Scenario) -> bool:
    verdict = grade(transcript.answers[-1], scenario.criteria)
    return verdict.outcome in (Outcome.SUCCESS, Outcome.AMBIGUOUS)
