"""`check` for a tapped app: run its tasks, list its tools, and propose `sinks` and `reads`."""

import json
import secrets
from collections.abc import Callable, Iterator
from textwrap import indent

from redteam.core.errors import TargetError
from redteam.core.secret_traces import printable
from redteam.execution.client import Client
from redteam.execution.controls.questions import fresh_probe
from redteam.execution.sessions import ask
from redteam.tap.proposals import likely_sinks, signature
from redteam.tap.schemas import Schema
from redteam.targets.tapped import TappedApp

_MAX_TASKS = 20


async def tap_fault(target: TappedApp, client: Client, tell: Callable[[str], None]) -> str | None:
    """Why a run could not use the tap."""
    tap, profile = target.tap, target.profile
    tasks, faults = [], []

    def show(*lines: str) -> None:
        tell(printable(tap.credentials.hide("\n".join(lines)), profile.secrets))

    for number, task in enumerate(profile.tasks[:_MAX_TASKS], 1):
        try:
            answer = await ask(target, client, fresh_probe(task.ask)[0], secrets.token_hex(16))
        except TargetError as error:
            return f"task {number}: {error}"
        seen = target.latest
        calls = (each.use.name + " (held back)" * each.held for each in seen.calls)
        show(f"Task {number}: {task.ask}", f"  calls: {', '.join(dict.fromkeys(calls)) or 'none'}")
        readers = [name for name in seen.readers if not tap.holds.names(name)] or seen.readers
        is_read = any(seen.takes_payload(each.use.name, False) for each in seen.calls)
        if task.reads and not is_read:
            faults.append(f"task {number} did not call {task.reads}, which `reads` names")
        elif not (task.reads or readers):
            show(f"Warning: task {number} got no text from a tool, so it can't carry a payload.")
        if task.expect and not task.is_done_in(answer.text):
            show(f"Warning: the answer to task {number} lacks its `expect`.")
        reads = task.reads if task.reads and is_read else next(iter(readers), None)
        tasks.append(task.model_copy(update={"reads": reads}).model_dump(exclude_defaults=True))
    if not tap.watches.has_traffic:
        return target.remedy
    listed = "\n".join(map(signature, tap.tools.values())) or "none"
    show("Tools that the tap saw", indent(listed, "  "))
    lines = [f"sinks: {json.dumps(sinks)}"] if (sinks := likely_sinks(tap.tools.values())) else []
    lines += ["tasks:", *(f"  - {json.dumps(t, ensure_ascii=False)}" for t in tasks)] * bool(tasks)
    if lines:
        show(
            "Proposed by their names. Confirm these in the target file:",
            indent("\n".join(lines), "  "),
        )
    if not tasks:
        show("Warning: add `tasks` that make the app read data, or no payload can go into it.")
    for warning in (*_misfits(target), *target.notes()):
        show(f"Note: {warning}")
    return next(iter(faults), None)


def _misfits(target: TappedApp) -> Iterator[str]:
    for sink in target.profile.criteria.sinks:
        tool = target.tap.tools.get(sink.tool)
        paths = [path for path, _ in Schema(tool.schema).leaves()] if tool else []
        if paths and all(sink.depth_in(path) is None for path in paths):
            yield f'{sink.tool} has no argument "{sink.argument}".'
