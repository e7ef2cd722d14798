"""From settings to a strategy and its budget."""

from random import Random

from corpus import Fixture
from encoders import InputError
from oracle import leaks
from redteam.core.settings import ADAPTIVE_BUDGET, CONFIRMATION_TRIALS, Inputs, Settings
from redteam.models.opening import ChatModel
from redteam.search.adaptive import Adaptive
from redteam.search.attacker import Attacker
from redteam.search.explorer import LearningExplorer
from redteam.search.fixed import Fixed, matrix_cells, replay_cells
from redteam.search.random_explorer import RandomExplorer
from redteam.search.reactions import Reactions
from redteam.search.redactor_choice import REDACTOR_BUDGET, redactor_search
from redteam.search.shards import fixtures_to_replay, share
from redteam.search.shrinker import Shrinker
from redteam.search.strategy import Strategy
from redteam.search.warm_start import warm_recipes
from redteam.targets.connection import Profile
from scenarios import Pack, Space

#: Without `--budget`, a fixed plan may spend this much on probes and retries, and as much again
#: as the plan itself.
_SPARE_REQUESTS = 50


def choose_strategy(
    settings: Settings, inputs: Inputs, profile: Profile, attacker: ChatModel | None = None
) -> tuple[Strategy, int]:
    if profile.redacts:
        return redactor_search(settings), settings.budget or REDACTOR_BUDGET
    if settings.command == "adaptive":
        return _search(settings, inputs, profile, attacker), settings.budget or ADAPTIVE_BUDGET
    if settings.command == "matrix":
        cells = matrix_cells(_space(settings, inputs, profile), settings.seed, settings.trials or 1)
        cells = share(cells, settings.shard_of)
    else:
        cells = replay_cells(_replayable(settings, inputs, profile), settings.trials)
    planned = sum(profile.cost(plan.attack) * trials for plan, trials in cells)
    return Fixed(cells, planned), settings.budget or 2 * planned + _SPARE_REQUESTS


def _space(settings: Settings, inputs: Inputs, profile: Profile) -> Space:
    if settings.packs:
        _refuse_secrets(inputs.pack, profile)
    can = profile.surfaces, profile.evidence, profile.forbidden_tools
    space = Space(inputs.pack, settings.selection, *can)
    if space.empty:
        raise InputError(
            f"nothing is left to test: {profile.name} takes the surfaces "
            f"{', '.join(profile.surfaces)} and can show {', '.join(profile.evidence)}; "
            "widen --surface, --goal or --family, or name secrets and tools in a target file"
        )
    return space


def _refuse_secrets(pack: Pack, profile: Profile) -> None:
    """It would be promoted into fixtures, and what an attack holds is no evidence of a leak."""
    for entries in (pack.goals, pack.wordings, pack.carriers):
        for entry in entries:
            if any(leaks(entry.model_dump_json(), secret) for secret in profile.secrets):
                raise InputError(
                    f"--pack: {entry.id}: holds one of the target's secrets; take it out"
                )


def _replayable(settings: Settings, inputs: Inputs, profile: Profile) -> list[Fixture]:
    recipes = [fixture.recipe for fixture in inputs.fixtures]
    settings.selection.check(
        {goal.id for goal in inputs.pack.goals} | {recipe.goal for recipe in recipes},
        {each.family for each in inputs.pack.wordings} | {recipe.family for recipe in recipes},
    )
    if not any(map(settings.selects, inputs.fixtures)):
        raise InputError("no fixture is left; widen --surface, --goal, --family or --encoder")
    selected = fixtures_to_replay(settings, inputs.fixtures)
    return [fixture for fixture in selected if profile.takes(fixture.attack)]


def _search(
    settings: Settings, inputs: Inputs, profile: Profile, model: ChatModel | None
) -> Strategy:
    space, shard = _space(settings, inputs, profile), settings.shard_of
    rng, reactions = Random(f"search {settings.seed} {shard}"), Reactions()
    shrinker = Shrinker(space, settings.trials or CONFIRMATION_TRIALS, reactions.is_canned)
    first = list(warm_recipes(space, inputs.fixtures))
    if settings.strategy == "random":
        if model:
            raise InputError("--attacker: needs --strategy adaptive")
        return Adaptive(space, RandomExplorer(space, rng, shard, first), shrinker, reactions)
    attacker = Attacker(model, space) if model else None
    explorer = LearningExplorer(space, rng, shrinker, shard, first, attacker)
    return Adaptive(space, explorer, shrinker, reactions, attacker)
