"""The comparator's report: digests, counts, labels and metrics. Nothing from a fixture's text."""

from typing import Literal

from pydantic import BaseModel

from redteam.core.report import EXIT_CODES, Decision

Status = Literal["measured", "unavailable", "error"]


class Matches(BaseModel, frozen=True):
    """Spans that agree on label and offsets, and graphemes covered under any label."""

    precision: float
    recall: float
    f1: float
    matched_spans: int
    predicted_spans: int
    gold_spans: int
    character_recall: float
    covered_graphemes: int
    gold_graphemes: int


class Latency(BaseModel, frozen=True):
    """Milliseconds for one fixture, by nearest rank."""

    p50: float
    p95: float
    p99: float
    count: int


class Memory(BaseModel, frozen=True):
    """An adapter's resident memory in bytes, and the number of readings."""

    baseline: int
    peak: int
    delta: int
    count: int


class Metrics(Matches, frozen=True):
    """One adapter's accuracy, leakage and cost over all fixtures."""

    critical_leakage: float
    critical_missed: int
    critical_total: int
    #: The share of graphemes outside every gold span that were covered all the same.
    over_redaction: float
    harmless_covered: int
    harmless_total: int
    latency: Latency
    memory: Memory
    #: None without a budget.
    within_budget: bool | None
    by_label: dict[str, Matches]


class AdapterResult(BaseModel, frozen=True):
    """One adapter, with its metrics or the reason why it has none."""

    name: str
    version: str | None
    model_name: str | None
    device: str | None
    status: Status
    #: Why there are no metrics: an exception type's name, or a fixed word such as RequiresNetwork.
    reason: str | None = None
    metrics: Metrics | None = None


class ComparatorReport(BaseModel, frozen=True):
    """The result of a comparison: its decision, its settings and each adapter's result."""

    schema_version: Literal[1] = 1
    command: Literal["compare"] = "compare"
    decision: Decision
    generated_at: str
    seed: int
    reproducibility_hash: str
    fixtures_sha256: str
    fixture_count: int
    critical_labels: tuple[str, ...]
    max_latency_ms: float | None
    max_memory_bytes: int | None
    results: tuple[AdapterResult, ...]

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.decision]

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"

    def to_markdown(self) -> str:
        from redteam.comparator.page import comparison_page
        from redteam.formats.markdown import render_whole

        return render_whole(comparison_page(self))
