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
    from encoders import InputError
    from redteam.audit.auditing import audit_live, audit_saved
    from redteam.audit.terminal import summary_lines
    from redteam.commands.interrupts import run_until_interrupted

    flags = {"target": target, "model": model, "authorize": authorize, "timeout": timeout}
    flags = given(flags | {"concurrency": concurrency, "rate_limit": rate_limit, "seed": seed})
    if flags and target is None:
        raise InputError(f"--{next(iter(flags)).replace('_', '-')}: needs --target")
    try:
        if target is None:
            report = audit_saved(config, cases, output)
        else:
            from redteam.commands.run_settings import checked_settings

            work = audit_live(config, cases, output, checked_settings(flags))
            report = run_until_interrupted(work)
    except KeyboardInterrupt:
        print("Interrupted. No report was written.", file=sys.stderr)
        raise typer.Exit(130) from None
    print(inert("\n".join([*summary_lines(report), f"Report: {output}"])))
    raise typer.Exit(report.exit_code)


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
    import os

    from encoders import InputError
    from redteam.audit.canaries import write_canary_cases
    from redteam.commands.run_settings import checked_settings

    if os.path.lexists(output):
        raise InputError(f"{output}: exists, and its canaries may be planted; choose another name")
    prefix = checked_settings(given({"canary_prefix": canary_prefix})).canary_prefix
    print("\n".join(write_canary_cases(output, count, prefix, seed)))
    advice = f"Plant each line above, then audit with --cases {output} --target YOUR_APP."
    print(inert(advice), file=sys.stderr)
