"""Reads a JSON report from its file."""

import json
from pathlib import Path
from typing import get_args

from corpus.text_files import read_text
from corpus.validation import naming, validate
from encoders import InputError
from redteam.audit.report import AuditReport
from redteam.comparator.report import ComparatorReport
from redteam.core.report import Report
from redteam.core.settings import Command
from redteam.phi_gate.gate import GateReport
from redteam.reports.consistency import check_causes, check_names
from redteam.reports.upgrade import upgraded

MAX_BYTES = 256 * 2**20

FileReport = Report | AuditReport | GateReport | ComparatorReport
#: By the report's `command`.
_MODELS: dict[str, type[FileReport]] = {
    **dict.fromkeys(get_args(Command), Report),
    "audit": AuditReport,
    "redactor": GateReport,
    "compare": ComparatorReport,
}


def read_report(path: Path) -> FileReport:
    text = read_text(path, MAX_BYTES)
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: line {error.lineno}: not a JSON report: {error.msg}") from None
    except (RecursionError, ValueError):
        cause = "it is nested too deeply, or a number is too long"
        raise InputError(f"{path}: not a JSON report: {cause}") from None
    kind = data.get("command") if isinstance(data, dict) else None
    if not isinstance(kind, str) or kind not in _MODELS:
        raise InputError(f"{path}: not a run folder, nor a report of {', '.join(_MODELS)}")
    if data.get("schema_version") != 1:
        raise InputError(f"{path}: schema_version: this redteam reads version 1; upgrade it")
    report = validate(_MODELS[kind], data, lambda _: str(path))
    if isinstance(report, Report):
        with naming(str(path)):
            check_names(report)
            report = upgraded(report)
            check_causes(report)
    return report
