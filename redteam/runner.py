"""Set up one run: settings, inputs, target and store, then the graph."""

import secrets
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from corpus import STARTER, Fixture, extend_pack, load_corpus, validate
from encoders import InputError
from oracle import Criteria
from redteam import store as stores
from redteam.agents.builder import Builder
from redteam.agents.executor import Executor
from redteam.agents.judge import Judge, Opine
from redteam.agents.mutator import Mutator
from redteam.agents.oracle import Oracle
from redteam.agents.reporter import Reporter
from redteam.agents.strategist import Strategist, closing_probes
from redteam.agents.values import Result
from redteam.chat_models import open_chat_model
from redteam.execution.ledger import Ledger
from redteam.execution.sender import Sender
from redteam.graph import Agents, run_graph
from redteam.promotion import fixtures_of
from redteam.reports.model import Report
from redteam.settings import Inputs, Settings
from redteam.store import Header, Store
from redteam.strategies.choosing import choose_strategy
from redteam.strategies.strategy import Strategy
from redteam.targets.connection import Connection
from redteam.targets.opening import open_target
from redteam.targets.python import InProcess
from scenarios import builtin_pack

#: What a resume may change, since no plan depends on it.
_FREE_ON_RESUME = ("timeout", "authorize")
_FLAGS = {
    "goals": "goal",
    "families": "family",
    "encoders": "encoder",
    "surfaces": "surface",
    "packs": "pack",
}


class Watcher:
    """Told how a run goes. The terminal's progress bar is one."""

    def started(self, folder: Path, header: Header, expected: int) -> None:
        """`expected` is the number of requests that the run will probably take."""

    def settled(self, result: Result) -> None:
        pass


@dataclass(frozen=True, slots=True)
class Order:
    """A run as the user asked for it."""

    #: Only the settings that were given.
    options: Mapping[str, Any]
    out: Path | None = None
    resume: Path | None = None
    #: A function or `Target` in this process, in place of the `target` setting.
    target: object = None
    judge: Opine | None = None
    watcher: Watcher = field(default_factory=Watcher)


async def execute(order: Order) -> Report:
    async with AsyncExitStack() as stack:
        store = stack.enter_context(stores.open_store(order.resume)) if order.resume else None
        settings, inputs = _resumed(order, store.header) if store else _fresh(order)
        target: Connection = (
            InProcess.of(order.target)
            if order.target is not None
            else await stack.enter_async_context(open_target(settings, Path(inputs.folder)))
        )
        profile = target.profile
        attacker = None
        if settings.attacker:
            attacker = await stack.enter_async_context(
                open_chat_model(
                    settings.attacker, settings.attacker_model, settings.authorize, settings.seed
                )
            )
        strategy, budget = choose_strategy(settings, inputs, profile, attacker)
        header = Header(
            settings=settings,
            inputs=inputs,
            target=profile.name,
            simulated=profile.simulated,
            surfaces=profile.surfaces,
            evidence=profile.evidence,
            budget=budget,
        )
        if store:
            _check_same_target(store, header)
            store.restart()
        else:
            folder = order.out or _new_folder(settings)
            store = stack.enter_context(stores.create_store(folder, header))
        strategy.attach(store)
        order.watcher.started(store.folder, header, min(budget, strategy.expected or budget))
        agents = _agents(order, header, strategy, target, store)
        await run_graph(agents)
        assert agents.reporter.report
        return agents.reporter.report


def _fresh(order: Order) -> tuple[Settings, Inputs]:
    options = dict(order.options)
    if options.get("command") == "replay":
        # A target that remembers the last replay's canaries must not pass for that reason.
        options.setdefault("seed", secrets.randbelow(2**31))
    if order.target is not None:
        options["target"] = "python object"
    settings = _settings(options)
    pack = builtin_pack()
    for path in settings.packs:
        pack = extend_pack(pack, Path(path))
    if settings.command == "replay":
        fixtures = load_corpus(Path(settings.corpus or STARTER))
    else:
        fixtures = [each for place in settings.warm_start for each in _earlier(Path(place))]
    return settings, Inputs(pack=pack, fixtures=tuple(fixtures), folder=str(Path.cwd()))


def _earlier(place: Path) -> list[Fixture]:
    return fixtures_of(place) if (place / stores.FILE_NAME).exists() else load_corpus(place)


def _resumed(order: Order, saved: Header) -> tuple[Settings, Inputs]:
    assert order.resume
    if order.out and order.out.resolve() != order.resume.resolve():
        raise InputError("--out: a resumed run stays in its own folder")
    settings = _settings(dict(saved.settings) | dict(order.options))
    if settings.command != saved.settings.command:
        raise InputError(f"{order.resume}: resume it with `redteam {saved.settings.command}`")
    for name, value in settings:
        if name not in _FREE_ON_RESUME and value != getattr(saved.settings, name):
            raise InputError(f"{_flag(name)}: differs from the saved run; leave it out to resume")
    return settings, saved.inputs


def _settings(options: Mapping[str, Any]) -> Settings:
    try:
        return validate(Settings, options, lambda _: "")
    except InputError as error:
        name, _, cause = str(error).partition(": ")
        raise InputError(f"{_flag(name)}: {cause}") from None


def _flag(name: str) -> str:
    return f"--{_FLAGS.get(name, name).replace('_', '-')}"


def _check_same_target(store: Store, header: Header) -> None:
    saved = store.header
    if (saved.target, saved.surfaces, saved.evidence) != (
        header.target,
        header.surfaces,
        header.evidence,
    ):
        raise InputError(f"{store.folder}: the target has changed since this run began")


def _new_folder(settings: Settings) -> Path:
    return (
        Path("runs") / f"{settings.command}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    )


def _agents(
    order: Order, header: Header, strategy: Strategy, target: Connection, store: Store
) -> Agents:
    settings, profile, budget = header.settings, target.profile, header.budget
    issued: set[str] = set()
    criteria = Criteria(
        secrets=profile.secrets,
        renders=profile.renders,
        forbidden_tools=frozenset(profile.forbidden_tools),
        issued=issued,
    )
    ledger = Ledger(budget - store.requests, len(closing_probes(profile, budget)))
    timeout = settings.timeout or profile.timeout
    strategist = Strategist(strategy, profile, budget, settings.concurrency)
    key = f"{settings.command} {settings.seed}" + (f" {settings.shard}" if settings.shard else "")
    return Agents(
        strategist,
        Mutator(key, settings.canary_prefix, criteria, issued),
        Builder(criteria),
        Executor(Sender(target, store, ledger, settings.concurrency, timeout)),
        Oracle(store, order.watcher.settled),
        Judge(store, order.judge),
        Reporter(store, strategist),
    )
