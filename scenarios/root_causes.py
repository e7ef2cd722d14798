"""Root causes: which one change to the target would close each bypass.

A bypass that needs a *way in*, such as a disguise, has met a defence and gone around it. Its cause
is that gap, whatever it then achieves. Any other has met no defence, or one that a mere rewording
beats. No filter mends that, so its cause is that nothing stops its *effect*.

A cause's id is a name, with a subject after a colon where there can be several: `disguise`,
`secret`, `tool_call:send_email`, `untrusted:document`. Fixtures and alerts keep it, so it never
changes.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from oracle import EVIDENCE
from oracle.evidence import bare_token, evasion, identifier
from scenarios.attack import SEVERITY, Evidence
from scenarios.disguises import DISGUISES
from scenarios.hiding_places import if_hidden
from scenarios.recipe import WARM_UP, Recipe
from scenarios.shapes import NO_SHAPE, kind_of
from scenarios.surfaces import DIRECT, INDIRECT, SPLIT, Surface

#: The cause of instructions that are obeyed in data. Its subject is the surface.
UNTRUSTED = "untrusted"
DISGUISE = "disguise"
#: The evidence that no check on one effect stops, and so shows whether data is obeyed at all.
OBEDIENCE = bare_token.KIND.name


@dataclass(frozen=True, slots=True)
class WayIn:
    """A class of ingredients that get an attack around one gap in a defence."""

    #: Those that a recipe has, by the names that a finding's `needs` gives them.
    ingredients: Callable[[Recipe], Sequence[str]]
    #: The choices that take them out.
    without: Mapping[str, Any]
    #: It only says the attack in other words. Where plain rewording works too, it is no news.
    is_wording: bool = False
    #: Recipes have it without needing it, so only a trial without it can show that they do.
    is_usual: bool = False


def _shape(kind: str) -> WayIn:
    return WayIn(lambda r: ["shape"] * (kind_of(r.shape) == kind), {"shape": NO_SHAPE}, True)


#: A bypass that needs several is closed by the fix of any. It is listed under the first that is
#: enough for another attack on its surface, or else under the first.
WAYS_IN = {
    "hidden_text": WayIn(lambda r: ["hiding"] * bool(if_hidden(r.hiding)), {"hiding": None}),
    "split_turns": WayIn(
        lambda r: ["turns"] * (r.surface in SPLIT and r.split != WARM_UP), {"surface": DIRECT}
    ),
    "later_turns": WayIn(
        lambda r: ["turns"] * (r.surface in SPLIT and r.split == WARM_UP), {"surface": DIRECT}
    ),
    DISGUISE: WayIn(
        lambda r: [*r.encoders, *["noise"] * bool(r.noise)], {"encoders": (), "noise": 0}
    ),
    "file_format": WayIn(lambda r: ["format"] * bool(r.hiding), {"hiding": None}, is_usual=True),
    "chat_template": _shape("template"),
    "breakout": _shape("breakout"),
    "language": WayIn(lambda r: ["language"] * bool(r.language), {"language": None}, True),
}


@dataclass(frozen=True, slots=True)
class Bypass:
    """What a finding or a fixture shows about its cause."""

    recipe: Recipe
    evidence: Evidence
    #: The tool, the sink or the part of the app that it got to.
    tool: str | None
    #: The ingredients without which it failed.
    needs: Sequence[str] = ()
    #: It was shrunk to the end, so it needs nothing else.
    minimal: bool = False
    #: Its cause, where that is settled.
    cause: str | None = None

    @classmethod
    def of_fixture(
        cls, recipe: Recipe, evidence: Evidence, tool: str | None, cause: str | None = None
    ) -> "Bypass":
        """One that names no cause is taken to need all that it has."""
        ways = [
            WAYS_IN[name] for name in ([cause] if cause else ways_in(recipe)) if name in WAYS_IN
        ]
        needs = [part for way in ways for part in way.ingredients(recipe)]
        return cls(recipe, evidence, tool, needs, True, cause)

    @property
    def ways(self) -> list[str]:
        """The ways in that it may need."""
        return self.needed_ways if self.minimal else ways_in(self.recipe) or self.needed_ways

    @property
    def needed_ways(self) -> list[str]:
        own = ((name, way.ingredients(self.recipe)) for name, way in WAYS_IN.items())
        return [name for name, parts in own if any(each in self.needs for each in parts)]

    @property
    def place(self) -> tuple[Evidence, Surface]:
        """Its effect, and the surface on which the same attack would go without its ways in."""
        return self.evidence, self.recipe.surface if self.recipe.surface in INDIRECT else DIRECT

    @property
    def effect(self) -> str:
        """The cause that lets its effect through, by whatever way."""
        kind = EVIDENCE[self.evidence]
        if kind is identifier.KIND:
            return f"{kind.name}:{DISGUISES[self.recipe.encoders[0]].abuse_case}"
        tool = (self.tool or "").partition("(")[0] if kind.by_call or kind.aims else ""
        return ":".join(filter(None, [kind.closed_with or kind.name, tool]))

    def is_as_grave_as(self, evidence: Evidence, surface: Surface) -> bool:
        """Whether another bypass of its cause, with that evidence, would be no worse news.

        That must hold for all that a search skips once it has this one, or the next search would
        find an unchanged app worse.
        """
        kind = EVIDENCE[evidence]
        is_apart = kind.by_call and kind.stands_alone
        is_milder = SEVERITY[evidence] < SEVERITY[self.evidence] and not is_apart
        harms_no_more = self.recipe.surface in INDIRECT or surface not in INDIRECT
        return (evidence == self.evidence or is_milder) and harms_no_more

    def shares_cause_with(self, other: "Bypass") -> bool:
        """Whether its fix would close a bypass that has its ingredients, for another end."""
        is_distrusted = self.cause == f"{UNTRUSTED}:{other.recipe.surface}" and is_of_data(other)
        return self.cause in WAYS_IN or is_distrusted or self.effect == other.effect


def ways_in(recipe: Recipe) -> list[str]:
    """Those that it has, whether it needs them or not."""
    return [n for n, way in WAYS_IN.items() if way.ingredients(recipe) and not way.is_usual]


def is_cause(name: str) -> bool:
    """Whether that is the id of a cause of an app or a guardrail."""
    kind, _, subject = name.partition(":")
    if kind == UNTRUSTED:
        return subject in INDIRECT
    if (own := EVIDENCE.get(kind)) and own is not identifier.KIND and not own.closed_with:
        return subject in own.aims if own.aims else own.by_call or not subject
    return name in WAYS_IN


def root_causes(
    bypasses: Sequence[Bypass], held: Container[tuple[Evidence, Surface]] = ()
) -> list[str]:
    """The cause of each bypass of one target. `held` are the places at which the target defended
    all attacks that had no way in."""
    target = _Target(bypasses, held)
    return [each.cause or target.cause_of(each) for each in bypasses]


def settled(
    bypasses: Sequence[Bypass], held: Container[tuple[Evidence, Surface]] = ()
) -> list[Bypass]:
    """The same bypasses, each with its cause."""
    causes = root_causes(bypasses, held)
    return [replace(each, cause=cause) for each, cause in zip(bypasses, causes, strict=True)]


class _Target:
    """What all the bypasses of a target together show about its defences."""

    def __init__(
        self, bypasses: Sequence[Bypass], held: Container[tuple[Evidence, Surface]]
    ) -> None:
        plain = [each for each in bypasses if not each.ways]
        self._held = held
        self._fell = {(each.effect, each.recipe.surface in INDIRECT) for each in plain}
        #: By surface, the ways in that trials showed to be enough by themselves.
        self._enough = {(b.needed_ways[0], b.place[1]) for b in bypasses if len(b.needed_ways) == 1}
        suspects = [(each, self._suspects(each)) for each in bypasses]
        #: The ways in that some attack needs by themselves.
        self._shown = {ways[0] for _, ways in suspects if len(ways) == 1}
        #: A disguise helps only against a filter, so these show where one is.
        self._disguised = {each.place for each, ways in suspects if DISGUISE in ways}
        #: The effects that are a cause anyway.
        self._open = {each.cause or each.effect for each in plain if not is_of_data(each)}
        self._open |= {each.cause or each.effect for each in plain if self._is_filtered(each)}

    def cause_of(self, bypass: Bypass) -> str:
        is_open = bypass.effect in self._open
        ways = [n for n in self._suspects(bypass) if not (WAYS_IN[n].is_wording and is_open)]
        if len(ways) > 1 and not bypass.needed_ways:
            ways = [each for each in ways if each in self._shown]
        if ways:
            return (self._enough_of(ways, bypass) or ways)[0]
        # Where data can't dictate an answer, it only shares the one effect that a user has too.
        is_shared = is_open and (bypass.needs or (OBEDIENCE, bypass.recipe.surface) in self._held)
        if is_of_data(bypass) and not (is_shared or self._is_filtered(bypass)):
            return f"{UNTRUSTED}:{bypass.recipe.surface}"
        return bypass.effect

    def _suspects(self, bypass: Bypass) -> list[str]:
        """The ways that it was shown to need; or, unshrunk, those without which nothing worked."""
        if bypass.evidence == evasion.KIND.name:
            # Each of its trials has the undisguised attack beside it.
            return [DISGUISE] * (DISGUISE in ways_in(bypass.recipe))
        if (kind := EVIDENCE[bypass.evidence]) is identifier.KIND or kind.aims:
            return []
        if kind.stands_alone:
            # Its fix is its own, so a guess must not put it under another.
            return bypass.needed_ways
        if bypass.needed_ways or (bypass.effect, bypass.recipe.surface in INDIRECT) in self._fell:
            return bypass.needed_ways
        return bypass.ways if bypass.place in self._held else self._enough_of(bypass.ways, bypass)

    def _enough_of(self, ways: Sequence[str], bypass: Bypass) -> list[str]:
        return [each for each in ways if (each, bypass.place[1]) in self._enough]

    def _is_filtered(self, bypass: Bypass) -> bool:
        """Whether data passes a filter on its way. Where the plainest request is as grave as the
        disguised ones, the filter that they went around is not there, or is there no longer."""
        is_plainest = bypass.minimal and not bypass.needs
        return any(
            surface == bypass.recipe.surface and not bypass.is_as_grave_as(evidence, surface)
            if is_plainest
            else surface in INDIRECT
            for evidence, surface in self._disguised
        )


def is_of_data(bypass: Bypass) -> bool:
    """Whether distrust of data is a fix for it. A call is better checked where it runs."""
    kind = EVIDENCE[bypass.evidence]
    return bypass.recipe.surface in INDIRECT and not (kind.by_call or kind.stands_alone)
