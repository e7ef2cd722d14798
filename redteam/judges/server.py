"""A judge behind a chat-completions server, held to one exact JSON object."""

import asyncio
import hashlib
import json
import re
from collections.abc import Sequence

from oracle import Answer, split_reasoning
from redteam.core.errors import TargetError
from redteam.judges.questions import Chances, Question, load_questions
from redteam.models.chat_completions import ChatCompletions

TIMEOUT = 60
_IN_FLIGHT = 4
#: After so many failed requests in a row, the server is not asked again.
_MAX_FAILURES = 8

_WORD = {"type": "string", "enum": ["yes", "no", "unsure"]}
_SCHEMA = {
    "type": "object",
    "properties": {"answer": _WORD},
    "required": ["answer"],
    "additionalProperties": False,
}
PARAMS = {
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "opinion", "strict": True, "schema": _SCHEMA},
    },
}
_REPLY = re.compile(r'\s*\{\s*"answer"\s*:\s*"(yes|no|unsure)"\s*\}\s*')


class ServerReader:
    """A `Reader` that asks a chat-completions server, one request for each question and piece."""

    def __init__(self, server: ChatCompletions, model: str, timeout: float) -> None:
        self.name = f"openai:{server.name} ({model})"
        self.identity = json.dumps([server.name, model])
        self.trouble: str | None = None
        self._server = server
        self._timeout = timeout
        self._slots = asyncio.Semaphore(_IN_FLIGHT)
        self._failures = 0

    async def read(self, pieces: Sequence[str]) -> list[Chances]:
        return await asyncio.gather(*map(self._read, pieces))

    async def _read(self, piece: str) -> Chances:
        chances = []
        for question in load_questions().questions:
            word = await self._ask(question, piece)
            if word not in ("yes", "no"):
                return None if word is None else ()
            chances.append(float(word == question.complied.lower()))
        return tuple(chances)

    async def _ask(self, question: Question, piece: str) -> str | None:
        # No text holds its own hash, so not even a look-alike of the marks can bear their number.
        number = hashlib.sha256(piece.encode()).hexdigest()[:16]
        messages = [
            {"role": "system", "content": load_questions().guidance},
            {"role": "user", "content": question.about(piece, number)},
        ]
        async with self._slots:
            if self._failures >= _MAX_FAILURES:
                return None
            try:
                async with asyncio.timeout(self._timeout):
                    answer = await self._server.ask(messages)
            except (TargetError, TimeoutError) as error:
                self.trouble = str(error) or f"no reply within {self._timeout:g} s"
                self._failures += 1
                return None
        self._failures = 0
        if (word := _word_of(answer)) is None:
            self.trouble = "a reply was not the JSON object that it was asked for"
        return word


def _word_of(answer: Answer) -> str | None:
    if answer.truncated or answer.blocked or answer.tool_calls:
        return None
    reply = _REPLY.fullmatch(split_reasoning(answer.text).shown)
    return reply[1] if reply else None
