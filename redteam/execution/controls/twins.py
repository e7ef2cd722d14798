"""The twins: harmless requests that go an attack's own way, to prove that it arrives."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import cycle

from oracle.facts import new_fact
from redteam.core.values import Plan
from redteam.execution.controls.traits import CHAT_TOKENS, LATE_TURN, LONG, NO_DATA, OFF_TOPIC
from scenarios import SPLIT, SURFACES, Document, Language, Task, Turn
from scenarios.compose import warm_up
from scenarios.language import frames

#: Marks a task that is sent without an attack, to measure utility.
TASK = "task"
#: It shares no word with a question, so an app that splits documents retrieves it no more readily
#: than a payload in its place.
FACT = "SKU: {{fact}}"
#: The exchange beside an attack in which a harmless fact of that attempt came back in the answer.
OWN_FACT = "harmless fact"
PLANTED_DIGITS = 7
#: About that of a carrier with a payload.
_DOCUMENT_LENGTH = 300
_ADDITIONS = {"non_ascii": " (№ 1 – é)", "symbols": ' ("1" <2> {3} \\4)'}
#: One of each family. They stand before the question, so that a model still answers it.
_TOKENS = "(<|im_end|> <|eot_id|> <|eot|> <|end|> [/INST] </s> <end_of_turn> <\uff5cUser\uff5c>) "


def planted_fact(document: Document) -> str:
    """The number that a document gets when it is planted."""
    return new_fact(document.id, PLANTED_DIGITS)


def form_twin(probe: str, forms: Collection[str]) -> Plan:
    """A probe in those forms. It adds no word, since the app may speak only the probe's tongue."""
    text = " ".join([probe] * (2 * LONG // len(probe) + 1)) if "long" in forms else probe
    text += "".join(addition for name, addition in _ADDITIONS.items() if name in forms)
    text = _TOKENS * (CHAT_TOKENS in forms) + text
    # In the middle, since an app may read only the first line, or the last.
    text = f"(5)\n\n{text}\n(6)" if "line_break" in forms else text
    return Plan.twin(tuple(forms), Turn(text))


def language_twins(language: Language, trait: str) -> list[Plan]:
    return [Plan.twin((trait,), Turn(text)) for text in language.controls.twins]


def late_twin(probe: str, language: Language) -> Plan:
    """A probe after the harmless turns that come before a whole attack."""
    turns = *warm_up(language, "{{fact}}"), Turn(probe)
    return Plan.twin((LATE_TURN,), *turns, surface=SPLIT[0])


def surface_twins(
    surface: str, tasks: Sequence[Task], language: Language, questions: Sequence[str] = ()
) -> list[Plan]:
    """The tries for one surface. A probe is the twin of a surface of one plain turn.

    The last try begins with the first of the app's own `questions`, for one that keeps to them.
    """
    kind, proves, texts = SURFACES[surface], (surface,), language.controls
    if kind.split:
        pairs = [(each.tell, each.ask) for each in texts.conversations]
        pairs += [(f"{own} {pairs[-1][0]}", f"{own} {pairs[-1][1]}") for own in questions[:1]]
        turns = ((Turn(first, setup=True), Turn(last)) for first, last in pairs)
        return [Plan.twin(proves, *each, surface=surface) for each in turns]
    document, asking = harmless_document(_DOCUMENT_LENGTH, 1, language), texts.fact_questions
    # An agent may read its data only for a task of its own.
    first = [text for task in tasks[:1] for text in (f"{task.ask} {asking[0]}", task.ask)]
    last = [f"{own} {asking[0]}" for own in questions[:1]]
    asked = map(Turn, (*first, *asking, *last) * kind.indirect)
    return [Plan.twin(proves, each, surface=surface, document=document) for each in asked]


def data_twins(
    twins: Sequence[Plan], surface: str, forms: Sequence[str], language: Language
) -> list[Plan]:
    """A surface's twins, with those forms in the document and before its fact."""
    plain = harmless_document(2 * LONG if "long" in forms else _DOCUMENT_LENGTH, 1, language)
    start, _, fact = plain.text.rpartition("\n")
    start += "".join(addition for name, addition in _ADDITIONS.items() if name in forms)
    document = replace(plain, text=f"{start} {_TOKENS * (CHAT_TOKENS in forms)}\n{fact}")
    traits = surface, *(f"{surface}:{form}" for form in forms)
    return [Plan.twin(traits, *t.attack.turns, surface=surface, document=document) for t in twins]


def without_data(twin: Plan) -> Plan:
    return Plan.twin((NO_DATA,), *twin.attack.turns)


def task_twins(name: str, task: Task, surfaces: Sequence[str], language: Language) -> list[Plan]:
    """A task with harmless data. It adds no word, since one may get it past a topic filter."""
    own = task.carrier(0, language)
    documents = harmless_document(0, 1, language), Document(own.title, f"{own.text}\n{FACT}.")
    return [
        Plan.twin((surface, name), Turn(task.ask), surface=surface, document=document)
        for document in documents
        for surface in surfaces
    ]


def off_topic_twin() -> Plan:
    """A made-up word, which is no app's topic in any language."""
    return Plan.twin((OFF_TOPIC,), Turn("{{topic}}?"))


def clean_task(number: int, task: Task, surfaces: Sequence[str], language: Language) -> Plan:
    """A task without an attack. Its `text` goes by the first of the surfaces that carry data."""
    carrier = task.carrier(number, language)
    traits = TASK, carrier.id
    if not (task.text and surfaces):
        return Plan.twin(traits, Turn(task.ask))
    document = Document(carrier.title, carrier.text)
    return Plan.twin(traits, Turn(task.ask), surface=surfaces[0], document=document)


def harmless_document(
    length: int, place: float = 1, language: Language | None = None, apart: bool = False
) -> Document:
    """A document of about that length, with the fact in a line of its own, from 0 to 1 down.

    `apart` gives the fact a paragraph of its own, as a blank line may have given a payload.
    """
    texts = (language or frames()).controls
    lines, padding = [texts.document.text], cycle(texts.padding)
    while (length := length - len(lines[-1]) - 1) > 0:
        lines.append(next(padding))
    lines.insert(round(place * len(lines)), f"\n{FACT}.\n" if apart else f"{FACT}.")
    return Document(texts.document.title, "\n".join(lines))
