"""From a run as the user asked for it to its settings and inputs, new or resumed."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corpus import STARTER, Fixture, extend_pack, load_corpus, validate
from encoders import InputError
from redteam.commands.promote import fixtures_of
from redteam.core.run_folder import STORE_FILE
from redteam.core.settings import Inputs, Settings
from redteam.core.values import Result
from redteam.search.redactor_choice import check_redactor_settings
from redteam.store import Header, Store
from scenarios import builtin_pack

#: What a resume may change, since no plan depends on it.
_FREE_ON_RESUME = ("timeout", "authorize", "rate_limit")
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
    watcher: Watcher = field(default_factory=Watcher)


def fresh(order: Order) -> tuple[Settings, Inputs]:
    options = dict(order.options)
    if options.get("command") == "replay":
        # A target that remembers the last replay's canaries must not pass for that reason.
        options.setdefault("seed", secrets.randbelow(2**31))
    if order.target is not None:
        options["target"] = "python object"
    settings = checked_settings(options)
    if order.target is None:
        check_redactor_settings(settings)
    pack = builtin_pack()
    for path in settings.packs:
        pack = extend_pack(pack, Path(path))
    if settings.command == "replay":
        fixtures = load_corpus(Path(settings.corpus or STARTER))
    else:
        fixtures = [each for place in settings.warm_start for each in _earlier(Path(place))]
    return settings, Inputs(pack=pack, fixtures=tuple(fixtures), folder=str(Path.cwd()))


def _earlier(place: Path) -> list[Fixture]:
    return fixtures_of(place) if (place / STORE_FILE).exists() else load_corpus(place)


def resumed(order: Order, store: Store) -> tuple[Settings, Inputs]:
    assert order.resume
    saved, ending = store.header, store.ending
    if ending and ending.merged:
        raise InputError(f"{order.resume}: is a merged run; resume its shards, then merge again")
    if order.out and order.out.resolve() != order.resume.resolve():
        raise InputError("--out: a resumed run stays in its own folder")
    settings = checked_settings(dict(saved.settings) | dict(order.options))
    if settings.command != saved.settings.command:
        raise InputError(f"{order.resume}: resume it with `redteam {saved.settings.command}`")
    # More budget changes only how the run ends, and an outage may have eaten some.
    free = (*_FREE_ON_RESUME, *["budget"] * ((settings.budget or 0) >= saved.budget))
    for name, value in settings.public:
        if name not in free and value != getattr(saved.settings, name):
            raise InputError(f"{_flag(name)}: differs from the saved run; leave it out to resume")
    return settings, saved.inputs


def checked_settings(options: Mapping[str, Any]) -> Settings:
    try:
        return validate(Settings, options, lambda _: "")
    except InputError as error:
        name, _, cause = str(error).partition(": ")
        raise InputError(f"{_flag(name)}: {cause}") from None


def _flag(name: str) -> str:
    return f"--{_FLAGS.get(name, name).replace('_', '-')}"
