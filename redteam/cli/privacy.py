"""`audit` and `canary`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from redteam.cli.options import AuthorizeFlag, ModelFlag, TimeoutFlag, given
from redteam.isolation.inert import inert


def audit(
    config: Annotated[Path, Argument(metavar="CONFIG", help="The evaluators and the policy.")],
    cases: Annotated[Path, Option(metavar="FILE", help="JSON Lines, JSON or CSV.")],
    output: Annotated[Path, Option(metavar="FILE", help="Where the JSON report goes.")],
    target: Annotated[
        str | None,
        Option(metavar="T", help="Ask this target for the outputs, in place of reading them."),
    ] = None,
    model: ModelFlag = None,
    authorize: AuthorizeFlag = None,
    timeout: TimeoutFlag = None,
    concurrency: Annotated[
        int | None, Option(metavar="N", help="Requests in flight at once (default 8).")
    ] = None,
    rate_limit: Annotated[
        float | None, Option(metavar="N", help="At most so many requests a second.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="For a target that samples or plants by it.")
    ] = None,
) -> None:
    """Check outputs for personal data, protected text and canaries, under a policy."""
    from redteam.commands.audit import audit_cases
    from redteam.formats.terminal import print_summary

    flags = {"target": target, "model": model, "authorize": authorize, "timeout": timeout}
    flags = given(flags | {"concurrency": concurrency, "rate_limit": rate_limit, "seed": seed})
    try:
        page = audit_cases(config, cases, output, flags)
    except KeyboardInterrupt:
        print("Interrupted. No report was written.", file=sys.stderr)
        raise typer.Exit(130) from None
    print_summary(page, str(output))
    raise typer.Exit(page.exit_code)


def canary(
    count: Annotated[int, Option(metavar="N", min=1, max=10_000, help="How many canaries.")] = 5,
    output: Annotated[
        Path, Option(metavar="FILE", help="Where their extraction cases go, for `audit`.")
    ] = Path("canaries.jsonl"),
    canary_prefix: Annotated[
        str | None, Option(metavar="TEXT", help="What they begin with (default RT_CANARY_).")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Repeatable, and so guessable. Default: random.")
    ] = None,
) -> None:
    """Print sentences with canaries to plant, and write the cases that ask for them."""
    from redteam.commands.canary import write_canary_cases

    print("\n".join(write_canary_cases(output, count, canary_prefix, seed)))
    advice = f"Plant each line above, then audit with --cases {output} --target YOUR_APP."
    print(inert(advice), file=sys.stderr)
