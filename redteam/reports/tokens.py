"""What a report says about tokens."""

from collections.abc import Iterator

from redteam.core.plurals import counted
from redteam.core.report import Report
from redteam.core.usage import Tokens

UNCLOSED = "no tokens were left for the harmless questions that close a run; raise --token-budget"


def token_notes(tokens: Tokens, limit: int | None, ran_out: bool) -> Iterator[str]:
    if limit is None:
        return
    if tokens.total > limit:
        yield (
            f"The target used {counted(tokens.total - limit, 'token')} more than --token-budget: "
            "a reply was larger than any before it."
        )
    if ran_out:
        reckoned = ", as was each reply without counts" * bool(tokens.uncounted)
        yield (
            "--token-budget ended the run. Each further request was taken to need as many tokens "
            f"as the largest ({tokens.largest:,}){reckoned}."
        )


def usage_text(report: Report) -> str | None:
    """None if nothing was measured."""
    if not (usage := report.usage):
        return None
    total, missing = usage.input_tokens + usage.output_tokens, report.replies_without_usage
    text = f"{total:,} ({usage.input_tokens:,} input, {usage.output_tokens:,} output)"
    if report.token_budget:
        text += f" of a budget of {report.token_budget:,}"
    if missing:
        text = f"at least {text}; {missing:,} of the replies had no counts"
    return text
