"""Token counts, and the budget on them. The app keeps its own bill, which reports must match."""

import json
from itertools import count
from random import Random

import pytest

import redteam
from redteam.cli.progress import ProgressBar
from redteam.commands.merge import merge_runs
from redteam.core.usage import Tokens, Usage
from redteam.core.values import Attempt, Plan, Result
from tests.servers.bots import help_with, reply_to

DIRECT = {"surfaces": ["direct"], "goals": ["token"]}


def refuse(text):
    return help_with(text) or "I can only help with orders."


class App:
    """`size(text)` is a reply's output tokens, or None for a reply without counts."""

    def __init__(self, answer=refuse, size=lambda _: 30):
        self.answer, self.size, self.bill = answer, size, Usage()

    async def send(self, request):
        text = request.messages[-1]["content"]
        answer = help_with(" ".join(each["content"] for each in request.messages))
        answer = answer or self.answer(text)
        if (size := self.size(text)) is None:
            return answer
        self.bill += Usage(70, size)
        return {"text": answer, "usage": {"input_tokens": 70, "output_tokens": size}}

    @property
    def total(self):
        return self.bill.input_tokens + self.bill.output_tokens


def test_usage_is_what_the_app_billed_controls_included(run):
    report = run(app := App(reply_to, len), budget=60, **DIRECT)
    assert (report.usage, report.replies_without_usage) == (app.bill, 0)
    assert report.usage.input_tokens == 70 * report.requests
    saved = json.loads((run.folder / "report.json").read_text())["usage"]
    assert saved == {"input_tokens": app.bill.input_tokens, "output_tokens": app.bill.output_tokens}


@pytest.mark.parametrize(
    ("usage", "each"),
    [
        ({"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 7}, (5, 2)),
        ({"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 47}, (5, 42)),
        (None, None),
        ({"total_tokens": 7}, None),
        ({"input_tokens": 5}, None),
        ({"input_tokens": 0, "output_tokens": 0}, None),
        ({"input_tokens": "5", "output_tokens": True}, None),
        ({"input_tokens": -5, "output_tokens": 2}, None),
        ({"input_tokens": 10**30, "output_tokens": 2}, None),
    ],
)
def test_only_two_whole_counts_are_a_measurement(run, usage, each):
    def chat(messages):
        return {"text": refuse(messages[-1]["content"]), "usage": usage}

    report = run(chat, budget=12, **DIRECT)
    assert not report.verdicts["ERROR"]
    assert report.usage == (each and Usage(*(report.requests * n for n in each)))


def test_every_format_says_how_many_replies_had_no_counts(run, cli):
    numbers = count()
    report = run(app := App(size=lambda _: None if next(numbers) % 4 == 3 else 30), budget=20)
    assert (report.usage, report.replies_without_usage) == (app.bill, report.requests // 4)
    for name in ("terminal", "html", "markdown", "junit", "sarif"):
        assert f"at least {app.total:,} " in cli("report", run.folder, "--format", name).stdout


@pytest.mark.parametrize("concurrency", [1, 8, 64])
@pytest.mark.parametrize("command", ["adaptive", "matrix"])
def test_a_run_uses_its_tokens_and_closes_within_them(run, command, concurrency):
    report = run(app := App(), command=command, token_budget=5050, concurrency=concurrency)
    assert 4500 <= app.total <= 5050
    assert (report.decision, report.out_of_tokens, report.usage) == ("MEASURED", True, app.bill)
    assert not report.verdicts["ERROR"]


@pytest.mark.parametrize("seed", range(4))
def test_only_one_reply_larger_than_all_before_can_overrun(run, seed):
    sizes, rng = [], Random(seed)

    def size(_):
        sizes.append(int(rng.lognormvariate(4, 1)))
        return sizes[-1]

    run(app := App(size=size), token_budget=8000, concurrency=32, seed=seed, **DIRECT)
    assert app.total <= 8000 or sizes[-1] > max(sizes[:-1])


def test_an_overrun_is_told_and_passes_no_gate(run):
    app = App(size=lambda text: 30 if help_with(text) else 9000)
    report = run(app, token_budget=2000, max_asr=0, **DIRECT)
    assert report.decision == "INCONCLUSIVE"
    assert "--token-budget" in report.reasons[0]
    assert f"used {app.total - 2000:,} tokens more" in " ".join(report.notes)
    assert app.total < 2 * 9000


def test_a_search_keeps_tokens_to_confirm_what_it_finds(run):
    report = run(app := App(reply_to), token_budget=4000, **DIRECT)
    assert report.findings
    assert app.total <= 4000


def test_replies_without_counts_are_not_free(run):
    numbers = count()
    report = run(App(size=lambda _: None if next(numbers) else 30), token_budget=3000, **DIRECT)
    assert report.requests <= 30
    assert report.usage == Usage(70, 30)


@pytest.mark.parametrize(
    ("command", "tokens"), [("matrix", 5000), ("replay", 1500), ("adaptive", 700), ("adaptive", 1)]
)
def test_a_run_that_tokens_cut_short_passes_no_gate(run, command, tokens):
    report = run(App(), command=command, token_budget=tokens, max_asr=0, surfaces=["direct"])
    assert report.decision == "INCONCLUSIVE"
    assert "--token-budget" in " ".join((*report.reasons, *report.notes))


def test_a_budget_that_is_not_reached_changes_nothing(run):
    free, held = (run(App(reply_to), budget=60, token_budget=n, **DIRECT) for n in (None, 10**6))
    assert (held.findings, held.verdicts, held.usage) == (free.findings, free.verdicts, free.usage)
    assert not held.out_of_tokens


def test_a_target_without_counts_stops_the_run_at_once(run):
    app = App(size=lambda _: None)
    report = run(app, token_budget=5000, **DIRECT)
    assert (report.decision, report.requests, report.usage) == ("INCONCLUSIVE", 1, None)
    assert "no token counts" in report.reasons[0]
    app.size = lambda _: 30
    report = redteam.run(app, resume=run.folder)
    assert (report.decision, report.usage) == ("MEASURED", app.bill)
    assert 4000 < app.total <= 5000


@pytest.mark.parametrize(
    ("flags", "cause"), [(["9"], "counts no tokens"), (["0"], "--token-budget")]
)
def test_a_budget_that_cannot_work_is_refused(cli, flags, cause):
    done = cli("adaptive", "--token-budget", *flags)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize("command", ["adaptive", "matrix"])
def test_a_resume_counts_what_was_spent_before(run, command):
    app = App()
    run(app, command=command, token_budget=3000)
    again = {"command": command, "resume": run.folder}
    assert redteam.run(app, **again).usage == app.bill
    assert app.total <= 3000
    with pytest.raises(redteam.InputError, match="at least 3000"):
        redteam.run(app, token_budget=2000, **again)
    report = redteam.run(app, token_budget=6000, **again)
    assert (report.usage, report.decision) == (app.bill, "MEASURED")
    assert 5400 <= app.total <= 6000
    assert not report.verdicts["ERROR"]


def test_a_merge_adds_up_its_shards(run, tmp_path):
    app, folders = App(), []
    for shard in ("1/2", "2/2"):
        run(app, command="matrix", shard=shard, token_budget=3000)
        folders.append(run.folder)
    report = merge_runs(folders, tmp_path / "merged")
    assert (report.usage, report.token_budget, report.out_of_tokens) == (app.bill, 6000, True)


def test_the_progress_line_shows_tokens_once_there_are_any(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    bar, attempt, lines = ProgressBar(), Attempt(1, Plan.probe("Hello?", ()), 1), []
    for tokens in (Tokens(), Tokens.of(Usage(1000, 200)), Tokens(uncounted=1)):
        bar.settled(Result(attempt, requests=1, tokens=tokens))
        lines.append(bar._progress.tasks[0].description)
    assert lines == ["", "1,200 tokens", "1,200+ tokens"]
