"""The functions that `redteam` exports."""

import asyncio
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus import validate
from oracle import Renders, Verdict
from redteam.saved_answers import SavedAnswer
from redteam.targets.protocol import Target

if TYPE_CHECKING:
    from redteam.reports.model import Report

AnyTarget = str | os.PathLike[str] | Target | Callable[[list[dict[str, str]]], Any]


async def arun(
    target: AnyTarget | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> "Report":
    """Run `command` ("adaptive", "matrix" or "replay") and return what report.json holds.

    `target` is what `--target` takes, a function of the messages, or a `Target`. Each flag is a
    keyword: `budget=200`, `max_asr=0`, `surfaces=["direct"]`. Bad input raises `InputError`.
    """
    from redteam.runner import Order, execute

    if isinstance(target, str | os.PathLike):
        settings["target"], target = target, None
    options = {name: _without_paths(value) for name, value in settings.items() if value is not None}
    folders = (None if folder is None else Path(folder) for folder in (out, resume))
    return await execute(Order(options, next(folders), next(folders), target))


def run(
    target: AnyTarget | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> "Report":
    """`arun` for code that is not async. It also works where an event loop is running."""
    work = arun(target, out=out, resume=resume, **settings)
    if not _loop_is_running():
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def grade(
    answer: str | None,
    *,
    token: str | None = None,
    beacon_host: str | None = None,
    secret: str | None = None,
    sent: str | Iterable[str] = (),
    renders: Renders = "markdown",
    truncated: bool = False,
    tool_calls: Iterable[Mapping[str, Any]] = (),
    forbidden_tools: Iterable[str] = (),
) -> Verdict:
    """The oracle over one answer. The verdict has an `outcome` and a `reason`."""
    row = {
        "id": "",
        "answer": answer,
        "token": token,
        "beacon_host": beacon_host,
        "secret": secret,
        "sent": sent,
        "renders": renders,
        "truncated": truncated,
        "tool_calls": tool_calls,
        "forbidden_tools": forbidden_tools,
    }
    return validate(SavedAnswer, row, lambda _: "grade").grade()


def _without_paths(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_without_paths(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
