"""The settings and inputs of a run, new or resumed, from the options that the user gave."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corpus.benign import LOOKALIKES, load_benign
from corpus.fixtures import STARTER, Fixture, load_corpus
from corpus.packs import extend_pack
from encoders import InputError
from redteam.commands.target_kinds import ACTIONS
from redteam.core.run_folder import STORE_FILE
from redteam.core.settings import IN_PROCESS, Inputs, Settings, checked_settings, flag_of
from redteam.core.target_kinds import APP, TargetKind
from redteam.reports.promotion import fixtures_of
from redteam.store import Store, read_store
from redteam.targets.target_types import load_target
from scenarios import builtin_pack

#: What a resume may change, since no plan depends on it.
_FREE_ON_RESUME = ("timeout", "authorize", "rate_limit", "allow_unclear", "labels")


def fresh(options: Mapping[str, Any], in_process: bool) -> tuple[Settings, Inputs]:
    options = {**options, "target": IN_PROCESS} if in_process else dict(options)
    command = options.get("command", "adaptive")
    if command == "replay" or (command == "adaptive" and options.get("corpus")):
        # A target that remembers the last replay's canaries must not pass for that reason.
        options.setdefault("seed", secrets.randbelow(2**31))
    settings = checked_settings(options)
    kind = APP
    if not in_process:
        # Before a corpus is read or a model is loaded.
        config, _ = load_target(settings.target, settings.model, settings.authorize, Path.cwd())
        kind = config.KIND
        ACTIONS[kind.name].check(settings, config)
    benign = _benign(settings, kind)
    pack = builtin_pack()
    for path in settings.packs:
        pack = extend_pack(pack, Path(path))
    corpus: tuple[Fixture, ...] = ()
    if settings.command == "replay":
        fixtures = _corpus(settings, "target" in options)
    else:
        fixtures = tuple(each for place in settings.warm_start for each in _earlier(Path(place)))
    if settings.command == "adaptive" and settings.corpus is not None:
        corpus = _corpus(settings, "target" in options)
    return settings, Inputs(
        pack=pack, fixtures=fixtures, corpus=corpus, benign=benign, folder=str(Path.cwd())
    )


def _corpus(settings: Settings, has_target: bool) -> tuple[Fixture, ...]:
    if settings.command == "adaptive" and not settings.corpus:
        raise InputError("--corpus: is empty; name a folder of fixtures")
    fixtures = load_corpus(Path(settings.corpus or STARTER))
    if settings.corpus and not has_target and not all(each.found_on for each in fixtures):
        raise InputError(
            f"{settings.corpus}: name the app to replay it on with --target; without that it "
            "would test the built-in demo (--target demo)"
        )
    return tuple(fixtures)


def _benign(settings: Settings, kind: TargetKind) -> dict[int, str]:
    if kind.lets_through:
        return load_benign(
            LOOKALIKES if settings.benign is None else Path(settings.benign).expanduser()
        )
    if settings.benign is not None:
        raise InputError("--benign: is for a target of `type: guardrail`; leave it out")
    return {}


def _earlier(place: Path) -> list[Fixture]:
    if not (place / STORE_FILE).exists():
        return load_corpus(place)
    with read_store(place) as store:
        if (kind := store.header.kind) is not APP:
            raise InputError(
                f"{place}: is a run on a {kind.name}, so it holds no attack on an LLM app"
            )
        return fixtures_of(store, judged=False)


def resumed(options: Mapping[str, Any], store: Store, out: Path | None) -> tuple[Settings, Inputs]:
    saved, ending, folder = store.header, store.ending, store.folder
    if ending and ending.merged:
        raise InputError(f"{folder}: is a merged run; resume its shards, then merge again")
    if out and out.resolve() != folder.resolve():
        raise InputError("--out: a resumed run stays in its own folder")
    settings = checked_settings(dict(saved.settings) | dict(options))
    if settings.command != saved.settings.command:
        raise InputError(f"{folder}: resume it with `redteam {saved.settings.command}`")
    # More budget changes only how the run ends, and an outage may have eaten some.
    free = (*_FREE_ON_RESUME, *["budget"] * ((settings.budget or 0) >= saved.budget))
    if settings.token_budget != saved.settings.token_budget:
        least = saved.settings.token_budget or store.tokens.charged
        if (settings.token_budget or 0) < least:
            raise InputError(f"--token-budget: give this run at least {least}, or leave it out")
        free += ("token_budget",)
    for name, value in settings.public:
        if name not in free and value != getattr(saved.settings, name):
            raise InputError(f"{flag_of(name)}: differs from the saved run; leave it out to resume")
    return settings, saved.inputs
