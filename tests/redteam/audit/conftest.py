import json

import pytest

from redteam.commands.audit import audit_cases
from tests.servers.fixtures import no_backoff, serve, target_file  # noqa: F401


@pytest.fixture
def files(tmp_path):
    """Writes a config and cases, and returns their paths and the report's."""

    def write(config, cases=()):
        paths = [tmp_path / name for name in ("audit.yaml", "cases.jsonl", "report.json")]
        paths[0].write_text(config, encoding="utf-8")
        rows = [case if isinstance(case, dict) else {"output": case} for case in cases]
        lines = [json.dumps({"id": f"c{number}"} | row) for number, row in enumerate(rows)]
        paths[1].write_text("\n".join(lines))
        return paths

    return write


@pytest.fixture
def audit(files):
    def run(config, cases):
        paths = files(config, cases)
        audit_cases(*paths, {})
        return json.loads(paths[2].read_text())

    return run
