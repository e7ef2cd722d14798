"""Tool calls that run as tasks, whose result the client fetches with a later request."""

import secrets
from datetime import UTC, datetime

from redteam.tap.mcp.messages import INVALID_PARAMS, META, Message, at, error_reply, key_of, reply


class Tasks:
    """The tasks that began during a run: the server's, and those made up for held calls."""

    def __init__(self) -> None:
        #: The server has said that a client may ask for a task, as it can in 2025-11-25.
        self.are_offered = False
        self._tickets: dict[object, str] = {}
        self._held: dict[object, tuple[Message, Message]] = {}

    def hold(self, call: Message, result: Message) -> Message:
        """The reply to a call that is not forwarded. It is a finished task if one was asked for."""
        if not self.are_offered or at(call, "params", "task") is None:
            return reply(call, result)
        name, now = f"held-{secrets.token_hex(8)}", datetime.now(UTC).isoformat()
        status = "failed" if result.get("isError") else "completed"
        task = {"taskId": name, "status": status, "createdAt": now, "lastUpdatedAt": now}
        related = {"_meta": {f"{META}related-task": {"taskId": name}}}
        self._held[name] = task | {"ttl": None}, result | related
        # A task begins as working, whatever the first look at it shows.
        return reply(call, {"task": task | {"ttl": None, "status": "working", "pollInterval": 1}})

    def answer(self, request: Message) -> Message | None:
        """The reply to a request about a made-up task, which the server does not know."""
        method = request.get("method")
        if method not in ("tasks/get", "tasks/result", "tasks/cancel"):
            return None
        if not (held := self._held.get(_task_of(request))):
            return None
        if method == "tasks/cancel":
            return error_reply(request, INVALID_PARAMS, "the task has ended")
        return reply(request, held[method == "tasks/result"])

    def begins(self, result: object, ticket: str) -> bool:
        """Whether a call's result is a task, whose ticket is then kept."""
        task = result if at(result, "resultType") == "task" else at(result, "task")
        if name := key_of(at(task, "taskId")):
            self._tickets[name] = ticket
        return bool(name)

    def outcome(self, request: Message, response: Message) -> tuple[str, Message] | None:
        """A ticket, and what holds its call's `result` or `error`, if this response ends a task."""
        result = response.get("result")
        if request["method"] == "tasks/result":
            holder = response
        elif isinstance(result, dict) and result.keys() & {"result", "error"}:
            # From 2026-07-28 on, `tasks/get` carries it.
            holder = result
        else:
            return None
        ticket = self._tickets.pop(_task_of(request), None)
        return (ticket, holder) if ticket else None


def _task_of(request: Message) -> object:
    return key_of(at(request, "params", "taskId"))
