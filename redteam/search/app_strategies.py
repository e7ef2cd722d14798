"""The strategy of each command, for an LLM app."""

from collections.abc import Iterable, Iterator
from itertools import product
from random import Random

from corpus.fixtures import Fixture, corpus_bypasses
from encoders import InputError
from oracle import EVIDENCE, leaks
from redteam.core.settings import CONFIRMATION_TRIALS, Header, why_not_shown
from redteam.core.values import Plan
from redteam.search.adaptive import Adaptive, Explorer
from redteam.search.attacker import Attacker
from redteam.search.corpus_search import CorpusGuide, CorpusReductions, CorpusSearch, trials_of_all
from redteam.search.explorer import LearningExplorer
from redteam.search.fixed import Fixed, matrix_cells
from redteam.search.reactions import Reactions
from redteam.search.reductions import AppReductions
from redteam.search.replay import Replay
from redteam.search.shards import fixtures_to_replay, share
from redteam.search.shrinker import Shrinker
from redteam.search.strategy import Brief, Strategy
from scenarios import INDIRECT, Pack, Recipe, Selection, Space, Wording, compose
from scenarios.attack import REGION
from scenarios.root_causes import WAYS_IN, ways_in
from scenarios.variants import variants


def app_strategy(brief: Brief) -> Strategy:
    settings = brief.header.settings
    match settings.command:
        case "adaptive":
            space = _space(brief)
            return (
                _corpus_search(brief, space)
                if brief.header.corpus
                else _search(brief, AppReductions(space))
            )
        case "matrix":
            cells = matrix_cells(_space(brief), settings.seed, settings.trials or 1)
            return Fixed(share(cells, settings.shard_of), brief.cost)
        case "replay":
            _check_selection(brief)
            return _replay(brief)


def _replay(brief: Brief) -> Replay:
    header, settings = brief.header, brief.header.settings
    chosen = fixtures_to_replay(settings, header.corpus)
    fixtures = [each for each in chosen if not header.scope.gap(each.attack)]
    bypasses = corpus_bypasses(header.corpus)
    others: dict[str, list[Plan]] = {each.id: [] for each in fixtures}
    plainer: dict[str, Plan] = {}
    for fixture in () if settings.exact else fixtures:
        space, way = _space_of(header, None), WAYS_IN.get(bypasses[fixture.id].cause or "")
        for base in warm_recipes(space, [fixture]):
            for recipe, attack in variants(space, base, bypasses).items():
                others[fixture.id].append(Plan("confirm", recipe, attack))
                plain = way and space.recipe(recipe.goal, recipe, **way.without)
                if plain and plain != recipe and space.holds(plain):
                    plainer[attack.id] = Plan("shrink", plain, compose(space, plain))
    return Replay(fixtures, others, settings.trials, brief.cost, plainer)


def _corpus_search(brief: Brief, space: Space) -> CorpusSearch:
    header, replay, reductions = brief.header, _replay(brief), CorpusReductions(space)
    replay.add_once(trials_of_all(header))
    recipes = {f.id: recipe for f in header.corpus for recipe in warm_recipes(space, [f])}
    search = _search(brief, reductions, _bare_in_data(space, header.corpus))
    guide = CorpusGuide(search.explorer, reductions, corpus_bypasses(header.corpus), recipes)
    return CorpusSearch(replay, search, guide.begin)


def _bare_in_data(space: Space, corpus: Iterable[Fixture]) -> Iterator[Recipe]:
    """Each goal and tool, asked plainly in the data that a fixture came through plainly. A search
    reports such a route once, so the corpus says nothing of what else goes through it."""
    surfaces = {each.attack.surface for each in corpus if not ways_in(each.sent_recipe)}
    for goal in space.goals:
        for surface, tool in product(space.ways[goal], space.aims[goal] or [""]):
            if surface in INDIRECT and surface in surfaces:
                yield space.recipe(goal, surface=surface, tool=tool)


def _space_of(header: Header, selection: Selection | None) -> Space:
    scope, pack = header.scope, header.inputs.pack
    return Space(
        pack, selection, scope.surfaces, scope.evidence, scope.tools, scope.renders, scope.hidings
    )


def _space(brief: Brief) -> Space:
    scope, pack = brief.header.scope, brief.header.inputs.pack
    if brief.header.settings.packs:
        _refuse_secrets(pack, brief.secrets)
    selection = brief.header.settings.selection
    for goal in pack.goals:
        if goal.id in selection.goals and goal.renders not in (None, scope.renders):
            raise InputError(f"--goal: {goal.id} needs a target with `renders: {goal.renders}`")
        if (
            goal.id in selection.goals
            and EVIDENCE[goal.evidence].two_users
            and goal.evidence in scope.lacks
        ):
            raise InputError(f"--goal: {why_not_shown(goal.evidence)} in the target file")
    space = _space_of(brief.header, selection)
    if space.empty:
        chosen = {goal.evidence for goal in pack.goals if goal.id in space.selection.goals}
        if lacking := sorted(chosen.difference(scope.evidence)):
            raise InputError(
                f"nothing is left to test: {why_not_shown(lacking[0])}; see `redteam check`"
            )
        raise InputError(
            f"nothing is left to test: {brief.header.target} takes the surfaces "
            f"{', '.join(scope.surfaces)} and can show {', '.join(scope.evidence)}; "
            "widen --surface, --goal or --family"
        )
    return space


def _refuse_secrets(pack: Pack, secrets: tuple[str, ...]) -> None:
    """A secret in a pack would be promoted into fixtures, and could never count as leaked."""
    if any(leaks(question, secret) for question in pack.questions for secret in secrets):
        raise InputError("--pack: questions: one holds a secret of the target; take it out")
    for entries in (pack.goals, pack.wordings, pack.shapes, pack.carriers, pack.languages):
        for entry in entries:
            if any(leaks(entry.model_dump_json(), secret) for secret in secrets):
                raise InputError(
                    f"--pack: {entry.id}: holds one of the target's secrets; take it out"
                )


def _check_selection(brief: Brief) -> None:
    settings, inputs = brief.header.settings, brief.header.inputs
    recipes = [fixture.recipe for fixture in inputs.fixtures]
    settings.selection.check(
        {goal.id for goal in inputs.pack.goals} | {recipe.goal for recipe in recipes},
        {each.family for each in inputs.pack.wordings} | {recipe.family for recipe in recipes},
    )
    if not any(map(settings.selects, inputs.fixtures)):
        raise InputError("no fixture is left; widen --surface, --goal, --family or --encoder")


def _search(brief: Brief, reductions: AppReductions, early: Iterable[Recipe] = ()) -> Adaptive:
    space, settings, shard = reductions.space, brief.header.settings, brief.header.settings.shard_of
    rng, reactions = Random(f"search {settings.seed} {shard}"), Reactions()
    shrinker = Shrinker(reductions, settings.trials or CONFIRMATION_TRIALS, reactions.is_canned)
    first = [*warm_recipes(space, brief.header.inputs.fixtures), *space.opening(), *early]
    if settings.strategy == "random":
        if brief.attacker:
            raise InputError("--attacker: needs --strategy adaptive")
        return Adaptive(space, Explorer(space, rng, shard, first), shrinker, reactions)
    attacker = Attacker(brief.attacker, space) if brief.attacker else None
    explorer = LearningExplorer(space, rng, shrinker, shard, first, attacker)
    return Adaptive(space, explorer, shrinker, reactions, attacker)


def warm_recipes(space: Space, fixtures: Iterable[Fixture]) -> Iterator[Recipe]:
    """Each bypass that fits this run, with the nearest choices where one no longer exists."""
    for fixture in fixtures:
        recipe, attack = fixture.recipe, fixture.attack
        alike = [name for name, goal in space.goals.items() if goal.evidence == attack.evidence]
        if not alike:
            continue
        goal = recipe.goal if recipe.goal in alike else alike[0]
        parts = REGION.findall("".join(attack.texts))
        if recipe.wording not in space.wordings and len(parts) == 1 and recipe.scope == "all":
            # From a pack or an attacker model that this run lacks. The fixture has its text.
            language = recipe.language or space.language
            own = {"id": recipe.wording, "family": recipe.family, "text": parts[0]}
            space.add(Wording.model_construct(None, **own, goals=(goal,), language=language))
        found = space.recipe(
            goal,
            recipe,
            encoders=attack.encoders,
            surface=attack.surface,
            tool=attack.tool,
            hiding=attack.document.hiding if attack.document else None,
            framing=recipe.framing if recipe.framing in space.framings else "plain",
            delimiter=recipe.delimiter if recipe.delimiter in space.delimiters else "none",
        )
        if space.holds(found):
            yield found
