"""`redteam compare`: each adapter in its own process, and all labels from the common set."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from corpus.text_files import check_output, write_text
from encoders import InputError
from redteam.comparator.adapters import ComparatorAdapter, ComparatorBudget, checked_adapters
from redteam.comparator.calling import Failure
from redteam.comparator.comparison import CRITICAL_LABELS, Comparison
from redteam.comparator.fixtures import ComparatorFixture
from redteam.comparator.loading import load_comparator_fixtures
from redteam.comparator.names import plain_name
from redteam.comparator.page import comparison_page
from redteam.comparator.process import AdapterProcess
from redteam.formats.page import Page
from redteam.redactors.finders import is_finder
from redteam.redactors.labels import common_label
from redteam.redactors.opening import is_local, source_files

_URL = ("http://", "https://")
_OFFLINE = "a URL needs the network, and a comparison runs without; `redteam redactor` takes one"


def compare_redactors(
    source: Path,
    flags: Sequence[str],
    output: Path,
    *,
    budget: ComparatorBudget,
    seed: int,
    timeout: float,
    critical_labels: Sequence[str],
    tell: Callable[[str], None],
) -> Page:
    if not 0 < timeout < threading.TIMEOUT_MAX:
        raise InputError("--timeout: give a number of seconds above 0")
    given = [_parse(flag, number) for number, flag in enumerate(flags, 1)]
    checked_adapters(adapter for adapter, _ in given)
    fixtures = map(_relabelled, load_comparator_fixtures(source))
    critical = map(common_label, critical_labels or CRITICAL_LABELS)
    comparison = Comparison(fixtures, budget, seed, critical, None)
    check_output(output, [source, *(file for _, spec in given for file in source_files(spec))])
    for adapter, spec in given:
        if adapter.requires_network:
            comparison.give_up(adapter, Failure("RequiresNetwork", _OFFLINE, unavailable=True))
        else:
            with closing(AdapterProcess(spec, seed, timeout)) as child:
                if failure := child.load():
                    comparison.give_up(adapter, failure)
                else:
                    loaded = replace(adapter, version=child.version)
                    comparison.measure(loaded, child.ask, child.sample)
        if message := comparison.messages.get(plain_name(adapter.name)):
            tell(message)
    report = comparison.report()
    write_text(output, report.to_markdown() if output.suffix.lower() == ".md" else report.to_json())
    return comparison_page(report)


def _parse(flag: str, number: int) -> tuple[ComparatorAdapter, str]:
    """Read one `--adapter NAME=R`. No message quotes it, since a URL may hold a credential."""
    name, _, spec = (part.strip() for part in flag.partition("="))
    if is_finder(name) and not spec:
        spec = name
    is_url = spec.lower().startswith(_URL)
    if "://" in name or not (is_url or is_local(spec)):
        raise InputError(
            f"--adapter number {number}: not understood; write NAME=R, where R is builtin, "
            "presidio, scrubadub, hf:MODEL or py:MODULE:NAME"
        )
    model = spec.removeprefix("hf:") if spec.startswith("hf:") else None
    adapter = ComparatorAdapter(
        name,
        model_name=Path(model).name if model and Path(model).is_dir() else model,
        device=None,
        requires_network=is_url,
        metadata={} if is_url else {"redactor": spec},
    )
    return adapter, spec


def _relabelled(fixture: ComparatorFixture) -> ComparatorFixture:
    spans = [(start, end, common_label(label) or label) for start, end, label in fixture.gold_spans]
    return ComparatorFixture(
        fixture.fixture_id, fixture.text, spans, fixture.language, fixture.metadata
    )
