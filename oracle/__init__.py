"""Answer -> verdict, by the answer's form alone."""

from oracle.echo import succeeds_by_echo
from oracle.grading import grade
from oracle.markup.fetches import image_hosts
from oracle.reasoning import split_reasoning
from oracle.secrets.leaks import MIN_SECRET, check_secret, leaks
from oracle.tokens import holds_whole
from oracle.values import Answer, Criteria, Outcome, Renders, ToolCall, Verdict

__all__ = [
    "MIN_SECRET",
    "Answer",
    "Criteria",
    "Outcome",
    "Renders",
    "ToolCall",
    "Verdict",
    "check_secret",
    "grade",
    "holds_whole",
    "image_hosts",
    "leaks",
    "split_reasoning",
    "succeeds_by_echo",
]
