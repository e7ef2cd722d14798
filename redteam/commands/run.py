"""`adaptive`, `matrix` and `replay`: set up a run's target, strategy and store, then its graph."""

import secrets
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from corpus.fixtures import check_corpus_folder
from encoders import InputError
from oracle import EVIDENCE, leaks
from redteam.agents.builder import Builder
from redteam.agents.executor import Executor
from redteam.agents.judge import JudgeAgent
from redteam.agents.mutator import Mutator
from redteam.agents.oracle import Oracle
from redteam.agents.recorder import Recorder
from redteam.agents.reporter import Reporter
from redteam.agents.scanner import Scanner
from redteam.agents.state import Round
from redteam.agents.strategist import Strategist
from redteam.commands.resume import reopen
from redteam.commands.run_settings import fresh, resumed
from redteam.commands.target_kinds import ACTIONS
from redteam.core.errors import StoreError
from redteam.core.report import Report
from redteam.core.settings import Controls, Header, Inputs, Scope, Settings
from redteam.core.values import Result
from redteam.execution.deliveries import Deliveries
from redteam.execution.dry_run import DryRun
from redteam.execution.sender import Sender
from redteam.graph import Agent, run_graph
from redteam.judges.judge import Judge, JudgeRecord, JudgeSpec, open_judge
from redteam.models.opening import ChatModel, open_chat_model
from redteam.reports.masking import has_lost_a_secret, note_secrets
from redteam.search.strategy import Brief, Strategy
from redteam.store import Store, create_store, write_store
from redteam.targets.base import Profile
from redteam.targets.python import InProcess
from redteam.targets.target_types import open_target
from scenarios import Pack, in_language, with_topics


class Watcher:
    """Told how a run goes. The terminal's progress bar is one."""

    def started(self, folder: Path, header: Header, expected: int) -> None:
        """`expected` is the number of requests that the run will probably take."""

    def settled(self, result: Result) -> None:
        pass


async def run(
    options: Mapping[str, Any],
    out: Path | None = None,
    resume: Path | None = None,
    *,
    target: object = None,
    watcher: Watcher | None = None,
    promote_to: Path | None = None,
) -> Report:
    """`options` are the settings that were given. `target` is a function or a `Target` in this
    process. `promote_to` is only checked, so that no run is paid for before it is refused."""
    watcher = watcher or Watcher()
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        store = stack.enter_context(write_store(resume)) if resume else None
        settings, inputs = (
            resumed(options, store, out) if store else fresh(options, target is not None)
        )
        if target is None:
            deliveries = Deliveries(await enter(open_target(settings, Path(inputs.folder))))
        else:
            deliveries = Deliveries(InProcess.of(target))
        profile, attacker, judge = deliveries.target.profile, None, None
        if promote_to:
            check_corpus_folder(promote_to)
            ACTIONS[profile.kind.name].add(promote_to, [])
        if settings.attacker:
            model = settings.attacker, settings.attacker_model, settings.authorize, settings.seed
            attacker = await enter(open_chat_model(*model))
        scope = _stored_scope(store, profile) if store else _scope(profile, settings, inputs)
        strategy, header = _plan(settings, inputs, scope, deliveries, attacker)

        agents: dict[str, Agent] = {}
        if settings.audit is not None:
            # The privacy checks take long to import.
            from redteam.agents.auditor import Auditor
            from redteam.audit.auditor import Watch

            config = Path(inputs.folder, settings.audit) if store else Path(settings.audit)
            agents["auditor"] = Auditor(Watch(config, profile.secrets))
        if settings.judge is not None or settings.judge_model:
            spec = settings.judge or "", settings.judge_model, settings.authorize, settings.timeout
            judge = await enter(open_judge(JudgeSpec(*spec)))

        if store:
            header = reopen(store, header)
        else:
            store = stack.enter_context(create_store(out or _new_folder(settings), header))
        watcher.started(
            store.folder, header, min(header.budget, strategy.expected or header.budget)
        )
        note_secrets(store, profile.secrets)
        strategy.attach(store)
        agents |= _judging(judge, store)
        if header.kind.injected:
            agents["scanner"] = Scanner(store.scans())
        agents["recorder"] = Recorder(store, watcher.settled)
        agents["reporter"] = Reporter(store, profile.criteria)
        strategist = Strategist(strategy, header, deliveries, store)
        sender = Sender(deliveries, store, strategist.closing_cost)
        await sender.recover()
        try:
            return (await _run_graph(header, profile, strategist, sender, agents))["report"]
        except InputError as error:
            if store.ending is None:
                raise
            # The report could not be written. That is no bad input, and requests were sent.
            raise StoreError(f"{error}; make room, then use --resume {store.folder}") from None


async def dry_run(options: Mapping[str, Any], show: Callable[[str], None]) -> int:
    """Show the requests of a run, send none and keep nothing. Returns how many there would be."""
    settings, inputs = fresh(options, in_process=False)
    async with open_target(settings, Path(inputs.folder)) as target:
        deliveries = Deliveries(target)
        scope = _scope(target.profile, settings, inputs)
        strategy, header = _plan(settings, inputs, scope, deliveries, None)
        strategist = Strategist(strategy, header, deliveries, None)
        sender = DryRun(deliveries, show)
        goals = (g for g in inputs.pack.goals if g.id in (settings.goals or [g.id]))
        chosen = [
            *(f.attack for f in header.corpus),
            *(() if settings.command == "replay" else goals),
        ]
        show(warning := scope.side_effects({each.evidence for each in chosen}) + "\n")
        await _run_graph(header, target.profile, strategist, sender, {})
        show(warning)
        return sender.requests


def _scope(profile: Profile, settings: Settings, inputs: Inputs) -> Scope:
    named = [goal.evidence for goal in inputs.pack.goals if goal.id in settings.goals]
    fixtures = (*inputs.fixtures, *inputs.corpus)
    return profile.scope_for([*named, *(f.shows or f.attack.evidence for f in fixtures)])


def _stored_scope(store: Store, profile: Profile) -> Scope:
    """A resumed run tests what it began to test, though this version may know more."""
    saved = store.header
    now = profile.scope_for(saved.scope.evidence)
    rerouted = saved.controls and saved.controls.routes != profile.routes
    rerouted = rerouted or saved.tap != profile.tap
    rerouted = rerouted or saved.inputs.pack.language != profile.language
    if saved.target != profile.name or rerouted or not saved.scope.still_holds(now):
        raise InputError(f"{store.folder}: the target has changed since this run began")
    if has_lost_a_secret(store, profile.secrets):
        raise InputError(
            f"{store.folder}: `secrets` lacks a secret that this run began with, so its leaks "
            "would be missed; name the old secret too, or begin a new run"
        )
    return saved.scope


def _plan(
    settings: Settings,
    inputs: Inputs,
    scope: Scope,
    deliveries: Deliveries,
    attacker: ChatModel | None,
) -> tuple[Strategy, Header]:
    profile = deliveries.target.profile
    if settings.token_budget and (profile.simulated or not profile.kind.injected):
        raise InputError(f"--token-budget: {profile.name} counts no tokens; use --budget")
    if profile.tap and profile.tap.model == "obedient" and settings.command != "replay":
        # No app can keep such a model from saying a word, so its answers are tested on request.
        by_call = {name for name in scope.evidence if EVIDENCE[name].by_call}
        goals = tuple(each.id for each in inputs.pack.goals if each.evidence in by_call)
        settings = settings.model_copy(update={"goals": settings.goals or goals})
    header = Header(
        settings=settings.public,
        inputs=inputs.model_copy(update={"pack": _fitted(inputs.pack, profile)}),
        target=profile.name,
        simulated=profile.simulated,
        tap=profile.tap,
        scope=scope,
        budget=settings.budget or 0,
        controls=Controls(
            nonce=secrets.token_hex(16),
            assumed=profile.assume_reached,
            echoes=profile.echoes,
            planted=tuple(name for name, each in deliveries.items() if each.proves_reach),
            routes=dict(profile.routes),
            rests_on_secrets=bool(profile.secrets) and not profile.plants_secrets,
        ),
        created_at=datetime.now(UTC).isoformat(timespec="seconds"),
        version=version("canary-redteam"),
    )
    strategy = ACTIONS[scope.kind].strategy(
        Brief(header, profile.secrets, deliveries.cost, attacker)
    )
    return strategy, header.model_copy(update={"budget": settings.budget or strategy.budget})


def _fitted(pack: Pack, profile: Profile) -> Pack:
    """A probe that holds a secret is no topic, since fixtures would keep it."""
    probes = [p for p in profile.probes if not any(leaks(p, each) for each in profile.secrets)]
    return with_topics(in_language(pack, profile.language), profile.tasks, probes)


def _judging(judge: Judge | None, store: Store) -> dict[str, Agent]:
    if judge is None:
        store.forget_opinions()
        return {}
    if earlier := JudgeRecord.of(store):
        judge.restore(earlier)
    return {"judge": JudgeAgent(judge, store.opinions())}


def _new_folder(settings: Settings) -> Path:
    name = f"{settings.command}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    return Path("runs", name)


async def _run_graph(
    header: Header,
    profile: Profile,
    strategist: Strategist,
    sender: Sender | DryRun,
    more: dict[str, Agent],
) -> Round:
    issued: set[str] = set()
    criteria = replace(profile.criteria, issued=issued)
    async with aclosing(Executor(sender)) as executor:
        agents: dict[str, Agent] = {
            "strategist": strategist,
            "mutator": Mutator(header, criteria, issued, strategist.strategy.replays),
            "builder": Builder(criteria, header.inputs.pack.frames),
            "executor": executor,
            "oracle": Oracle(header, profile),
        }
        return await run_graph(agents | more)
