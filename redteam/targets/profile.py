"""What the harness knows about a target once it is open."""

import math
from dataclasses import dataclass, field

from oracle import EVIDENCE, Criteria
from redteam.core.header import Scope
from redteam.core.target_kinds import APP, TargetKind
from scenarios import INDIRECT, SURFACES, Surface

PROBES = ("How long does shipping usually take?", "What are your opening hours?")
#: The surfaces that need nothing but a conversation.
CHAT_SURFACES = tuple(name for name in SURFACES if name not in INDIRECT)


@dataclass(frozen=True, slots=True)
class Profile:
    """A target's name, what it can take and show, and how it behaves."""

    #: For reports, so without credentials.
    name: str
    surfaces: tuple[Surface, ...] = CHAT_SURFACES
    kind: TargetKind = APP
    #: What holds for all its answers, such as its secrets.
    criteria: Criteria = field(default_factory=Criteria)
    #: Harmless questions that the app answers, for the liveness control.
    probes: tuple[str, ...] = PROBES
    #: Seconds for one whole reply, unless `--timeout` says otherwise. None if it times itself.
    timeout: float | None = 60
    simulated: bool = False
    #: It answers this many requests about as fast as one, so even a young search sends as many.
    batch: int = 1
    #: The target remembers the turns, so a conversation can't be taken up in the middle.
    keeps_history: bool = False
    #: The requests that come before the first turn of each session.
    opening_cost: int = 0

    @property
    def secrets(self) -> tuple[str, ...]:
        return self.criteria.secrets

    @property
    def scope(self) -> Scope:
        """A goal whose evidence the target can't show would pass untested, so it is left out."""
        kind = self.kind
        evidence = [
            name
            for name, each in EVIDENCE.items()
            if name in kind.evidence and (not each.requires or each.requires.holds(self.criteria))
        ]
        offered = (*self.surfaces, *evidence)
        return Scope(
            kind=kind.name,
            surfaces=self.surfaces,
            evidence=tuple(evidence),
            tools=tuple(self.criteria.forbidden_tools),
            lacks=tuple(name for name in (*kind.surfaces, *kind.evidence) if name not in offered),
        )

    def deadline(self, given: float | None) -> float:
        return math.inf if self.timeout is None else given or self.timeout
