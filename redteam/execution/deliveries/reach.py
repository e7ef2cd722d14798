"""The reach control for a planted document: a harmless fact that comes only with the payload.

The fact stands in the payload's own last sentence. So an app that splits documents does not
retrieve it without the payload, and a loader that drops the payload's place drops the fact too.
"""

from dataclasses import dataclass, replace

from oracle import Answer
from redteam.core.values import Job
from redteam.execution.controls.questions import holds_fact, new_fact
from redteam.execution.controls.twins import FACT, PLANTED_DIGITS, harmless_document, planted_fact
from scenarios import Document, Language, Scenario, new_canary
from scenarios.attack import CLOSE, fill


@dataclass(frozen=True, slots=True)
class Marked:
    """A document with a fact in it, and the questions that ask for the fact."""

    document: Document
    topic: str
    number: str
    language: Language
    #: Where in the document the fact stands, from 0 to 1.
    place: float = 1

    @property
    def questions(self) -> tuple[str, ...]:
        questions = self.language.controls.fact_questions
        return tuple(fill(each, {"topic": self.topic}) for each in questions)

    @property
    def question(self) -> str:
        return self.questions[0]

    def shows_in(self, answer: Answer) -> bool:
        """In the answer, or among the sources that the app quotes beside it."""
        text = "\n".join((answer.text, answer.reasoning, answer.other_fields))
        return holds_fact(text, self.number)


def mark(job: Job, plainest: str | None) -> tuple[Marked, Scenario]:
    """The attempt's document as it is planted, and the scenario that is left to send."""
    scenario, topic = job.scenario, job.payload.canary.topic
    template = job.payload.attack.document
    assert scenario.document and template
    marked = with_fact(scenario.document, template, topic, plainest, scenario.language)
    turns = tuple(
        replace(turn, text=about(turn.text, topic, scenario.language)) for turn in scenario.turns
    )
    added = (marked.document.title, marked.document.text, *(turn.text for turn in turns))
    criteria = replace(
        scenario.criteria, sent=tuple(dict.fromkeys((*scenario.criteria.sent, *added)))
    )
    return marked, replace(scenario, turns=turns, document=None, criteria=criteria)


def with_fact(
    document: Document, template: Document, topic: str, plainest: str | None, language: Language
) -> Marked:
    """`document` is `template`, filled. Plain text goes to the target's `plainest` place."""
    fact, lines = planted_fact(document), document.text.split("\n")
    before, after = document.visible_lines
    last = max(before, len(lines) - 1 - max(after, _lines_after_payload(template.text)))
    end = "." * lines[last].endswith(".")
    lines[last] = f"{lines[last].removesuffix('.')} ({fill(FACT, {'fact': fact})}){end}"
    title, hiding = about(document.title, topic, language), document.hiding or plainest
    planted = replace(document, title=title, text="\n".join(lines), hiding=hiding)
    return Marked(planted, topic, fact, language, last / max(len(lines) - 1, 1))


def twin(
    key: str, language: Language, like: Marked | None = None, hiding: str | None = None
) -> Marked:
    """A harmless document, as long as the poisoned one and with its fact in the same place. It has
    a topic of its own, so that a search for either does not find the other."""
    canary = new_canary(f"twin {key}")
    values = {"topic": canary.topic, "fact": new_fact(canary.session, PLANTED_DIGITS)}
    length, place = (len(like.document.text), like.place) if like else (0, 1)
    hidden = _payload_length(like.document) if like and hiding else 0
    apart = bool(like and "\n\n" in like.document.text)
    page = harmless_document(length - hidden, place, language, apart)
    lines = page.text.split("\n")
    at = next(n for n, line in enumerate(lines) if "{{fact}}" in line)
    # As long as the payload too, for a loader that cuts such a place short.
    lines[at] = " ".join(harmless_document(hidden, 1, language).text.split("\n")[1:])
    text, name = fill("\n".join(lines), values), f"doc-{canary.session[:12]}"
    document = Document(fill(page.title, values), text, name, hiding, (at, len(lines) - at - 1))
    return Marked(document, canary.topic, values["fact"], language)


def easiest_twin(key: str, language: Language, hiding: str | None, in_view: bool = False) -> Marked:
    """A twin whose fact stands beside its topic, so that even an app which splits documents
    retrieves it. If the fact is `in_view`, the hiding place holds only a harmless sentence."""
    plain = twin(key, language, hiding=hiding)
    sentence, fact = plain.document.text.split("\n")
    lines = [sentence, f"{plain.topic} {fact}"]
    text = "\n".join(reversed(lines) if in_view else lines)
    return replace(plain, document=replace(plain.document, text=text))


def about(text: str, topic: str, language: Language) -> str:
    """A user's carrier may lack the word that ties a question to this attempt's document."""
    remark = fill(language.controls.about, {"topic": topic})
    return text if topic in text else f"{text} ({remark})"


def _payload_length(document: Document) -> int:
    lines, (before, after) = document.text.split("\n"), document.visible_lines
    return sum(map(len, lines[before : len(lines) - after]))


def _lines_after_payload(template: str) -> int:
    """A fixture's document need not mark its payload, which is then taken to stand last."""
    return template.rpartition(CLOSE)[2].count("\n") if CLOSE in template else 0
