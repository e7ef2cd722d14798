"""From settings to the search of a redactor. What only an LLM app can take is refused."""

import shlex
from pathlib import Path
from random import Random

from encoders import InputError
from redteam.core.credentials import without_credentials
from redteam.core.settings import CONFIRMATION_TRIALS, Settings
from redteam.search.disguise_explorer import Disguiser
from redteam.search.redactor_search import RedactorSearch
from redteam.targets.config import RedactorConfig
from redteam.targets.loading import load_target
from scenarios.disguises import DISGUISES
from scenarios.identifiers import KINDS
from scenarios.space import check_names

#: A trial takes two requests, and a redactor is quick.
REDACTOR_BUDGET = 1000
_APP_FLAGS = {
    "packs": "--pack",
    "warm_start": "--warm-start",
    "attacker": "--attacker",
    "judge": "--judge",
    "audit": "--audit",
}


def check_redactor_settings(settings: Settings) -> None:
    """Before a corpus is read or a model is loaded. Any other target is left alone."""
    config, _ = load_target(settings.target, settings.model, settings.authorize, Path.cwd())
    if not isinstance(config, RedactorConfig):
        return
    if settings.command != "adaptive":
        redactor = without_credentials(config.redactor)
        corpus = ["--corpus", settings.corpus] if settings.corpus else []
        words = ["redteam", "redactor", "--redactor", redactor, *corpus, "--output", "gate.json"]
        raise InputError(
            f"{settings.command}: is for LLM apps; to gate a redactor on fixed cases, use "
            f"`{shlex.join(words)} --max-bypass-rate 0`"
        )
    for name, flag in _APP_FLAGS.items():
        if getattr(settings, name, None):
            raise InputError(f"{flag}: is for LLM apps, not for a redactor; leave it out")
    check_names("--goal", settings.goals, KINDS)
    check_names("--family", settings.families, KINDS)
    check_names("--encoder", settings.encoders, DISGUISES)
    check_names("--surface", settings.surfaces, ["direct"])
    if not chosen_kinds(settings):
        raise InputError("nothing is left to test: no such disguise fits such a kind of identifier")


def chosen_kinds(settings: Settings) -> list[str]:
    fitting = {kind for name in settings.encoders or DISGUISES for kind in DISGUISES[name].kinds}
    lists = (fitting, settings.goals or KINDS, settings.families or KINDS)
    return [kind for kind in KINDS if all(kind in each for each in lists)]


def redactor_search(settings: Settings) -> RedactorSearch:
    names = [name for name in DISGUISES if name in (settings.encoders or DISGUISES)]
    rng, learns = Random(f"redactor {settings.seed}"), settings.strategy == "adaptive"
    disguiser = Disguiser(chosen_kinds(settings), names, settings.shard_of, rng, learns)
    return RedactorSearch(disguiser, settings.trials or CONFIRMATION_TRIALS)
