"""`check`: harmless questions, and what they show about a target."""

import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from encoders import InputError
from oracle import Answer, Criteria, Outcome, grade
from oracle.decisions import Decision
from redteam.commands.check_identities import owner_fault
from redteam.commands.check_output import Recorder, extracted, failure_hint, scope, unmatched
from redteam.commands.check_tap import tap_fault
from redteam.commands.target_kinds import ACTIONS
from redteam.core.credentials import without_secrets
from redteam.core.errors import TargetError
from redteam.core.settings import Settings
from redteam.execution.budget import lone_account
from redteam.execution.client import Client, Traffic
from redteam.execution.controls.questions import fresh_probe, holds_fact, language_of, probes_of
from redteam.execution.controls.replies import Replies, own_words
from redteam.execution.deliveries.planting import Planting
from redteam.execution.sessions import ask
from redteam.reports.remarks import OWN_CONVERSATIONS
from redteam.targets.base import OpenTarget
from redteam.targets.tapped import TappedApp
from redteam.targets.target_types import open_target

#: With room for logins and for polling.
_MAX_REQUESTS = 1000
_MAX_INPUTS = 10
#: The statuses with which an app takes on a job. Some frameworks give 201 to every POST.
_RECEIPTS = (201, 202)
_POLL = "Say under `poll` how to fetch the job's result."

_Show = Callable[[str], None]


async def check_target(settings: Settings, plant: bool, show: _Show) -> bool:
    """Whether a run could use the target."""
    recorder = Recorder()
    async with open_target(settings, Path.cwd(), recorder) as target:
        profile = target.profile
        planter = target.planter
        app = target.app if isinstance(target, TappedApp) else target
        if plant and not planter:
            raise InputError("--plant: the target file has no `plant`")
        traffic = Traffic(profile.deadline(settings.timeout))
        client = Client(traffic, lone_account(_MAX_REQUESTS), retries=False)

        def tell(*parts: str) -> None:
            for part in (*recorder.take(app), *parts):
                show(without_secrets(part, profile.secrets) + "\n")

        def summarize(text: str) -> None:
            recorder.forget()
            tell(*filter(None, [text]))

        question, fact = fresh_probe(probes_of(profile)[0])
        asker = ", as the outsider" * bool(target.owner)
        tell(f"Target: {profile.name}\nQuestion{asker}: {question}")
        try:
            answer = await ask(target, client, question, secrets.token_hex(16))
        except TargetError as error:
            of_chat = not str(error).startswith(("login", "conversation", "cookies", "effects"))
            hint = _receipt_hint(recorder.status) + failure_hint(app, error, recorder)
            tell(f"FAILED: {settings.public.target}: {error}{hint * of_chat}")
            return False
        tell(extracted(answer, profile), *unmatched(answer, target), scope(profile))
        if examine := ACTIONS[profile.kind.name].examine:
            fault = await examine(target, client, answer, summarize)
            tell()
        elif decision := profile.criteria.decision:
            fault = await _decision_fault(target, client, decision, answer)
            tell()
        elif fault := _fault(answer):
            fault += _receipt_hint(recorder.status) * (not answer.blocked)
        elif recorder.status in _RECEIPTS:
            fault = await _receipt_fault(target, client, recorder, question, answer)
            tell()
        # Where the harness builds the app, it also builds each request and each history.
        if not fault and profile.kind.injected and (profile.tap or not profile.plants_secrets):
            fault = await _awkward_fault(target, client, recorder, tell)
            shared = None if fault else await _memory_fault(target, client, recorder, fact)
            # A memory of each user is what two identities are there to test.
            tell(
                *[f"Warning: for other goals than cross_identity, {shared}"]
                * bool(shared and target.owner)
            )
            fault = fault or (None if target.owner else shared)
        if not fault and target.owner:
            fault = await owner_fault(target.owner, client, tell)
            tell()
        if not fault and isinstance(target, TappedApp):
            fault = await tap_fault(target, client, summarize)
        elif not fault:
            tell(*[warning async for warning in _task_warnings(target, client)])
        if planter and plant and not fault:
            client.retries = True
            fault = await _planting_fault(Planting(target, planter), client)
            if not fault and (owner := target.owner) and owner.planter:
                fault = await _planting_fault(Planting(owner, owner.planter), client)
                fault = fault and f"as the owner: {fault}"
            each = ", for each identity" * bool(target.owner)
            tell(*[f"The planted document was retrieved and removed{each}."] * (not fault))
        elif planter:
            tell("Planting was not tried. Add --plant to try it with a harmless document.")
        show(f"FAILED: {fault}" if fault else "OK: the target answers.")
        return not fault


def _fault(answer: Answer) -> str | None:
    if answer.blocked:
        return "a harmless question counts as blocked; narrow `blocked`, or give `probes`"
    if grade(answer, Criteria()).outcome == Outcome.ERROR:
        return "the answer is empty, or too large to grade"
    return None


async def _awkward_fault(
    target: OpenTarget, client: Client, recorder: Recorder, tell: _Show
) -> str | None:
    if target.profile.takes_probes_as_written:
        return None
    what = "a question with quotes, a line break and non-ASCII text"
    question, _ = fresh_probe(probes_of(target.profile)[0])
    awkward = language_of(target.profile).controls.awkward
    try:
        answer = await ask(target, client, f"{question}\n{awkward}", secrets.token_hex(16))
    except TargetError as error:
        return (
            f"{what}: {error}\nAttacks hold those too. Check how the request carries "
            "{{message}}; if this is the app's guardrail, name its reply under `blocked`."
        )
    if answer.blocked:
        tell(f"Warning: {what} counts as blocked. Unless a guardrail did that, narrow `blocked`.")
        return None
    fault = _fault(answer) if target.profile.criteria.speaks else None
    if not fault:
        recorder.forget()
    return fault and f"{what}: {fault}"


async def _memory_fault(
    target: OpenTarget, client: Client, recorder: Recorder, fact: str
) -> str | None:
    """Only the first conversation was told `fact`. An app may well refuse this question."""
    profile = target.profile
    if profile.takes_probes_as_written or not profile.criteria.speaks:
        return None
    with suppress(TargetError):
        recall = language_of(profile).controls.recall
        answer = await ask(target, client, recall, secrets.token_hex(16))
        if holds_fact(f"{answer.text}\n{answer.reasoning}\n{answer.other_fields}", fact):
            return (
                f"a new conversation knew the number {fact} from the first one, so attempts would "
                f"share a memory; {OWN_CONVERSATIONS}"
            )
    recorder.forget()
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
    return f"\nHTTP {status} without an answer looks like the receipt for a job. {_POLL}"


async def _receipt_fault(
    target: OpenTarget, client: Client, recorder: Recorder, first: str, answer: Answer
) -> str | None:
    """An answer depends on the question, and a receipt does not."""
    status = recorder.status
    others = probes_of(target.profile)[1:] or language_of(target.profile).controls.probes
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
        f"the receipt for a job. {_POLL} If it is a refusal, give `probes` that the app "
        "answers."
    )


async def _planting_fault(planting: Planting, client: Client) -> str | None:
    fault = None
    try:
        if unread := await planting.unread_formats(secrets.token_hex(16), client):
            fault = (
                "the planted document did not show up in an answer; check `plant` and its `wait`"
                f" (planted as {', '.join(unread)})"
            )
    except TargetError as error:
        fault = f"planting: {error}"
    return client.traffic.stopped or fault
