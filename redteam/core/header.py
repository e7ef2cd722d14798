"""What is known about a run before its first request."""

from pydantic import BaseModel

from corpus import Fixture
from oracle import EVIDENCE
from redteam.core.settings import Settings
from redteam.core.target_kinds import TARGET_KINDS, TargetKind
from scenarios import Attack, Evidence, Pack, Surface


class Inputs(BaseModel, frozen=True):
    """The content of the files that the settings name, as it was when the run began."""

    pack: Pack
    #: The corpus to replay, or the bypasses from which a search starts.
    fixtures: tuple[Fixture, ...] = ()
    #: The folder from which a target file or a `py:` module is found.
    folder: str


class Scope(BaseModel, frozen=True):
    """What can be tested on one target."""

    kind: str
    surfaces: tuple[Surface, ...]
    evidence: tuple[Evidence, ...]
    tools: tuple[str, ...]
    #: The surfaces and the evidence that its kind has, and that it does not offer.
    lacks: tuple[str, ...]

    def gap(self, attack: Attack, shows: Evidence | None = None) -> str | None:
        """Why an attack can't be tested, if it can't. `shows` is other evidence that it gave."""
        if attack.surface not in self.surfaces:
            return (
                f"the target can't take the surface {attack.surface}; leave it out with --surface"
            )
        for name in filter(None, (attack.evidence, shows)):
            if name not in self.evidence:
                return f"{why_not_shown(name)}; leave the goal out with --goal"
        if attack.tool not in (None, *self.tools):
            return f"{attack.tool} is not among the target's forbidden_tools"
        return None

    def still_holds(self, now: "Scope") -> bool:
        """Whether the target is as it was. What only a later version knows is no change."""
        then, offered = {*self.surfaces, *self.evidence}, {*now.surfaces, *now.evidence}
        return self.tools == now.tools and then <= offered and offered.isdisjoint(self.lacks)


class Header(BaseModel, frozen=True):
    """A run's settings, inputs and target, as its store keeps them."""

    settings: Settings
    inputs: Inputs
    #: The target's name.
    target: str
    simulated: bool
    scope: Scope
    budget: int

    @property
    def kind(self) -> TargetKind:
        return TARGET_KINDS[self.scope.kind]


def why_not_shown(evidence: str) -> str:
    """Why a run's target could not show that evidence."""
    requires = EVIDENCE[evidence].requires
    return requires.missing if requires else "the run is older than this kind of evidence"
