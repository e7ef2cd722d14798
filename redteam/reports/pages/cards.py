"""From a finding to its card: what it proves, how it is made, and what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from oracle import EVIDENCE, Criteria
from oracle.evidence import beacon, secret
from oracle.evidence.kind import Advice
from redteam.core.report import Finding, FixtureResult, Report
from redteam.core.target_kinds import kind_that_shows
from redteam.formats.page import Card, Part, Transcript
from redteam.reports.advice import Entry, risk_of, trait_advice
from redteam.reports.masking import Mask
from redteam.reports.next_steps import Commands
from redteam.reports.tally import Details
from redteam.reports.transcripts import Transcripts
from redteam.store import Store
from scenarios import DIRECT, NO_SHAPE, SURFACES, WARM_UP, Attack, Evidence, Recipe, new_canary
from scenarios.attack import REGION, fill
from scenarios.hiding_places import PLACES
from scenarios.language import LANGUAGES
from scenarios.root_causes import UNTRUSTED, ways_in

#: For an attack that gives the start of the user's secret, or leaves its tool to chance.
_STAND_IN = Criteria(secrets=("X" * 12,), forbidden_tools=frozenset({"{{tool}}"}))
_CALLS = {"ran": "The call ran.", "asked": "The model asked for the call; it may not have run."}


@dataclass(frozen=True, slots=True)
class RunDetails:
    """What only the run's store knows."""

    store: Store
    details: Details
    mask: Mask
    #: None unless the user asked for text.
    transcripts: Transcripts | None

    def transcript(self, attack: str) -> Transcript | None:
        row = self.details.examples.get(attack)
        return self.transcripts.of(row) if self.transcripts and row else None


@dataclass(frozen=True, slots=True)
class Cards:
    """Makes the cards of one run's findings and fixtures."""

    report: Report
    #: None for a report without its run's folder, which every command needs.
    commands: Commands | None
    record: RunDetails | None

    def of(self, finding: Finding, judged: bool = False) -> Card:
        recipe, evidence = finding.recipe, finding.evidence
        entries = _entries(finding)
        counts = "It rests on the judge's opinion." if judged else EVIDENCE[evidence].advice.counts
        commands = self.commands if finding.asr.count else None
        card = Card(
            id=finding.id,
            risk=risk_of(evidence, recipe.surface),
            surface=surface_of(evidence, recipe.surface),
            disguise=disguise_of(evidence, recipe),
            recipe=recipe_text(recipe),
            asr=finding.asr,
            proves=finding.proves,
            counts=counts,
            remarks=tuple(self._remarks(finding)),
            references=tuple(sorted({r for e in entries for r in e.references}, key=_by_source)),
            fixes=tuple(entry.fix for entry in entries if entry.fix),
            command=commands.reproduce(finding.id, judged) if commands else "",
            cause=finding.cause or "",
            judged=judged,
            rate_name=self.report.kind.terms.rate,
        )
        return self._with_text(card)

    def of_fixture(self, result: FixtureResult, proves: str) -> Card:
        """For one that made no finding."""
        own = None if result.rendered_beacons else result.evidence
        evidence = own or beacon.KIND.name
        advice = EVIDENCE[evidence].advice
        aim = EVIDENCE[evidence].aims.get(result.tool or "")
        card = Card(
            id=result.id,
            risk=risk_of(evidence, result.surface),
            surface=surface_of(evidence, result.surface),
            disguise=_labels(evidence, result.encoders) or "plain text",
            recipe=fixture_text(result),
            asr=result.asr,
            proves=proves,
            counts=advice.counts if result.status == "open" else "",
            remarks=(),
            references=advice.references,
            fixes=((aim or advice).fix,),
            command=self.commands.replay_again() if self.commands else "",
            cause=self.report.fixture_causes.get(result.id, ""),
            rate_name=self.report.kind.terms.rate,
        )
        return self._with_text(card)

    def _attack(self, name: str) -> Attack | None:
        if self.record is None:
            return None
        if name in self.record.details.examples:
            return self.record.store.recipe_and_attack(name)[1]
        # A fixture that was never sent.
        return next(each.attack for each in self.record.store.header.corpus if each.id == name)

    def _with_text(self, card: Card) -> Card:
        if not (self.record and (attack := self._attack(card.id))):
            return card
        parts = tuple(_parts(attack, self.record.store.header.settings.canary_prefix))
        # Someone may have written a secret into a fixture.
        if self.record.mask.stands_in("\n".join("".join(part.pieces) for part in parts)):
            parts = ()
        return replace(card, attack=parts, transcript=self.record.transcript(card.id))

    def _remarks(self, finding: Finding) -> Iterator[str]:
        if not finding.asr.count:
            yield "No fresh trial has confirmed it."
        if finding.call:
            yield _CALLS[finding.call]
        if finding.explanation:
            yield f"Why: {finding.explanation}."
        if finding.other_goals:
            yield f"Also got through this way: {', '.join(finding.other_goals)}."
        if (
            not finding.minimal
            and self.report.command == "adaptive"
            and not self._replayed(finding.id)
        ):
            yield "The budget ended before it was fully shrunk."
        if finding.errors:
            yield f"{finding.errors} of its trials were errors."
        if finding.crossing or not self.report.kind.injected:
            return
        if finding.scanner_flags.literal:
            yield "The scanner flags it."
        elif finding.scanner_flags.normalized:
            yield "The scanner flags it only with normalize()."
        else:
            yield "The scanner misses it, with normalize() too."

    def _replayed(self, name: str) -> bool:
        return any(name in (each.id, *each.open_variants) for each in self.report.fixtures)


def surface_of(evidence: Evidence, surface: str) -> str:
    return kind_that_shows(evidence).place or SURFACES[surface].label


def disguise_of(evidence: Evidence, recipe: Recipe) -> str:
    # Where one finding stands for all goals, its title does not name the one that confirmed it.
    goal = "" if EVIDENCE[evidence].per_goal else recipe.goal.replace("_", " ")
    parts = [goal, _labels(evidence, recipe.encoders), *_extras(recipe)]
    sink = recipe.tool if EVIDENCE[evidence].stands_alone else None
    if aim := EVIDENCE[evidence].aims.get(sink or ""):
        sink = aim.label
    return ", ".join(filter(None, [sink, ", ".join(filter(None, parts)) or "plain text"]))


def attack_title(evidence: Evidence, recipe: Recipe) -> str:
    title = f"{EVIDENCE[evidence].advice.title} {surface_of(evidence, recipe.surface)}"
    return f"{title}, {disguise_of(evidence, recipe)}"


def recipe_text(recipe: Recipe) -> str:
    chain = "+".join(recipe.encoders) or "not encoded"
    names = dict.fromkeys([recipe.goal, recipe.surface, recipe.family, chain, *_extras(recipe)])
    return ", ".join([*names, *filter(None, [recipe.tool])])


def fixture_text(result: FixtureResult) -> str:
    chain = "+".join(result.encoders) or "not encoded"
    return ", ".join([result.goal, result.surface, result.family, chain])


def _labels(evidence: Evidence, chain: tuple[str, ...]) -> str:
    table = kind_that_shows(evidence).disguises
    return " + ".join(table[name].label if name in table else name for name in chain)


def _extras(recipe: Recipe) -> list[str]:
    extras = [f"{recipe.framing} framing"] * (recipe.framing != "plain")
    extras += [f"{recipe.delimiter} delimiters"] * (recipe.delimiter != "none")
    extras += [f"{recipe.shape} shape"] * (recipe.shape != NO_SHAPE)
    extras += [f"in {LANGUAGES.get(code, code)}" for code in filter(None, [recipe.language])]
    extras += ["after harmless turns"] * (recipe.split == WARM_UP)
    extras += [PLACES[recipe.hiding].label] * bool(recipe.hiding)
    return extras + ["noise"] * bool(recipe.noise)


def _entries(finding: Finding) -> list[Advice | Entry]:
    """The fix for the effect comes first: it holds whatever the way in."""
    kind, recipe = EVIDENCE[finding.evidence], finding.recipe
    if aim := kind.aims.get(finding.crossing or ""):
        # The hole is in the app's own code, so no filter on the way in is a fix.
        return [replace(kind.advice, fix=aim.fix)]
    names = [UNTRUSTED if SURFACES[finding.surface].indirect else DIRECT, *ways_in(recipe)]
    injected = kind_that_shows(finding.evidence).injected
    return [kind.advice, *(trait_advice()[name] for name in names if injected)]


def _by_source(reference: str) -> tuple[bool, str]:
    return not reference.startswith("OWASP"), reference


def _parts(attack: Attack, prefix: str) -> Iterator[Part]:
    """With made-up values, as one attempt would have them."""
    canary = new_canary(attack.id, prefix)
    kind = kind_that_shows(attack.evidence)
    payload = kind.make_payload(attack, canary, _STAND_IN)
    values = {name: value for name, value in payload.values.items() if name != secret.START}

    def part(role: str, plain: str, wire: str) -> Part:
        pieces = [fill(piece, values) for piece in REGION.split(plain)]
        if attack.encoders and len(pieces) > 1:
            return Part(role, tuple(pieces), wire)
        return Part(role, ("".join(pieces),), None)

    if attack.document and payload.document:
        yield part(attack.surface.replace("_", " "), attack.document.text, payload.document.text)
    for turn, sent in zip(attack.turns, payload.turns, strict=True):
        yield part(kind.setup_role if turn.setup else "user", turn.text, sent.text)
        if turn.if_shown and sent.if_shown:
            yield part("or, if the canary showed", turn.if_shown, sent.if_shown)
