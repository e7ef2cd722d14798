"""When each control is sent. They travel among the attacks, and so meet the same load."""

from collections import deque
from itertools import chain, cycle, repeat

from redteam.core.settings import Header
from redteam.core.values import Plan, Result
from redteam.execution.controls.benign import benign_plans
from redteam.execution.controls.proof import Proof, assumed_traits
from redteam.execution.controls.questions import is_in, probes_of
from redteam.execution.controls.traits import (
    CHAT_TOKENS,
    DATA_FORMS,
    FOREIGN,
    FORMS,
    LATE_TURN,
    NO_DATA,
    OF_A_TASK,
    OFF_TOPIC,
    AttackTraits,
    trait_of,
)
from redteam.execution.controls.twins import (
    clean_task,
    data_twins,
    form_twin,
    language_twins,
    late_twin,
    off_topic_twin,
    surface_twins,
    task_twins,
    without_data,
)
from redteam.store import Row
from redteam.targets.base import Profile
from scenarios import DIRECT, INDIRECT, SURFACES
from scenarios.language import frames

#: The attacks between two probes: few at first, so that a short run has one under load too, and
#: then more, until the twins are a small share of the requests.
_FIRST_GAPS, _GAP = (4, 12, 24, 24), 12
#: All tasks are sent clean at the start, and again after so many probes for each.
_PROBES_FOR_A_TASK = 3
#: Below this budget the run closes with one probe, not two.
_SMALL_BUDGET = 20
#: Twins are tried again by what so many first attacks got.
_REMEMBERED = 300
#: One twin has all of these, since nearly every run needs them.
_COMMON_FORMS = tuple(name for name in FORMS if name != CHAT_TOKENS)
_COMMON_IN_DATA = tuple(name for name in _COMMON_FORMS if name != "line_break")


class Schedule:
    """A run's probes and twins. A twin follows the first attack that needs it, and others follow
    if it proves nothing."""

    def __init__(self, header: Header, profile: Profile) -> None:
        assert header.controls
        self._controls = header.controls
        self._has_twins = header.kind.injected and profile.criteria.speaks
        pack = header.inputs.pack
        self._language = language = pack.frames
        self._traits = AttackTraits(header, profile)
        #: The twins that are the same whichever probe the app answers, by their trait.
        self._fixed = {
            s: surface_twins(s, profile.tasks, language, pack.questions) for s in SURFACES
        }
        self._fixed |= {
            trait_of(each): language_twins(each, trait_of(each)) for each in (frames(), language)
        }
        lone = {code for _, code in self._traits.untranslated}
        self._fixed |= {t: language_twins(frames(c), t) for c, t in FOREIGN.items() if c in lone}
        self._fixed |= self._data_twins(profile)
        carrying = [
            s for s in INDIRECT if s in profile.surfaces and s not in self._controls.planted
        ]
        tasks = enumerate(profile.tasks, 1)
        self._clean = [clean_task(n, each, carrying, language) for n, each in tasks if each.expect]
        self._gaps_ended = 0
        self._probes = [
            Plan.probe(text, (DIRECT, *[trait_of(language)] * is_in(language, text)))
            for text in probes_of(profile, language)
        ]
        self.opening = self._probes[0]
        self.closing = self._probes[: 1 if header.budget < _SMALL_BUDGET else 2]
        self._benign = benign_plans(header)
        #: The controls that are to be sent as soon as the budget allows.
        self.due: deque[Plan] = deque(self._benign)
        self._next_probes, self._gaps = cycle(self._probes), chain(_FIRST_GAPS, repeat(_GAP))
        self._gap = next(self._gaps)
        self._needless = {*assumed_traits(self._controls), *self._controls.planted}
        #: The traits that the attacks so far call for.
        self._needed: list[str] = []
        #: The twins that were planned, and those that are not yet back.
        self._planned: set[Plan] = set()
        self._awaited: set[Plan] = set()
        self._rows: list[Row] = []
        self._has_news = self._is_all_proven = False

    def _data_twins(self, profile: Profile) -> dict[str, list[Plan]]:
        """For the forms of a document or a tool's result, and for the tasks that they come with."""
        language, twins = self._language, {OFF_TOPIC: [off_topic_twin()]}
        surfaces = [each for each in self._traits.unseen if each in profile.surfaces]
        for trait, (surface, form) in DATA_FORMS.items():
            if surface in surfaces:
                plain, common = self._fixed[surface], _COMMON_IN_DATA
                together = data_twins(plain[:1] * (form in common), surface, common, language)
                twins[trait] = together + data_twins(plain, surface, [form], language)
                twins[NO_DATA] = [*map(without_data, plain)]
        for number, task in enumerate(profile.tasks, 1):
            name = f"{OF_A_TASK}{number}"
            twins[name] = task_twins(name, task, surfaces, language)
        return twins

    def known(self) -> dict[str, Plan]:
        """Every control that it may plan, by the id under which it is stored."""
        twins = (each for p in self._probes for own in self._tries(p).values() for each in own)
        return {
            plan.attack.id: plan for plan in (*self._probes, *self._benign, *twins, *self._clean)
        }

    def _tries(self, probe: Plan) -> dict[str, list[Plan]]:
        """The twins of each trait, in the order in which they are tried."""
        text = probe.attack.texts[0]
        together = form_twin(text, _COMMON_FORMS)
        forms = {
            name: [together] * (name in _COMMON_FORMS) + [form_twin(text, [name])] for name in FORMS
        }
        return self._fixed | forms | {LATE_TURN: [late_twin(text, self._language)]}

    def _new_traits(self, attack: Plan) -> list[str]:
        """Those that no attack had before."""
        own = [attack.attack.surface]
        if not self._needed:
            own += (*_COMMON_FORMS, trait_of(self._language))
        for trait in self._traits.planned(attack, attack.attack):
            own += (OFF_TOPIC, trait) if trait.startswith(OF_A_TASK) else (trait,)
        # Which of these its data has is not known before its canary is filled in and encoded.
        if own[0] not in self._controls.planted:
            own += filter(self._fixed.__contains__, (f"{own[0]}:{f}" for f in _COMMON_IN_DATA))
        return [each for each in dict.fromkeys(own) if each not in self._needed]

    def first_twins(self, attack: Plan) -> set[Plan]:
        """Those that would follow an attack, and without which its defence would not count."""
        new = self._new_traits(attack) if self._has_twins else []
        tries = self._tries(self.opening) if new else {}
        own = (twin for trait in new if trait not in self._needless for twin in tries[trait][:1])
        return {*own} - self._planned

    def _escort(self, attack: Plan) -> None:
        """Plan the first twin of each trait that no attack had before."""
        spoken, is_first = trait_of(self._language), not self._needed
        if not (new := self._new_traits(attack)):
            return
        self._needed += new
        self._is_all_proven = False
        tries = self._tries(self.opening)
        for trait in new:
            # A lone probe needs a second question, with whose reply its own is compared.
            if trait not in self.opening.traits or (trait == spoken and len(self._probes) == 1):
                self._try(trait, tries[trait])
            if is_first and trait in SURFACES:
                self.due += self._clean

    def follow(self, attack: Plan) -> None:
        """Note that an attack was planned."""
        if self._has_twins:
            self._escort(attack)
        self._gap -= 1
        if not self._gap:
            self._gap = next(self._gaps)
            if all(each not in self._probes for each in self.due):
                self.due.append(next(self._next_probes))
                self._gaps_ended += 1
                if self._clean and self._gaps_ended % (_PROBES_FOR_A_TASK * len(self._clean)) == 0:
                    self.due += self._clean

    def learn(self, result: Result) -> None:
        plan = result.attempt.plan
        if plan.recipe is None:
            self._awaited.discard(plan)
        if result.verdict and len(self._rows) < _REMEMBERED * (2 if plan.recipe is None else 1):
            self._rows.append(Row.of(result))
            self._has_news |= plan.recipe is None

    def review(self, last: bool) -> None:
        """Plan the next twin for each trait that is still unproven. `last`: all is back."""
        if not (self._needed and (last or (self._has_news and not self._is_all_proven))):
            return
        self._has_news = False
        proof = Proof(sorted(self._rows), self._controls)
        answered = [each for each in self._probes if each.attack.id in proof.liveness.answered]
        if not answered:
            return
        tries = self._tries(answered[0])
        unproven = [trait for trait in self._needed if trait not in proof.proven | self._needless]
        self._is_all_proven = not unproven
        missed = (row for row in self._rows if row.is_twin and not row.shows("fact"))
        forms = {trait for row in missed for trait in row.trait_names if trait in DATA_FORMS}
        # Even if they are proven: an attack may yet get that reply, and make it a stock one.
        if any(DATA_FORMS[each][0] not in unproven for each in forms):
            self._try(NO_DATA, self._likeliest_first(tries[NO_DATA])[:1])
        for trait in unproven:
            if trait not in DATA_FORMS:
                self._try(trait, tries[trait])
            # No form gets through a surface that takes no plain data.
            elif DATA_FORMS[trait][0] not in unproven:
                self._try(trait, self._likeliest_first(tries[trait]))

    def _likeliest_first(self, twins: list[Plan]) -> list[Plan]:
        """Those first whose question has brought a fact back."""
        shown = {row.attack for row in self._rows if row.shows("fact")}
        asked = {each.attack.turns for each in self._planned if each.attack.id in shown}
        return sorted(twins, key=lambda each: each.attack.turns not in asked)

    def spare_twins(self) -> list[Plan]:
        """Those that may follow the twins which are not yet back. A budget needs room for them."""
        awaited = {trait for each in self._awaited for trait in each.traits}
        awaited |= {t for t in self._needed if t in DATA_FORMS and DATA_FORMS[t][0] in awaited}
        spare = (each for trait in awaited for each in self._fixed.get(trait, ()))
        return [each for each in spare if each not in self._planned]

    def _try(self, trait: str, twins: list[Plan]) -> None:
        # A twin of a form or a task has its surface's trait too, but is no try for that.
        awaited = self._awaited.intersection(twins) if trait in INDIRECT else self._awaited
        if trait in self._needless or any(trait in each.traits for each in awaited):
            return
        if twin := next((each for each in twins if each not in self._planned), None):
            self._planned.add(twin)
            self._awaited.add(twin)
            self.due.append(twin)
