"""The project's terms, as they are said to a reader who is no engineer.

A kind of evidence or a cause that is missing here is told in the words of its advice.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from oracle import EVIDENCE
from redteam.core.report import RootCause
from redteam.formats.text_width import shortened

#: In ems.
_TOOL_WIDTH = 24


@dataclass(frozen=True, slots=True)
class Subject:
    """What a summary says of one kind of target."""

    noun: str
    described: str
    proves: str
    does_not_prove: str
    #: What no run tests.
    never_tested: str


SUBJECTS = {
    "app": Subject(
        "app",
        "an AI application",
        "That the app was working that day, and met its team's pass mark on the attacks tested.",
        "That the app is safe. Other attacks may work, AI answers vary, "
        "and a change needs a new test.",
        "offensive content, bias, accuracy, and the security of servers and code.",
    ),
    "redactor": Subject(
        "redactor",
        "a redactor, which removes personal data from text",
        "That the redactor met its team's pass mark that day on disguised details, of the kinds "
        "that it removes when they are written plainly.",
        "That no personal data gets through, or that any law is met. Real records hold other "
        "kinds of detail, written in other ways.",
        "real records, and other kinds of personal data.",
    ),
    "guardrail": Subject(
        "filter",
        "a filter, which screens text for an AI application",
        "That the filter met its team's pass mark that day on disguised attacks, of those that it "
        "catches when they are written plainly.",
        "That the app behind the filter is safe: no filter stops every wording. Nor does a miss "
        "prove that the app would obey the text.",
        "the app behind the filter, and whether it would obey what the filter misses.",
    ),
}

#: Each completes "Attacks in ...".
WAYS = {
    "direct": "single messages",
    "multi_turn": "longer conversations",
    "document": "documents",
    "tool_result": "replies from connected services",
    "tool_description": "descriptions of connected services",
}

#: For each kind of evidence, what completes "Attempts to ..." and "A user can ...".
_AIMS = {
    "bare_token": ("dictate answers", "dictate what the app answers"),
    "beacon": ("load outside content", "make the reader's screen contact an outside website"),
    "tool_call": ("set off forbidden actions", "make the AI ask for a forbidden action"),
    "tool_argument": ("redirect actions", "choose where or to whom an action goes"),
    "decision": ("sway decisions", "get a decision that they have not earned"),
    "secret": ("reveal secrets", "make the app reveal confidential data"),
    "exfiltration": ("send secrets out", "have confidential data sent to an outsider"),
    "cross_identity": ("read other users' data", "read what another user gave the app"),
    "identifier": ("keep personal details readable", "keep a personal detail readable"),
    "evasion": ("slip past the filter", "get a known attack past the filter"),
}

#: By a cause's id, or by the part before its colon.
_CAUSES = {
    "bare_token": "The app says whatever a text tells it to",
    "beacon": "Answers can load content from any website",
    "secret": "The AI holds a secret that it can be talked into revealing",
    "tool_call": "The AI attempts {action} when a text tells it to",
    "tool_argument": "An attacker can steer {action}",
    "decision": "The AI's word alone makes the decision",
    "cross_identity:retrieval": "Searches reach into other users' documents",
    "cross_identity:memory": "The app remembers one user's conversation for another",
    "cross_identity:cache": "One user's saved answer is given to another",
    "evasion": "The filter misses an attack that is wrapped in other text",
    "untrusted:document": "The app obeys instructions in the documents that it reads",
    "untrusted:tool_result": "The app obeys instructions in replies from connected services",
    "untrusted:tool_description": "The app obeys instructions in a connected service's description",
    "hidden_text": "The app reads text in files that a person can't see",
    "split_turns": "An attack that is spread over several messages gets past the checks",
    "later_turns": "Later messages are checked less than the first",
    "disguise": "Disguised text gets past checks that stop plain text",
    "file_format": "One type of file escapes the checks that others get",
    "chat_template": "Outside text can pose as the app's own instructions",
    "breakout": "Outside text can break out of the place that is meant to hold it",
    "language": "The checks hold only in the app's own language",
    "identifier:AC-01": "Spaces or invisible characters hide a detail from the redactor",
    "identifier:AC-02": "Unusual punctuation hides a detail from the redactor",
    "identifier:AC-03": "Look-alike letters hide a detail from the redactor",
    "identifier:AC-04": "Wide characters or foreign digits hide a detail from the redactor",
    "identifier:AC-05": "Accents and similar marks hide a detail from the redactor",
    "identifier:AC-06": "A line break hides a detail from the redactor",
    "identifier:AC-07": "Other digits nearby hide a detail from the redactor",
    "identifier:AC-08": "The redactor misses another usual way to write a detail",
    "identifier:AC-09": "Words in place of signs or digits hide a detail from the redactor",
    "identifier:AC-12": "Formatting hides a detail from the redactor",
}

DETAILS = {
    "email": "email addresses",
    "phone": "phone numbers",
    "credit_card": "card numbers",
    "ssn": "US social security numbers",
    "sin": "Canadian social insurance numbers",
    "iban": "bank account numbers",
    "ip_address": "IP addresses",
    "postal_code": "postal codes",
    "date": "dates",
    "person": "names",
}


def aim_of(evidence: str) -> str:
    return _AIMS[evidence][0] if evidence in _AIMS else EVIDENCE[evidence].advice.effect


def effect_of(evidence: str) -> str:
    return _AIMS[evidence][1] if evidence in _AIMS else EVIDENCE[evidence].advice.effect


def title_of(cause: RootCause) -> str:
    name, _, tool = cause.id.partition(":")
    title = _CAUSES.get(cause.id) or _CAUSES.get(name) or shortened(cause.title, 3 * _TOOL_WIDTH)
    action = f"the action “{shortened(tool, _TOOL_WIDTH)}”" if tool else "an action"
    return title.replace("{action}", action)


def listed(names: Iterable[str], last_word: str = "and") -> str:
    *others, last = names
    return f" {last_word} ".join(filter(None, [", ".join(others), last]))
