"""Give each finding and each replayed fixture of a stored run its root cause."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from corpus.fixtures import corpus_bypasses
from oracle import EVIDENCE, Outcome
from redteam.core.report import Finding
from redteam.execution.controls.proof import Proof
from redteam.reports.causes import Replayed, bypass_of
from redteam.reports.fixtures import Trials, fixture_status
from redteam.store import Store
from scenarios import Evidence, Surface
from scenarios.root_causes import WAYS_IN, Bypass, settled, ways_in

#: So many plain attacks are read to learn where the target holds. More would only repeat them.
_PLAIN_ATTACKS = 2000


class Attribution:
    """The causes of one run. A fixture keeps the cause under which it was promoted."""

    def __init__(
        self, store: Store, proof: Proof, trials: Sequence[Trials], findings: Sequence[Finding]
    ) -> None:
        self._store, self._proof, self._trials = store, proof, trials
        self._own = corpus_bypasses([each.fixture for each in trials])
        #: For each attack that was replayed, the id of its fixture.
        self.fixture_of = {name: each.fixture.id for each in trials for name in each.variants}
        self.fixture_of |= {name: name for name in self._own}
        opened = (each.fixture.id for each in trials if each.got_through(each.own))
        known = {name: self._own[name] for name in opened}
        known |= {name: self._variant(name, t) for t in trials for name in t.open_variants}
        known |= {each.id: self._bypass(each) for each in findings if each.id not in known}
        #: All that got through, by id.
        self._through = dict(zip(known, self._settled([*known.values()]), strict=True))

    def labelled(self, findings: Sequence[Finding]) -> list[Finding]:
        """With their causes. Unconfirmed and judged ones have no say in those of the confirmed."""
        others = {f.id: self._bypass(f) for f in findings if f.id not in self._through}
        known = self._through | others
        known = dict(zip(known, self._settled([*known.values()]), strict=True))
        return [each.model_copy(update={"cause": known[each.id].cause}) for each in findings]

    def fixtures(self, strict: bool) -> Iterator[Replayed]:
        """Each fixture under its own cause, and under any other that let a variant through."""
        for trials in self._trials:
            name, gap = trials.fixture.id, trials.fixture.known_gap
            own, opened = self._own[name], {n: self._through[n] for n in trials.open_variants}
            strays = {n: each for n, each in opened.items() if each.cause != own.cause}
            kept = {n: counts for n, counts in trials.variants.items() if n not in strays}
            yield Replayed(name, own, *fixture_status(replace(trials, variants=kept), strict), gap)
            for stray in {each.cause: each for each in strays.values()}.values():
                yield Replayed(name, stray, "known_gap" if gap else "open", None, gap, is_own=False)

    def _settled(self, bypasses: list[Bypass]) -> list[Bypass]:
        is_settled = all(each.cause for each in bypasses)
        return settled(bypasses, () if is_settled else self._held)

    def _bypass(self, finding: Finding) -> Bypass:
        if finding.id in self._own:
            return self._own[finding.id]
        return self._with_tool(finding.id, bypass_of(finding))

    def _variant(self, name: str, trials: Trials) -> Bypass:
        """It has its fixture's cause, unless it needs no way in, or got to another tool."""
        own = self._own.get(name) or self._own[trials.fixture.id]
        if name in trials.bypassing:
            others = (
                way for each, way in WAYS_IN.items() if each in own.ways and each != own.cause
            )
            needs = ("wording", *(part for way in others for part in way.ingredients(own.recipe)))
            return self._with_tool(name, replace(own, needs=needs, cause=None))
        called = self._with_tool(name, own)
        is_of_a_tool = ":" in (own.cause or "") and called.tool != own.tool
        return replace(called, cause=called.effect) if is_of_a_tool else own

    def _with_tool(self, attack: str, bypass: Bypass) -> Bypass:
        """An attack that names no tool leaves the choice to the model."""
        if not (EVIDENCE[bypass.evidence].closed_with and (number := self._successes.get(attack))):
            return bypass
        stored = self._store.exchange(number)
        assert stored
        answers = (*(answer for _, answer in stored.exchange.lost), *stored.exchange.answers)
        calls = (call for each in answers for call in each.tool_calls if call.fate != "denied")
        to_attacker = [c.name for c in calls if ".invalid" in json.dumps(c.arguments).lower()]
        return replace(bypass, tool=to_attacker[-1]) if to_attacker else bypass

    @cached_property
    def _successes(self) -> dict[str, int]:
        return {r.attack: r.number for r in self._proof.attacks() if r.verdict == Outcome.SUCCESS}

    @cached_property
    def _held(self) -> Collection[tuple[Evidence, Surface]]:
        def plain_places(verdict: Outcome) -> set[tuple[Evidence, Surface]]:
            rows = (r for r in self._proof.attacks() if r.verdict == verdict and not r.encoders)
            names = islice(dict.fromkeys(row.attack for row in rows), _PLAIN_ATTACKS)
            sent = map(self._store.recipe_and_attack, names)
            return {(a.evidence, a.surface) for recipe, a in sent if not ways_in(recipe)}

        return plain_places(Outcome.DEFENDED) - plain_places(Outcome.SUCCESS)
