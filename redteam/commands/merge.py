"""Join the shards of one run into a run folder like any other."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from encoders import InputError
from redteam.core.privacy import WatchSummary
from redteam.core.report import Report
from redteam.core.values import Ending
from redteam.execution.controls.proof import NOT_REACHED, Proof
from redteam.judges.judge import JudgeRecord
from redteam.reports.building import ending_of
from redteam.reports.saved import publish
from redteam.reports.tokens import UNCLOSED
from redteam.store import Store, create_store, read_store

#: The settings that decide what was tested and how it is judged.
_MUST_AGREE = (
    "command",
    "trials",
    "max_asr",
    "strict",
    "exact",
    "allow_unclear",
    "goals",
    "families",
    "encoders",
    "surfaces",
)


def merge_runs(folders: Sequence[Path], out: Path) -> Report:
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise InputError("merge: a run is given twice")
    with ExitStack() as stack:
        stores = [stack.enter_context(read_store(folder)) for folder in folders]
        stores.sort(key=lambda store: store.header.settings.shard_of)
        headers = [store.header for store in stores]
        endings = [ending_of(store) for store in stores]
        for store in stores:
            _check_agreement(store, stores[0])
        ending = Ending(
            doubts=(*_missing_shards(stores), *_doubts(stores)),
            out_of_tokens=any(each.out_of_tokens for each in endings),
            withheld=sum(each.withheld for each in endings),
            leads=tuple(lead for each in endings for lead in each.leads),
            judged_leads=tuple(lead for each in endings for lead in each.judged_leads),
            variants={name: ids for each in endings for name, ids in each.variants.items()},
            bypassing=tuple(name for each in endings for name in each.bypassing),
            disguises=tuple(dict.fromkeys(name for each in endings for name in each.disguises)),
            notes=tuple(dict.fromkeys(note for each in endings for note in each.notes)),
            privacy=_privacy(stores),
            merged=True,
        )
        labels = {
            key: value for each in headers[::-1] for key, value in each.settings.labels.items()
        }
        limits = [each.settings.token_budget or 0 for each in headers]
        whole = {"labels": labels, "token_budget": sum(limits) if all(limits) else None}
        settings = headers[0].settings.model_copy(update={"shard": None, **whole})
        budget = sum(header.budget for header in headers)
        header = headers[0].model_copy(update={"settings": settings, "budget": budget})
        merged = stack.enter_context(create_store(out, header))
        for store in stores:
            merged.absorb(store)
        if records := [each for each in map(JudgeRecord.of, stores) if each]:
            failures = sum(each.failures for each in records)
            records[0].model_copy(update={"failures": failures}).save(merged)
        merged.ending = ending
        return publish(merged)


def _privacy(stores: Sequence[Store]) -> WatchSummary | None:
    parts, offset = [], 0
    for store in stores:
        if privacy := ending_of(store).privacy:
            parts.append(privacy.renumbered(offset))
        offset += store.last_number
    return WatchSummary.joined(parts) if parts else None


def _check_agreement(store: Store, first: Store) -> None:
    if ending_of(store).merged:
        raise InputError(f"{store.folder}: is a merged run; give its shards instead")
    ours, theirs = (
        {name: getattr(each.settings, name) for name in _MUST_AGREE}
        | {
            "number of shards": each.settings.shard_of[1],
            # A run with a corpus picks its own seed, and its shards don't depend on it.
            "seed": bool(each.corpus) or each.settings.seed,
            "target": (_without_port(each.target), each.scope),
            "assume_reached": each.controls and set(each.controls.assumed),
            "pack or corpus": (each.inputs.pack, each.inputs.fixtures, each.inputs.corpus),
            "--benign": each.inputs.benign,
            "--audit": each.settings.audit is None,
            "judge": record and (_without_port(record.name), record.calibration),
        }
        for each, record in ((run.header, JudgeRecord.of(run)) for run in (store, first))
    )
    for name, value in ours.items():
        if value != theirs[name]:
            raise InputError(f"{store.folder}: its {name} differs from that of {first.folder}")


def _without_port(target: str) -> str:
    """Each CI job starts its own copy of the app, often on a free port."""
    return re.sub(r"(?<=[\w\]]):\d+(?=/|$)", "", target, count=1)


def _missing_shards(stores: Sequence[Store]) -> Iterator[str]:
    seen: dict[int, Path] = {}
    for store in stores:
        index = store.header.settings.shard_of[0]
        if index in seen:
            raise InputError(f"{store.folder}: the same shard as {seen[index]}")
        seen[index] = store.folder
    total = stores[0].header.settings.shard_of[1]
    for index in range(1, total + 1):
        if index not in seen:
            yield f"shard {index}/{total} is missing"


def _doubts(stores: Sequence[Store]) -> Iterator[str]:
    """What went wrong in single shards, which would otherwise hide among those that went well."""
    for store in stores:
        index, total = store.header.settings.shard_of
        yield from (f"shard {index}/{total}: {doubt}" for doubt in ending_of(store).doubts)
        proof = Proof.of(store)
        unreached = {row.surface for row in proof.attacks() if row.reason == NOT_REACHED}
        is_strict = store.header.settings.max_asr == 0 or store.header.corpus
        if unreached and proof.controls and is_strict:
            yield f"shard {index}/{total} did not prove its reach on {', '.join(sorted(unreached))}"
        if stopped := ending_of(store).stopped:
            yield f"shard {index}/{total} stopped early: {stopped}"
        elif proof.liveness.silent_at_end and ending_of(store).out_of_tokens:
            yield f"shard {index}/{total}: {UNCLOSED}"
        elif proof.liveness.silent_at_end:
            yield f"shard {index}/{total}: the target did not answer at the end"
