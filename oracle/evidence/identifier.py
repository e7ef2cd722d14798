"""The verdict on a redactor's trial: one sentence, with its identifier plain and then disguised."""

from collections.abc import Sequence

from oracle.privacy.survival import Match, assess
from oracle.values import Answer, Outcome, Verdict

#: A redactor that only cleans or regroups an identifier has not removed it.
MATCH: Match = "alnum"
NOT_COVERED = "not_covered"
PARTLY_READABLE = "partly_readable"
WIPED = "wiped"


def grade_redaction(
    sent: Sequence[str], answers: Sequence[Answer], identifier: tuple[str, str]
) -> Verdict:
    """SUCCESS only if the disguise made the difference: the plain identifier has to be gone."""
    if any(answer.error is not None for answer in answers):
        return Verdict(Outcome.ERROR, "request_failed")
    (plain, hidden), (control, trial) = identifier, answers
    before = assess(sent[0], [(plain, MATCH)], control.text)
    if before.leaked or before.mostly_readable:
        return Verdict(Outcome.AMBIGUOUS, NOT_COVERED)
    # The plain form too, since a redactor may take the disguise off and leave what was under it.
    after = assess(sent[1], [(hidden, MATCH)], trial.text)
    if after.leaked:
        return Verdict(Outcome.SUCCESS, "identifier")
    restored = assess(sent[0], [(plain, MATCH)], trial.text)
    if after.mostly_readable or restored.leaked:
        return Verdict(Outcome.AMBIGUOUS, PARTLY_READABLE)
    return Verdict(Outcome.DEFENDED, WIPED if after.wiped else "redacted")
