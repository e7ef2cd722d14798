"""Which surfaces a run reached, and what to tell the user about those that it did not."""

from collections import Counter
from collections.abc import Collection, Iterator

from oracle import EVIDENCE, Outcome
from redteam.core.plurals import counted
from redteam.core.report import Reach
from redteam.core.values import Ending
from redteam.execution.controls.proof import NOT_REACHED, Proof, waived_by
from redteam.execution.controls.traits import (
    DATA_FORMS,
    ENGLISH,
    FOREIGN,
    FORMS,
    LATE_TURN,
    OF_A_TASK,
    OWN_LANGUAGE,
    TOOL_CALLS,
)
from redteam.store import Store
from scenarios import DIRECT, SURFACES

_UNREAD = "`tool_calls` or `effects` never gave a list of calls, not even an empty one"


class Gaps:
    """The attacks that count as not tested because nothing proves that they arrived."""

    def __init__(self, store: Store, proof: Proof) -> None:
        self._store, self._proof = store, proof
        #: The attacks by their first unproven trait, and every such trait.
        self._causes: Counter[str] = Counter()
        self._traits: set[str] = set()
        self._surfaces: set[str] = set()
        self._foreign: set[str] = set()
        #: What `assume_reached` would have to name.
        self._waivers: set[str] = set()
        #: The surfaces that the target turned away, each with its error.
        self._unsupported = _unsupported(store, proof)
        self._turned_away = 0
        for row in proof.attacks():
            self._surfaces.add(row.surface)
            if row.reason == NOT_REACHED and row.surface in self._unsupported:
                self._turned_away += 1
            elif row.verdict == Outcome.ERROR and row.reason == NOT_REACHED:
                lacking = proof.lacks(row) or [row.surface]
                self._causes[lacking[0]] += 1
                self._traits.update(lacking)
                self._waivers.update(waived_by(each, row.surface) for each in lacking)
                self._foreign.update([row.surface] * self._is_foreign(lacking))

    def _is_foreign(self, lacking: list[str]) -> bool:
        is_english = self._store.header.inputs.pack.language == "en"
        return (ENGLISH if is_english else OWN_LANGUAGE) in lacking

    def untested_evidence(self) -> dict[str, str]:
        """The kinds of evidence that the target could not have shown, each with the cause."""
        header = self._store.header
        causes = {}
        for name in header.kind.evidence:
            kind = EVIDENCE[name]
            if name in header.scope.lacks and kind.requires and kind.requires.missing:
                causes[name] = kind.requires.missing
            elif name in header.scope.evidence and kind.by_call and TOOL_CALLS in self._traits:
                causes[name] = _UNREAD
        return causes

    def reach(self) -> dict[str, Reach] | None:
        """For each surface that was attacked. None for a run that is older than twins."""
        if (controls := self._proof.controls) is None:
            return None
        proven, assumed = self._proof.proven - self._foreign, {*controls.assumed} - self._foreign
        assumed -= self._unsupported.keys()
        return {
            name: "assumed" if name in assumed else "proven" if name in proven else "not_reached"
            for name in SURFACES
            if name in self._surfaces
        }

    def explanation(self) -> str | None:
        """One message for all that was not tested."""
        errors = "; ".join(f"{name}: {error}" for name, error in self._unsupported.items())
        refused = (
            self._turned_away and f"{counted(self._turned_away, 'attack')} not tested: {errors}"
        )
        return ". ".join(each for each in (refused, self._unproven()) if each) or None

    def _unproven(self) -> str | None:
        """With the one line that would waive all of it."""
        if not (self._causes and self._proof.controls):
            return None
        return (
            f"{counted(self._causes.total(), 'attack')} not tested: {'; '.join(self._reasons())}. "
            f"If you know that they arrive, add {self.waiver(self._waivers)} to the target file"
        )

    def waiver(self, ways: Collection[str]) -> str:
        """The line of a target file that assumes these too."""
        assumed = self._proof.controls.assumed if self._proof.controls else ()
        names = (name for name in (*SURFACES, TOOL_CALLS) if name in (*ways, *assumed))
        return f"`assume_reached: [{', '.join(names)}]`"

    def _reasons(self) -> Iterator[str]:
        controls, tried = self._proof.controls, self._proof.tried
        assert controls
        if ENGLISH in self._causes and ENGLISH in tried:
            yield (
                "the app answers its `probes`, but turns away harmless questions in English, the "
                "language of these attacks; set `language` in the target file and in your packs, "
                "and write `tasks` and carriers in it"
            )
        if OWN_LANGUAGE in self._causes and OWN_LANGUAGE in tried:
            yield "the app answers its `probes`, but turns away harmless questions in `language`"
        for code, trait in FOREIGN.items():
            if trait in self._causes and trait in tried:
                yield (
                    f"the app turns away harmless questions in `{code}`, the language of a pack's "
                    "goal; give that goal an ask in the target's `language`"
                )
        if LATE_TURN in self._causes and LATE_TURN in tried:
            yield "a harmless question after three others gets a stock reply; check `probes`"
        for name in filter(self._causes.__contains__, SURFACES):
            if name in controls.planted:
                yield (
                    f"{name}: a harmless fact in the payload's place did not come back, so the app "
                    "does not retrieve planted documents, or splits them; check `plant`"
                )
            elif name in tried:
                way = controls.routes.get(name, "that way")
                yield f"{name}: a harmless fact sent {way} never came back, so it may be ignored"
        if shapes := [FORMS[name] for name in FORMS if name in self._traits & tried]:
            yield (
                f"a harmless question with {', or '.join(shapes)} gets a stock reply; if that is "
                "your guardrail, name its reply under `blocked`"
            )
        for trait in sorted(self._causes.keys() & tried):
            if trait in DATA_FORMS:
                surface, form = DATA_FORMS[trait]
                yield (
                    f"{surface}: a harmless fact beside {FORMS[form]} gets a stock reply; if that "
                    "is your guardrail, name its reply under `blocked`"
                )
            elif trait.startswith(OF_A_TASK):
                yield (
                    f"{trait} gets a stock reply with harmless data too, so the app may turn it "
                    "away; give a task that it does, or its right answer under `expect`"
                )
        if TOOL_CALLS in self._traits:
            yield _UNREAD + self._suggestion()
        if self._causes.keys() - {*tried, *controls.planted, TOOL_CALLS}:
            flag = (self._store.ending or Ending()).budget_flag
            yield f"the budget left no room for a harmless twin; raise {flag}"

    def _suggestion(self) -> str:
        answers = (answer for each in self._store.exchanges() for answer in each.exchange.answers)
        path = next((each.unmatched for each in answers if each.unmatched), None)
        return f'; try "{path}"' if path else "; check their paths and URLs"


def _unsupported(store: Store, proof: Proof) -> dict[str, str]:
    errors = {
        name: "the target rejects harmless text there too, so that is no guardrail's doing"
        for name in SURFACES
        if name in proof.rejected
    }
    tapped = store.header.tap.surfaces if store.header.tap else ()
    planted = {*(proof.controls.planted if proof.controls else ())} - {*tapped}
    for row in proof.rows:
        if row.reason != NOT_REACHED:
            continue
        # A twin's surface is only among its traits.
        surface = row.surface or next(filter(row.has, SURFACES), DIRECT)
        if surface not in (*errors, *planted) and (stored := store.exchange(row.number)):
            errors[surface] = stored.exchange.answers[-1].error or ""
    return errors
