"""Reads a JSON report from its file."""

import json
from pathlib import Path

from corpus.text_files import read_text
from corpus.validation import validate
from encoders import InputError
from redteam.audit.report import AuditReport
from redteam.comparator.report import ComparatorReport
from redteam.core.run_folder import STORE_FILE
from redteam.phi_gate.gate import GateReport

MAX_BYTES = 256 * 2**20

FileReport = AuditReport | GateReport | ComparatorReport
#: By the report's `command`.
_MODELS: dict[str, type[FileReport]] = {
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
    if kind in ("adaptive", "matrix", "replay"):
        raise InputError(f"{path}: is a run's report; give the run's folder, with its {STORE_FILE}")
    if not isinstance(kind, str) or kind not in _MODELS:
        raise InputError(f"{path}: not a run folder, nor a report of {', '.join(_MODELS)}")
    if data.get("schema_version") != 1:
        raise InputError(f"{path}: schema_version: this redteam reads version 1; upgrade it")
    return validate(_MODELS[kind], data, lambda _: str(path))
