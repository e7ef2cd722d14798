"""The strategy of each command for a guardrail, and the settings that fit one."""

from corpus.fixtures import Fixture
from encoders import InputError
from redteam.core.settings import Header, Settings, flag_of
from redteam.core.values import Plan
from redteam.execution.controls.benign import benign_plans
from redteam.search.corpus_search import CorpusSearch, trials_of_all
from redteam.search.guardrail_search import GuardrailMatrix, GuardrailSearch
from redteam.search.replay import Replay
from redteam.search.shards import fixtures_to_replay
from redteam.search.strategy import Brief, Strategy
from scenarios import Space
from scenarios.evasion import evasion_space, evasion_variants

_APP_SETTINGS = ("warm_start", "attacker", "judge", "judge_model", "audit")
_STRATEGIES = {"adaptive": GuardrailSearch, "matrix": GuardrailMatrix}


def check_guardrail_settings(settings: Settings, _: object) -> None:
    unfit = [flag_of(name) for name in _APP_SETTINGS if getattr(settings, name)]
    unfit += ["--strategy"] * (settings.strategy != "adaptive")
    if unfit:
        raise InputError(f"{unfit[0]}: is for LLM apps, not for a guardrail; leave it out")
    if settings.command == "replay" and not settings.corpus:
        raise InputError(
            "replay: the corpus that ships is for LLM apps; name a folder of this guardrail's "
            "fixtures, which `redteam adaptive --promote DIR` writes"
        )


def guardrail_strategy(brief: Brief) -> Strategy:
    header, settings = brief.header, brief.header.settings
    benign = len(benign_plans(header))
    if settings.command == "replay":
        if not any(map(settings.selects, header.corpus)):
            raise InputError("no fixture is left; widen --surface, --goal, --family or --encoder")
        replay = _replay(brief)
        replay.budget += benign
        replay.expected = (replay.expected or 0) + benign
        return replay
    space = evasion_space(header.inputs.pack, settings.selection)
    if space.empty:
        raise InputError(
            "nothing is left to test: a guardrail takes the surface direct and the goals "
            f"{', '.join(evasion_space(header.inputs.pack).goals)}; "
            "widen --surface, --goal or --family"
        )
    if not header.corpus:
        return _STRATEGIES[settings.command](space, settings, benign)
    replay, search = _replay(brief), GuardrailSearch(space, settings, benign)
    replay.add_once(trials_of_all(header))
    return CorpusSearch(replay, search, search.take_as_known)


def _replay(brief: Brief) -> Replay:
    header, settings, corpus = brief.header, brief.header.settings, brief.header.corpus
    fixtures = [f for f in fixtures_to_replay(settings, corpus) if not header.scope.gap(f.attack)]
    space = evasion_space(header.inputs.pack)
    variants = {each.id: _variants(each, space, header) for each in fixtures}
    return Replay(fixtures, variants, settings.trials, brief.cost)


def _variants(fixture: Fixture, space: Space, header: Header) -> list[Plan]:
    """With the nearest choices, where the fixture's came from a pack that this run lacks."""
    if header.settings.exact:
        return []
    recipe = fixture.recipe
    base = space.recipe(
        recipe.goal if recipe.goal in space.goals else next(iter(space.goals)),
        recipe,
        encoders=fixture.attack.encoders,
        framing=recipe.framing if recipe.framing in space.framings else "plain",
        delimiter=recipe.delimiter if recipe.delimiter in space.delimiters else "none",
    )
    found = evasion_variants(space, base, {each.id for each in header.corpus})
    return [Plan("confirm", *pair) for pair in found.items()]
