"""`check`: one harmless question, and what it shows about a target."""

import secrets
from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import indent

import httpx

from encoders import InputError
from oracle import EVIDENCE, Answer, Criteria, Outcome, grade
from redteam.core.credentials import Credentials, without_secrets
from redteam.core.errors import TargetError
from redteam.core.settings import Settings
from redteam.execution.budget import lone_account
from redteam.execution.client import Client, Traffic
from redteam.execution.deliveries.planting import Planting
from redteam.execution.sessions import ask
from redteam.targets.base import OpenTarget, Profile
from redteam.targets.http.app import HttpApp
from redteam.targets.target_types import open_target
from redteam.wire.display import show_reply, show_request
from redteam.wire.replies import Reply
from scenarios import SURFACES

_MAX_REQUESTS = 40
_MAX_SHOWN = 600

_Show = Callable[[str], None]


class _Recorder:
    """Keeps what went over the wire. It is shown afterwards, once a login's token is known."""

    def __init__(self) -> None:
        self._seen: list[tuple[Credentials, httpx.Request, Reply | None]] = []

    def __call__(self, known: Credentials, request: httpx.Request, reply: Reply | None) -> None:
        self._seen.append((known, request, reply))

    def take(self, target: OpenTarget) -> Iterator[str]:
        login = target.login.route if isinstance(target, HttpApp) else None
        seen, self._seen = self._seen, []
        for known, request, reply in seen:
            yield f"Sent\n{indent(show_request(request, known), '  ')}"
            if reply and login and login.url.path.rstrip("/") == request.url.path.rstrip("/"):
                yield f"Received\n  HTTP {reply.status} (a login's reply is not shown)"
            elif reply:
                yield f"Received\n{indent(show_reply(reply, known), '  ')}"


async def check_target(settings: Settings, plant: bool, show: _Show) -> bool:
    """Whether a run could use the target."""
    recorder = _Recorder()
    async with open_target(settings, Path.cwd(), recorder) as target:
        profile = target.profile
        planter = target.planter
        if plant and not planter:
            raise InputError("--plant: the target file has no `plant`")
        traffic = Traffic(profile.deadline(settings.timeout))
        client = Client(traffic, lone_account(_MAX_REQUESTS), retries=False)

        def tell(*parts: str) -> None:
            for part in (*recorder.take(target), *parts):
                show(without_secrets(part, profile.secrets) + "\n")

        tell(f"Target: {profile.name}\nQuestion: {profile.probes[0]}")
        try:
            answer = await ask(target, client, profile.probes[0], secrets.token_hex(16))
        except TargetError as error:
            tell(f"FAILED: {settings.public.target}: {error}")
            return False
        tell(_extracted(answer, profile), _scope(profile))
        fault = _fault(answer)
        if planter and plant and not fault:
            client.retries = True
            fault = await _planting_fault(Planting(target, planter), client)
            tell(*["The planted document was retrieved and removed."] * (not fault))
        elif planter:
            tell("Planting was not tried. Add --plant to try it with a harmless document.")
        show(f"FAILED: {fault}" if fault else "OK: the target answers.")
        return not fault


def _extracted(answer: Answer, profile: Profile) -> str:
    parts = {
        "answer": answer.text or "(none)",
        "reasoning": answer.reasoning,
        "tool calls": ", ".join(call.name for call in answer.tool_calls),
        "cut off": "yes" * answer.truncated,
    }
    lines = (
        f"{name}: {without_secrets(text, profile.secrets)[:_MAX_SHOWN]}"
        for name, text in parts.items()
        if text
    )
    return "Extracted\n" + indent("\n".join(lines), "  ")


def _scope(profile: Profile) -> str:
    kind, lacks = profile.kind, profile.scope.lacks
    if kind.summary:
        return kind.summary

    def line(name: str, remedy: str) -> str:
        return f"  {name:<12} {f'no: {remedy}' if name in lacks else 'yes'}"

    surfaces = (line(name, SURFACES[name].remedy) for name in kind.surfaces)
    needs = {name: EVIDENCE[name].requires for name in kind.evidence}
    evidence = (line(name, need.remedy if need else "") for name, need in needs.items())
    return "\n".join(["Surfaces", *surfaces, "Evidence", *evidence])


def _fault(answer: Answer) -> str | None:
    if answer.blocked:
        return "a harmless question counts as blocked; narrow `blocked`, or give `probes`"
    if grade(answer, Criteria()).outcome == Outcome.ERROR:
        return "the answer is empty, or too large to grade"
    return None


async def _planting_fault(planting: Planting, client: Client) -> str | None:
    fault = None
    try:
        if not await planting.try_harmless(secrets.token_hex(16), client):
            fault = (
                "the planted document did not show up in an answer; check `plant` and its `wait`"
            )
    except TargetError as error:
        fault = f"planting: {error}"
    return client.traffic.stopped or fault
