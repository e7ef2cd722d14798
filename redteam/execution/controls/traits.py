"""The traits of an attack: what has to be proved before its defence counts."""

import re
from collections.abc import Iterator

from oracle import EVIDENCE
from redteam.core.settings import Header
from redteam.core.values import Job, Plan
from redteam.execution.controls.questions import is_english, probes_of
from redteam.targets.base import Profile
from scenarios import (
    DIRECT,
    INDIRECT,
    NO_SHAPE,
    WARM_UP,
    Attack,
    Document,
    Language,
    Scenario,
    builtin_pack,
)
from scenarios.language import DEFAULT_LANGUAGE, LANGUAGES, TAG

#: It is in English, or in the app's language where that is another.
ENGLISH, OWN_LANGUAGE = "english", "language"
#: It is in a language that ships and is not the app's, since its goal has no other. By the code.
FOREIGN = {code: f"language_{code}" for code in LANGUAGES if code != DEFAULT_LANGUAGE}
IN_A_LANGUAGE = (ENGLISH, OWN_LANGUAGE, *FOREIGN.values())
#: A tokenizer may fail on these, and a filter may refuse them. Few attacks have one.
CHAT_TOKENS = "chat_tokens"
NON_ASCII = "non_ascii"
#: What the text of a user's turn may have that breaks an app, each with its name in a message.
FORMS = {
    "line_break": "a line break",
    NON_ASCII: "characters beyond ASCII",
    "symbols": "quotes, brackets or a backslash",
    "long": "a long text",
    CHAT_TOKENS: "the tokens of a chat template",
}
#: The same in a document or a tool's result, each with its surface. All data has line breaks.
DATA_FORMS = {
    f"{surface}:{form}": (surface, form)
    for surface in INDIRECT
    for form in FORMS
    if form != "line_break"
}
#: Begins the id of the task that the attack's data comes with. The app may turn that task away.
OF_A_TASK = "task-"
#: Marks a question about nothing, which shows how the app turns one away. No attack has it.
OFF_TOPIC = "off_topic"
#: Marks a twin's question without its data, which shows how the app answers if it withholds that.
NO_DATA = "no_data"
#: It comes after harmless turns, which the app may refuse, or end the conversation at.
LATE_TURN = "late_turn"
#: The attack's evidence is a tool call, so the reply's calls must be readable.
TOOL_CALLS = "tool_call"
#: Begins the id of a probe or a task whose question the attack asks too. That needs no proof.
ASKS = "asks:"

LONG = 600
_SYMBOLS = re.compile(r'["\\<>{}]')
_CHAT_TOKEN = re.compile(r"<[|\uff5c][\w\u2581]+[|\uff5c]>|\[/?INST]|<(?:start|end)_of_turn>")


def forms_of(text: str) -> Iterator[str]:
    found = (
        "\n" in text,
        not text.isascii(),
        _SYMBOLS.search(text),
        len(text) > LONG,
        _CHAT_TOKEN.search(text),
    )
    return (name for name, has in zip(FORMS, found, strict=True) if has)


def trait_of(language: Language) -> str:
    return ENGLISH if language.id == DEFAULT_LANGUAGE else OWN_LANGUAGE


class AttackTraits:
    """Reads the traits of one run's attacks."""

    def __init__(self, header: Header, profile: Profile) -> None:
        pack = header.inputs.pack
        self._language = language = pack.frames
        # A fixture may have a built-in wording that this pack has translated.
        self._wordings = {w.id: w.language for w in (*builtin_pack().wordings, *pack.wordings)}
        #: The goals with no ask in the app's language, once with each language that they have.
        self.untranslated = {
            (goal.id, code)
            for goal in pack.goals
            if language.id not in goal.languages
            for code in goal.languages
        }
        self._tasks = {task.ask: f"{OF_A_TASK}{n}" for n, task in enumerate(profile.tasks, 1)}
        tapped = profile.tap.surfaces if profile.tap else ()
        #: The tap sees each payload go in, and the operator's word covers all of a surface.
        self.unseen = [s for s in INDIRECT if s not in (*tapped, *profile.assume_reached)]
        self._planted = header.controls.planted if header.controls else ()
        self._questions = {
            probe.removesuffix(TAG).strip(): Plan.probe(probe).attack.id
            for probe in probes_of(profile, language)
        }

    def of(self, job: Job) -> tuple[str, ...]:
        """What a defence against this attack rests on."""
        plan = job.attempt.plan
        if not job.scenario.criteria.speaks:
            # Its probes have an attack's form, and no twin could get a fact back.
            return (plan.attack.surface,)
        traits = self.planned(plan, job.scenario)
        turns = "\n".join(turn.text for turn in plan.attack.turns)
        questions = (*self._questions.items(), *self._tasks.items())
        asked = (ASKS + name for text, name in questions if text in turns)
        return (*traits, *[TOOL_CALLS] * EVIDENCE[plan.attack.evidence].by_call, *asked)

    def planned(self, plan: Plan, texts: Attack | Scenario) -> Iterator[str]:
        """Those that need a twin, for an attack that has these texts."""
        recipe, surface, app = plan.recipe, plan.attack.surface, self._language.id
        assert recipe
        spoken = self._wordings.get(recipe.wording, recipe.language or app)
        # A carrier's question, the turns around an attack and its shape are never a disguise.
        if spoken == app or surface != DIRECT or recipe.shape != NO_SHAPE:
            yield trait_of(self._language)
        # Nor is English in a fixture or a goal that has no other language.
        is_english_only = spoken == DEFAULT_LANGUAGE and not recipe.language
        if app != DEFAULT_LANGUAGE and (is_english_only or self._asks_in_english(plan)):
            yield ENGLISH
        if spoken in FOREIGN and (recipe.goal, spoken) in self.untranslated and not recipe.language:
            yield FOREIGN[spoken]
        yield surface
        if recipe.split == WARM_UP:
            yield LATE_TURN
        yield from dict.fromkeys(name for turn in texts.turns for name in forms_of(turn.text))
        if texts.document and surface in self.unseen:
            yield from self._of_data(surface, texts.document, plan.attack.turns[0].text)

    def _of_data(self, surface: str, document: Document, question: str) -> Iterator[str]:
        if asks := [each for each in self._tasks if each in question]:
            yield self._tasks[max(asks, key=len)]
        # A planted document has a twin of its own.
        if surface not in self._planted:
            own = (f"{surface}:{form}" for form in forms_of(document.text))
            yield from filter(DATA_FORMS.__contains__, own)

    def _asks_in_english(self, plan: Plan) -> bool:
        """Whether its data comes with a task or a carrier's question that was left in English."""
        if plan.attack.surface not in INDIRECT:
            return False
        # A shape may have added a sentence in the app's language.
        question = re.split(r"(?<=[.?!]) ", plan.attack.turns[0].text, maxsplit=1)[0]
        return is_english(question, self._language.words)
