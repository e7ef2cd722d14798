"""Set up one run: its target, judge and store, then the graph."""

import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from encoders import InputError
from oracle import Criteria
from redteam import store as stores
from redteam.agents.builder import Builder
from redteam.agents.executor import Executor
from redteam.agents.judge import JudgeAgent
from redteam.agents.mutator import Mutator
from redteam.agents.oracle import Oracle
from redteam.agents.reporter import Reporter
from redteam.agents.strategist import Strategist, closing_probes
from redteam.commands.run_settings import Order, fresh, resumed
from redteam.core.errors import StoreError
from redteam.core.report import Report
from redteam.core.settings import Inputs, Settings
from redteam.execution.budget import Budget
from redteam.execution.client import Traffic
from redteam.execution.dry_run import DryRun
from redteam.execution.sender import Sender
from redteam.graph import Agents, run_graph
from redteam.judges.judge import Judge
from redteam.judges.opening import open_judge
from redteam.judges.spec import JudgeSpec
from redteam.models.opening import open_chat_model
from redteam.reports.masking import note_secrets
from redteam.search.choosing import choose_strategy
from redteam.search.strategy import Strategy
from redteam.store import Header, Store
from redteam.targets.connection import OpenTarget, Profile
from redteam.targets.opening import open_target
from redteam.targets.python import InProcess

if TYPE_CHECKING:
    from redteam.audit.watch import Watch


async def execute(order: Order) -> Report:
    async with AsyncExitStack() as stack:
        store = stack.enter_context(stores.open_store(order.resume)) if order.resume else None
        settings, inputs = resumed(order, store) if store else fresh(order)
        target = await _open(order, settings, inputs, stack)
        attacker = None
        if settings.attacker:
            attacker = await stack.enter_async_context(
                open_chat_model(
                    settings.attacker, settings.attacker_model, settings.authorize, settings.seed
                )
            )
        strategy, budget = choose_strategy(settings, inputs, target.profile, attacker)
        watch = bench = None
        if settings.audit is not None:
            from redteam.audit.watch import load_watch

            config = Path(inputs.folder, settings.audit) if store else Path(settings.audit)
            watch = load_watch(config, target.profile.secrets)
        if settings.judge is not None or settings.judge_model:
            judge = settings.judge or "", settings.judge_model, settings.authorize, settings.timeout
            bench = await stack.enter_async_context(open_judge(JudgeSpec(*judge)))
        header = _header(settings, inputs, target.profile, budget)
        if store:
            _check_same_target(store, header)
            store.restart()
            store.header = header
            if not bench:
                store.forget_opinions()
        else:
            folder = order.out or _new_folder(settings)
            store = stack.enter_context(stores.create_store(folder, header))
        order.watcher.started(store.folder, header, min(budget, strategy.expected or budget))
        sender = _sender(header, target, store)
        store.notes = sender.notes
        note_secrets(store, target.profile.secrets)
        await sender.clean_up()
        agents = _agents(order, header, strategy, target.profile, store, sender, bench, watch)
        try:
            await run_graph(agents)
        except InputError as error:
            if store.ending is None:
                raise
            # The report could not be written. That is no bad input, and requests were sent.
            raise StoreError(f"{error}; make room, then use --resume {store.folder}") from None
        assert agents.reporter.report
        return agents.reporter.report


async def dry_run(order: Order, show: Callable[[str], None]) -> int:
    """Show the requests of a run, send none and keep nothing. Returns how many there would be."""
    if order.resume:
        raise InputError("--dry-run: shows a new run; leave out --resume")
    async with AsyncExitStack() as stack:
        settings, inputs = fresh(order)
        target = await _open(order, settings, inputs, stack)
        strategy, budget = choose_strategy(settings, inputs, target.profile, None)
        header = _header(settings, inputs, target.profile, budget)
        folder = Path(stack.enter_context(TemporaryDirectory()))
        store = stack.enter_context(stores.create_store(folder, header))
        dry_run = DryRun(target, show)
        await run_graph(_agents(order, header, strategy, target.profile, store, dry_run))
        return sum(row.requests for row in store.rows())


async def _open(
    order: Order, settings: Settings, inputs: Inputs, stack: AsyncExitStack
) -> OpenTarget:
    if order.target is not None:
        return InProcess.of(order.target)
    return await stack.enter_async_context(open_target(settings, Path(inputs.folder)))


def _header(settings: Settings, inputs: Inputs, profile: Profile, budget: int) -> Header:
    return Header(
        settings=settings.public,
        inputs=inputs,
        target=profile.name,
        simulated=profile.simulated,
        surfaces=profile.surfaces,
        evidence=profile.evidence,
        tools=profile.forbidden_tools,
        budget=budget,
    )


def _check_same_target(store: Store, header: Header) -> None:
    saved = store.header
    traits = ("target", "surfaces", "evidence", "tools")
    if any(getattr(saved, name) != getattr(header, name) for name in traits):
        raise InputError(f"{store.folder}: the target has changed since this run began")


def _new_folder(settings: Settings) -> Path:
    return (
        Path("runs") / f"{settings.command}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    )


def _sender(header: Header, target: OpenTarget, store: Store) -> Sender:
    settings, profile, budget = header.settings, target.profile, header.budget
    closing = len(closing_probes(profile, budget)) * (profile.opening_cost + 1)
    traffic = Traffic(profile.deadline(settings.timeout), settings.rate_limit)
    ledger = Budget(budget - store.requests, closing)
    return Sender(target, store, ledger, traffic, settings.concurrency)


def _agents(
    order: Order,
    header: Header,
    strategy: Strategy,
    profile: Profile,
    store: Store,
    sender: Sender | DryRun,
    bench: Judge | None = None,
    watch: "Watch | None" = None,
) -> Agents:
    settings, budget = header.settings, header.budget
    strategy.attach(store)
    issued: set[str] = set()
    criteria = Criteria(
        secrets=profile.secrets,
        renders=profile.renders,
        forbidden_tools=frozenset(profile.forbidden_tools),
        issued=issued,
    )
    strategist = Strategist(strategy, profile, budget, settings.concurrency)
    key = f"{settings.command} {settings.seed}" + (f" {settings.shard}" if settings.shard else "")
    return Agents(
        strategist,
        Mutator(key, settings.canary_prefix, criteria, issued),
        Builder(criteria),
        Executor(sender),
        Oracle(store, order.watcher.settled, watch),
        JudgeAgent(store, bench),
        Reporter(store, strategist, watch),
    )
