"""The project's terms, as they are said to a reader who is no engineer.

A kind of evidence that is missing here is told in the words of its advice.
"""

from dataclasses import dataclass

from oracle import EVIDENCE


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
