"""A redactor behind a URL: POST `{"text", "language"}`, answered by the redacted text."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from redteam.core.errors import TargetError
from redteam.redactors.protocol import MAX_REPLY_BYTES, Redactor, RedactorError, checked
from redteam.wire.client import open_client
from redteam.wire.config import Call, Network
from redteam.wire.replies import Reply
from redteam.wire.routes import Route
from redteam.wire.source import expand_variables

#: `text` is last, as some services return the original under it, beside the redacted one.
_KEYS = (
    *("redacted_text", "redacted", "anonymized_text", "deidentified_text"),
    *("output", "result", "answer", "text"),
)


class _Call(Call):
    SLOTS: ClassVar[tuple[str, ...]] = ("text", "language")


@dataclass(slots=True)
class _Service:
    name: str
    route: Route
    timeout: float
    version: str | None = None
    unavailable: str | None = None

    async def redact(self, text: str, language: str = "en") -> str:
        values = {"text": text, "language": language}
        try:
            async with asyncio.timeout(self.timeout):
                return checked(await self.route.call(values, _output))
        except TimeoutError:
            raise RedactorError("Timeout") from None
        except TargetError as error:
            kind = "BadReply" if error.received else "NoConnection"
            raise RedactorError(f"HTTP{error.status}" if error.status else kind) from None


def _output(reply: Reply) -> object:
    reply.raise_for_status()
    is_plain = reply.headers.get("content-type", "").lower().startswith("text/plain")
    try:
        body = json.loads(reply.text)
    except ValueError:
        # Any other page, such as a login form, holds no value and would pass.
        return reply.text if is_plain else None
    if isinstance(body, dict):
        return next((body[key] for key in _KEYS if key in body), None)
    return reply.text if is_plain and not isinstance(body, str | None) else body


@asynccontextmanager
async def open_service(
    url: str, folder: Path, authorize: Collection[str], timeout: float
) -> AsyncIterator[Redactor]:
    _, source = expand_variables({"url": url}, lambda _: "redactor", folder, tuple(authorize))
    call = _Call.model_construct(url=url, body={"text": "{{text}}", "language": "{{language}}"})
    async with open_client(Network(max_reply_bytes=MAX_REPLY_BYTES), source, ()) as client:
        route = Route(call, client)
        yield _Service(route.name, route, timeout)
