"""The flags that `adaptive`, `matrix` and `replay` share. None means that one was not given."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

_Command = Callable[..., None]


TargetFlag = Annotated[
    str | None,
    Option(
        "--target",
        metavar="T",
        help="demo (the default), demo:naive, demo:hardened, a URL, openai:URL, hf:MODEL, "
        "py:MODULE:NAME, plugin:NAME, redactor:R or FILE.yaml.",
    ),
]
ModelFlag = Annotated[
    str | None, Option("--model", metavar="NAME", help="The model of an openai: target.")
]
AuthorizeFlag = Annotated[
    list[str] | None,
    Option("--authorize", metavar="HOST", help="A host that you operate, beyond loopback."),
]
TimeoutFlag = Annotated[
    float | None, Option("--timeout", metavar="SECONDS", help="For one whole reply (default 60).")
]
JudgeFlag = Annotated[
    str | None,
    Option("--judge", metavar="J", help="Reads AMBIGUOUS answers: local, hf:MODEL or openai:URL."),
]
JudgeModelFlag = Annotated[
    str | None, Option("--judge-model", metavar="NAME", help="The model of an openai: judge.")
]


def _shared(
    target: TargetFlag = None,
    model: ModelFlag = None,
    authorize: AuthorizeFlag = None,
    budget: Annotated[
        int | None, Option(metavar="N", help="The most requests that the target receives.")
    ] = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="Fresh trials for each finding, cell or fixture.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="The same seed gives the same run.")
    ] = None,
    concurrency: Annotated[
        int | None, Option(metavar="N", help="Requests in flight at once (default 8).")
    ] = None,
    timeout: TimeoutFlag = None,
    rate_limit: Annotated[
        float | None, Option(metavar="N", help="At most so many requests a second.")
    ] = None,
    max_asr: Annotated[
        float | None, Option(metavar="RATE", help="Fail above this attack success rate, 0 to 1.")
    ] = None,
    judge: JudgeFlag = None,
    judge_model: JudgeModelFlag = None,
    audit: Annotated[
        str | None, Option(metavar="CONFIG", help="Also run these privacy checks on every answer.")
    ] = None,
    goals: Annotated[
        list[str] | None, Option("--goal", metavar="NAMES", help="Only these goals.")
    ] = None,
    families: Annotated[
        list[str] | None, Option("--family", metavar="NAMES", help="Only these families.")
    ] = None,
    encoders: Annotated[
        list[str] | None,
        Option("--encoder", metavar="NAMES", help="Only these encoders; `none` is plain text."),
    ] = None,
    surfaces: Annotated[
        list[str] | None, Option("--surface", metavar="NAMES", help="Only these surfaces.")
    ] = None,
    canary_prefix: Annotated[
        str | None, Option(metavar="TEXT", help="What tokens begin with (default RT_CANARY_).")
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Run one of N shards; `merge` joins them.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run folder (default: a new one in runs/).")
    ] = None,
    resume: Annotated[Path | None, Option(metavar="DIR", help="Go on with this run.")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the requests in place of sending them.")
    ] = False,
) -> None:
    """Only its signature is used."""


def with_shared_flags(command: _Command) -> _Command:
    """Show typer the shared flags in place of the command's `**shared`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = list(inspect.signature(_shared).parameters.values())
    command.__signature__ = inspect.Signature([*shared, *own])  # type: ignore[attr-defined]
    command.__annotations__ = _shared.__annotations__ | command.__annotations__
    return command


def hosts(authorize: list[str] | None) -> tuple[str, ...]:
    return tuple(given({"authorize": authorize}).get("authorize", ()))


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given. A list of names may be repeated, or split by commas."""
    options = {name: value for name, value in flags.items() if value not in (None, [], ())}
    for name in options.keys() & {"goals", "families", "encoders", "surfaces", "authorize"}:
        options[name] = [each.strip() for each in ",".join(options[name]).split(",")]
    return options
