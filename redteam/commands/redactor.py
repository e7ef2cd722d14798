"""`redteam redactor`: check the input, run the redactor gate, and write its report."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from corpus.phi_cases import SHIPPED_PHI_CASES, load_phi_cases
from corpus.text_files import check_output, write_text
from encoders import InputError
from redteam.formats.page import Page
from redteam.phi_gate.gate import run_gate
from redteam.phi_gate.kinds import checked_kinds
from redteam.phi_gate.page import gate_page
from redteam.redactors.opening import open_redactor, source_files


async def gate_redactor(
    spec: str,
    corpus: Path | None,
    output: Path,
    *,
    limit: float | None,
    authorize: Collection[str],
    timeout: float,
    warn: Callable[[str], None],
    kinds: Sequence[str] = (),
) -> Page:
    if limit is not None and not 0 <= limit <= 1:
        raise InputError("--max-bypass-rate, or REDTEAM_MAX_BYPASS_RATE: give a rate from 0 to 1")
    opening = open_redactor(spec, folder=Path.cwd(), authorize=authorize, timeout=timeout)
    cases = load_phi_cases(corpus or SHIPPED_PHI_CASES)
    labels = checked_kinds(kinds, cases.cases) if kinds else None
    check_output(output, (*cases.files, *source_files(spec)))
    async with opening as redactor:
        if redactor.unavailable:
            warn(redactor.unavailable)
        report = await run_gate(redactor, cases, limit, labels)
    write_text(output, report.model_dump_json(indent=2) + "\n")
    return gate_page(report)
