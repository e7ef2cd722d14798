"""From settings to the search of a redactor. What only an LLM app can take is refused."""

import shlex
from random import Random

from encoders import InputError
from redteam.core.credentials import without_credentials
from redteam.core.settings import CONFIRMATION_TRIALS, Settings, flag_of
from redteam.core.target_kinds import REDACTOR, redactor_gate
from redteam.search.disguise_explorer import DisguiseExplorer
from redteam.search.redactor_search import RedactorSearch
from redteam.search.strategy import Brief, Strategy
from redteam.targets.config import RedactorConfig
from scenarios.disguises import DISGUISES
from scenarios.identifiers import KINDS
from scenarios.redaction import chosen_kinds
from scenarios.space import check_names

_APP_SETTINGS = ("packs", "warm_start", "attacker", "judge", "audit")


def check_redactor_settings(settings: Settings, config: RedactorConfig) -> None:
    if settings.command != "adaptive":
        words = redactor_gate(without_credentials(config.redactor), settings.corpus, "gate.json")
        raise InputError(
            f"{settings.command}: is for LLM apps; to gate a redactor on fixed cases, use "
            f"`redteam {shlex.join(map(str, words))}`"
        )
    for name in _APP_SETTINGS:
        if getattr(settings, name):
            raise InputError(f"{flag_of(name)}: is for LLM apps, not for a redactor; leave it out")
    check_names("--goal", settings.goals, KINDS)
    check_names("--family", settings.families, KINDS)
    check_names("--encoder", settings.encoders, DISGUISES)
    check_names("--surface", settings.surfaces, REDACTOR.surfaces)
    if not chosen_kinds(settings.selection):
        raise InputError("nothing is left to test: no such disguise fits such a kind of identifier")


def redactor_strategy(brief: Brief) -> Strategy:
    settings = brief.settings
    names = [name for name in DISGUISES if name in (settings.encoders or DISGUISES)]
    rng, learns = Random(f"redactor {settings.seed}"), settings.strategy == "adaptive"
    kinds = chosen_kinds(settings.selection)
    explorer = DisguiseExplorer(kinds, names, settings.shard_of, rng, learns)
    return RedactorSearch(explorer, settings.trials or CONFIRMATION_TRIALS)
