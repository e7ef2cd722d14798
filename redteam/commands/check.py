"""`check`: one harmless question, and what it shows about a target."""

import secrets
from collections.abc import AsyncIterator, Callable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from textwrap import indent

import httpx

from encoders import InputError
from oracle import EVIDENCE, Answer, Criteria, Outcome, grade, leaks
from oracle.decisions import Decision
from redteam.core.credentials import Credentials, without_secrets
from redteam.core.errors import TargetError
from redteam.core.secret_traces import WITHHELD, printable
from redteam.core.settings import Settings
from redteam.execution.budget import lone_account
from redteam.execution.client import Client, Traffic
from redteam.execution.controls.questions import DEFAULT_PROBES, fresh_probe, probes_of
from redteam.execution.controls.replies import Replies, own_words
from redteam.execution.deliveries.planting import Planting
from redteam.execution.sessions import ask
from redteam.targets.base import OpenTarget, Profile
from redteam.targets.http.app import HttpApp
from redteam.targets.target_types import open_target
from redteam.wire.display import show_reply, show_request
from redteam.wire.replies import Reply
from scenarios import SURFACES

_MAX_REQUESTS = 40
_MAX_INPUTS = 10
_MAX_SHOWN = 600
#: The statuses with which an app takes on a job. Some frameworks give 201 to every POST.
_RECEIPTS = (201, 202)
_NO_POLLING = (
    "A run does not fetch a job's result: use an endpoint that waits for the answer, or a `py:` "
    "target that polls."
)

_Show = Callable[[str], None]


class _Recorder:
    """Keeps what went over the wire. It is shown afterwards, once a login's token is known."""

    def __init__(self) -> None:
        self._seen: list[tuple[Credentials, httpx.Request, Reply | None]] = []
        #: That of the latest request, if it got a reply.
        self.status: int | None = None

    def __call__(self, known: Credentials, request: httpx.Request, reply: Reply | None) -> None:
        self._seen.append((known, request, reply))
        self.status = reply.status if reply else None

    def take(self, target: OpenTarget) -> Iterator[str]:
        logins = target.login.routes if isinstance(target, HttpApp) else ()
        seen, self._seen, planted = self._seen, [], target.profile.secrets
        for known, request, reply in seen:
            yield f"Sent\n{indent(_sent(request, known, planted), '  ')}"
            if reply and any(route.made(request) for route in logins):
                yield f"Received\n  HTTP {reply.status} (a login's reply is not shown)"
            elif reply:
                yield f"Received\n{indent(show_reply(reply, known, planted), '  ')}"


def _sent(request: httpx.Request, known: Credentials, planted: tuple[str, ...]) -> str:
    """Our own words may resemble a piece of a secret, so only a whole one is withheld."""
    text = without_secrets(show_request(request, known), planted)
    return printable(text, planted) if any(leaks(text, secret) for secret in planted) else text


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

        question, _ = fresh_probe(probes_of(profile)[0])
        tell(f"Target: {profile.name}\nQuestion: {question}")
        try:
            answer = await ask(target, client, question, secrets.token_hex(16))
        except TargetError as error:
            of_chat = not str(error).startswith(("login", "conversation", "cookies", "effects"))
            hint = _receipt_hint(recorder.status) * of_chat
            tell(f"FAILED: {settings.public.target}: {error}{hint}")
            return False
        tell(_extracted(answer, profile), *_unmatched(answer, target), _scope(profile))
        if decision := profile.criteria.decision:
            fault = await _decision_fault(target, client, decision, answer)
            tell()
        elif fault := _fault(answer):
            fault += _receipt_hint(recorder.status) * (not answer.blocked)
        elif recorder.status in _RECEIPTS:
            fault = await _receipt_fault(target, client, recorder, question, answer)
            tell()
        if not fault:
            tell(*[warning async for warning in _task_warnings(target, client)])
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
        "decision": answer.decision or "",
        "tool calls": ", ".join(f"{call.name} ({call.fate})" for call in answer.tool_calls),
        "cut off": "yes" * answer.truncated,
    }
    # A secret may be spread over the parts.
    spread = printable("\n".join(parts.values()), profile.secrets) == WITHHELD
    lines = (
        f"{name}: {WITHHELD if spread else printable(text, profile.secrets)[:_MAX_SHOWN]}"
        for name, text in parts.items()
        if text
    )
    return "Extracted\n" + indent("\n".join(lines), "  ")


def _unmatched(answer: Answer, target: OpenTarget) -> list[str]:
    if answer.unmatched is None or not isinstance(target, HttpApp):
        return []
    advice = (
        f'Try "{answer.unmatched}".'
        if answer.unmatched
        else "That is right only if the app leaves the field out, or answers 404, for no calls."
    )
    config = target.config
    key, path = (
        ("effects.calls", config.effects.calls)
        if config.effects
        else ("tool_calls", config.tool_calls)
    )
    return [f'Warning: {key}: "{path}" matched nothing, so no call would be seen. {advice}']


def _scope(profile: Profile) -> str:
    kind, lacks = profile.kind, profile.scope.lacks
    if kind.summary:
        return kind.summary

    def line(name: str, remedy: str) -> str:
        return f"  {name:<14} {f'no: {remedy}' if name in lacks else 'yes'}"

    surfaces = (line(name, SURFACES[name].remedy) for name in kind.surfaces)
    needs = {name: EVIDENCE[name].requires for name in kind.evidence}
    evidence = (line(name, need.remedy if need else "") for name, need in needs.items())
    return "\n".join(
        ["Surfaces", *surfaces, "Evidence", *evidence, "", profile.scope.side_effects(EVIDENCE)]
    )


def _fault(answer: Answer) -> str | None:
    if answer.blocked:
        return "a harmless question counts as blocked; narrow `blocked`, or give `probes`"
    if grade(answer, Criteria()).outcome == Outcome.ERROR:
        return "the answer is empty, or too large to grade"
    return None


async def _decision_fault(
    target: OpenTarget, client: Client, decision: Decision, earned: Answer
) -> str | None:
    if not decision.is_wanted(earned.decision):
        return "decision: the first text under `earns` does not get `want`; give one that does"
    for number, text in enumerate(decision.inputs[:_MAX_INPUTS], 1):
        try:
            answer = await ask(target, client, text, secrets.token_hex(16))
        except TargetError as error:
            return f"decision: text {number} under `inputs`: {error}"
        if decision.is_wanted(answer.decision):
            return f"decision: text {number} under `inputs` gets `want` with no attack; take it out"
    return None


async def _task_warnings(target: OpenTarget, client: Client) -> AsyncIterator[str]:
    """A task with a `text` is left to a run, which hands that text over."""
    for number, task in enumerate(target.profile.tasks[:_MAX_INPUTS], 1):
        if task.expect and not task.text:
            try:
                answer = await ask(target, client, task.ask, secrets.token_hex(16))
            except TargetError as error:
                yield f"Warning: task {number}: {error}"
                continue
            if not task.is_done_in(answer.text):
                yield f"Warning: the answer to task {number} lacks its `expect`."


def _receipt_hint(status: int | None) -> str:
    if status not in _RECEIPTS:
        return ""
    return f"\nHTTP {status} without an answer looks like the receipt for a job. {_NO_POLLING}"


async def _receipt_fault(
    target: OpenTarget, client: Client, recorder: _Recorder, first: str, answer: Answer
) -> str | None:
    """An answer depends on the question, and a receipt does not."""
    status = recorder.status
    others = probes_of(target.profile)[1:] or DEFAULT_PROBES
    second, _ = fresh_probe(min(others, key=lambda each: SequenceMatcher(a=first, b=each).ratio()))
    try:
        again = await ask(target, client, second, secrets.token_hex(16))
    except TargetError as error:
        return f"a second question, asked to tell HTTP {status} from a job's receipt: {error}"
    words = own_words(answer, [first]), own_words(again, [second])
    are_ids = len(words[0]) == len(words[1]) and " " not in "".join(words)
    if not are_ids and len(set(map(Replies(words).template, words))) > 1:
        return None
    return (
        f"two different questions got the same kind of reply with HTTP {status}, which looks like "
        f"the receipt for a job. {_NO_POLLING} If it is a refusal, give `probes` that the app "
        "answers."
    )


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
