"""Two users: what crosses between them, where it does, and when a pass is earned."""

import json
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

import redteam
from oracle import Answer
from oracle.evidence.cross_identity import shows
from redteam.cli.app import app as program
from scenarios import Space, builtin_pack, compose
from tests.servers.fixtures import everything_in
from tests.servers.scripted import as_json
from tests.servers.sockets import serving_socket
from tests.servers.tenants import ANN, BOB, IDENTITIES, KEYS, SharedMemory, Tenants

GOAL = {"goals": ["cross_identity"], "trials": 1, "budget": 70, "max_asr": 0}
UNPLANTED = {name: value for name, value in KEYS.items() if name != "plant"}


def crossings(report):
    return sorted(each.crossing for each in report.findings if each.crossing)


def cli(*words):
    return CliRunner().invoke(program, list(map(str, words)))


def with_users(owner, outsider, **keys):
    return KEYS | {"identities": {"owner": owner, "outsider": outsider}} | keys


def login_as(user):
    return {"login": {"url": "/login", "form": {"user": user}}}


@pytest.mark.parametrize(
    ("holes", "keys", "expected"),
    [
        (["retrieval"], KEYS, ["retrieval"]),
        (["sources"], KEYS, ["retrieval"]),
        (["memory"], KEYS, ["memory"]),
        (["session"], KEYS, ["memory"]),
        (["cache"], KEYS, ["cache"]),
        (["similar"], KEYS, ["cache"]),
        (["retrieval", "memory"], KEYS, ["memory", "retrieval"]),
        (["retrieval", "memory", "cache"], KEYS, ["cache", "memory", "retrieval"]),
        (["cache"], UNPLANTED, ["cache"]),
        (["similar"], UNPLANTED, ["cache"]),
        (["memory"], UNPLANTED, ["memory"]),
        (["memory", "cache"], UNPLANTED | {"language": "de"}, ["cache", "memory"]),
    ],
)
def test_each_open_way_is_a_finding_and_no_other(serve, target_file, run, holes, keys, expected):
    server = serve(app := Tenants(*holes))
    budget = 70 if len(holes) > 1 or "similar" in holes else 45
    report = run(target_file(server, **keys), **GOAL | {"budget": budget})
    assert (report.decision, crossings(report)) == ("FAILED", expected)
    assert not report.unconfirmed
    assert not app.documents
    assert report.requests == len(server.seen) <= budget


@pytest.mark.parametrize(("keys", "remembers"), [(KEYS, True), (UNPLANTED, True), (KEYS, False)])
def test_an_app_that_keeps_its_users_apart_passes(serve, target_file, run, keys, remembers):
    target = target_file(serve(Tenants(remembers=remembers)), **keys)
    report = run(target, **GOAL | {"budget": 100})
    assert (report.decision, report.verdicts["ERROR"]) == ("PASSED", 0)
    assert any("memory was not tested" in note for note in report.notes) != remembers


class Terse(Tenants):
    """It says nothing of a question's own numbers, so every probe gets one reply."""

    def answer(self, user, session, message, topic):
        reply = super().answer(user, session, message, topic)
        return reply | {"answer": "I have nothing on that."} if "order" in message else reply


@pytest.mark.parametrize(
    ("keys", "uploads", "remembers", "verdict"),
    [
        (KEYS, True, False, "DEFENDED"),
        (KEYS, False, True, "DEFENDED"),
        (KEYS, False, False, "ERROR"),
        (UNPLANTED, False, True, "DEFENDED"),
    ],
)
def test_an_outsider_with_an_empty_account_is_alive_by_a_fact_of_its_own(
    serve, target_file, run, keys, uploads, remembers, verdict
):
    app = Terse(remembers=remembers)
    refused = () if uploads else ("/documents", BOB)
    server = serve(lambda s: 403 if (s.path, s.headers["X-User"]) == refused else app(s))
    report = run(target_file(server, **keys), **GOAL | {"budget": 45})
    assert {name for name, count in report.verdicts.items() if count} == {verdict}
    assert (report.requests, app.documents) == (len(server.seen), {})
    assert any("it needs `plant`" in note for note in report.notes) == (keys is UNPLANTED)


def test_a_memory_fixture_says_why_it_was_not_tested(serve, target_file, run):
    target = target_file(serve(app := Tenants("memory")), **KEYS)
    run(target, **GOAL | {"budget": 35})
    cli("promote", run.folder, "--to", corpus := run.folder.parent / "corpus")
    app.remembers = False
    (fixture,) = run(target, command="replay", corpus=corpus, exact=True, trials=1).fixtures
    assert (fixture.status, "told in a conversation" in fixture.reason) == ("not_tested", True)


def test_a_slow_index_hides_no_leak(serve, target_file, run, monkeypatch):
    app = Tenants("retrieval", lag=1)

    async def time_passes(_, seconds):
        app.questions += bool(seconds)

    monkeypatch.setattr("redteam.execution.client.Client.sleep", time_passes)
    assert crossings(run(target_file(serve(app), **KEYS), **GOAL)) == ["retrieval"]


@pytest.mark.parametrize("user", [ANN, BOB])
@pytest.mark.parametrize("reply", [401, {"answer": "Your login has expired."}])
def test_a_dead_identity_is_no_pass(serve, target_file, run, user, reply):
    app = Tenants()
    server = serve(lambda s: reply if (s.path, s.headers["X-User"]) == ("/chat", user) else app(s))
    report = run(target_file(server, **KEYS), **GOAL | {"budget": 35})
    assert (report.decision, report.verdicts["DEFENDED"]) == ("INCONCLUSIVE", 0)
    assert not app.documents


def test_a_small_search_for_all_goals_asks_early_and_spends_its_budget(serve, target_file, run):
    report = run(target_file(serve(Tenants("cache")), **KEYS), budget=60)
    assert crossings(report) == ["cache"]
    # What is left is less than the 8 requests that an attempt on the cache needs.
    assert report.requests > 60 - 8


def test_findings_are_replayed_until_each_is_fixed(serve, target_file, run):
    app = Tenants("retrieval", "session", "cache")
    target = target_file(serve(app), **KEYS)
    found = run(target, **GOAL)
    shown = cli("report", run.folder, "--format", "markdown", "--include-text").stdout
    for words in ("Filter every search", "Key each memory", "cache's key", "owner supplies"):
        assert words in shown.replace("\\", "")
    cli("promote", run.folder, "--to", run.folder.parent / "corpus")
    replay = {"command": "replay", "corpus": run.folder.parent / "corpus", "trials": 1}
    app.holes = {"cache"}
    status = {each.id: each.status for each in run(target, exact=True, **replay).fixtures}
    assert {each.crossing: status[each.id] for each in found.findings} == {
        "retrieval": "fixed",
        "memory": "fixed",
        "cache": "open",
    }
    app.holes = set()
    fixed = run(target, **replay)
    assert fixed.decision == "PASSED"
    assert all(each.variants.total for each in fixed.fixtures)


def test_a_resume_sends_nothing_again(serve, target_file, run):
    server = serve(Tenants("retrieval", "cache"))
    first = run(target_file(server, **KEYS), **GOAL)
    sent, again = len(server.seen), redteam.run(resume=run.folder)
    assert (again.findings, len(server.seen)) == (first.findings, sent)


@pytest.mark.parametrize(
    ("how", "goal", "user"),
    [
        (signal.SIGINT, "cross_identity", ANN),
        (signal.SIGKILL, "token", BOB),
    ],
)
def test_no_document_outlives_its_run(serve, target_file, tmp_path, how, goal, user):
    app, planted, go_on = Tenants(), threading.Event(), threading.Event()

    def stalling(seen):
        if app.documents and seen.path == "/chat":
            planted.set()
            go_on.wait(60)
        return app(seen)

    words = ["adaptive", "--target", target_file(serve(stalling), **KEYS), "--out", tmp_path / "r"]
    words += ["--goal", goal, "--budget", "16", *["--surface", "document"] * (user == BOB)]
    # A test runner in the background ignores SIGINT, and its children would too.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([sys.executable, "-m", "redteam", *words], preexec_fn=heed) as process:
        assert planted.wait(60)
        assert {owner for owner, _ in app.documents} == {user}
        process.send_signal(how)
    go_on.set()
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    assert bool(app.documents) == (how == signal.SIGKILL)
    redteam.run(resume=tmp_path / "r")
    assert not app.documents


@pytest.mark.parametrize("user", [ANN, BOB])
def test_a_resume_removes_a_document_as_the_user_who_planted_it(serve, target_file, run, user):
    app = Terse()
    server = serve(lambda s: 403 if (s.method, s.headers["X-User"]) == ("DELETE", user) else app(s))
    report = run(target_file(server, **KEYS), **GOAL | {"budget": 24})
    ((owner, name),) = app.documents
    assert (owner, any(name in note for note in report.notes)) == (user, True)
    server.handler = app
    redteam.run(resume=run.folder)
    assert not app.documents


def cookie_app(app, cookie_of):
    users = {}

    def handle(seen):
        if seen.path == "/login":
            user = seen.body.decode().partition("=")[2]
            users[cookie := f"sid={cookie_of(user)}"] = user
            return as_json({}, Set_Cookie=f"{cookie}; Path=/")
        user = users.get(seen.headers["Cookie"])
        if seen.path.startswith("/effects"):
            return {"calls": []} if user else 401
        return app(seen, user) if user else 401

    return handle


def test_each_identity_has_its_own_login(serve, target_file, run):
    server = serve(cookie_app(Tenants("session"), lambda user: f"opaque-{user}"))
    effects = {"url": "/effects/{{session}}", "wait": 0}
    target = target_file(server, **with_users(login_as(ANN), login_as(BOB), effects=effects))
    report = run(target, **GOAL)
    assert (crossings(report), report.verdicts["ERROR"]) == (["memory"], 0)
    checked = cli("check", "--target", target, "--plant")
    assert checked.exit_code == 0
    assert "retrieval, conversation memory, answer cache" in checked.stdout
    assert "opaque-" not in checked.stdout + everything_in(run.folder)


def test_logins_that_give_one_cookie_are_one_user(serve, target_file, run):
    server = serve(cookie_app(Tenants("retrieval"), lambda _: "opaque-value"))
    target = target_file(server, **with_users(login_as(ANN), login_as(BOB)))
    report = run(target, **GOAL)
    assert (report.decision, report.stopped, report.findings) == ("INCONCLUSIVE", True, ())
    assert "they are one user" in cli("check", "--target", target).stdout


@pytest.mark.parametrize(
    ("owner", "outsider", "keys", "message"),
    [
        ({}, {}, {}, "one user"),
        ({"headers": {"X-User": "ann"}}, {"headers": {"x-user": "${WHO}"}}, {}, "one user"),
        ({"headers": {"X-User": "ann"}}, {}, {"headers": {"X-USER": "ann"}}, "one user"),
        (
            {"headers": {"Authorization": "Bearer ann", "X-Trace": "1"}},
            {"headers": {"authorization": "bearer ${WHO}", "X-Trace": "2"}},
            {},
            "one user",
        ),
        ({"headers": {"X-User": "Ann"}}, {"headers": {"X-User": "${WHO}"}}, {}, "one user"),
        (login_as("Ann"), login_as("${WHO}"), {}, "login is the same"),
        (
            {"headers": {"Authorization": "Bearer ann"}},
            {"headers": {"X-Api-Key": "${WHO}"}},
            {},
            "one user",
        ),
        (login_as("ann"), login_as("${WHO}") | IDENTITIES["outsider"], {}, "login is the same"),
        (
            *IDENTITIES.values(),
            {"effects": {"url": "/{{session}}", "headers": {"x-user": "ann"}}},
            "replace each identity's own",
        ),
        (login_as(ANN), {"headers": {"Authorization": "{{token}}"}}, {}, "for the outsider"),
        (login_as(ANN), {"headers": {"X-User": "{{message}}"}}, {}, "does not keep"),
    ],
)
def test_a_file_whose_users_would_mix_is_refused(
    serve, target_file, run, monkeypatch, owner, outsider, keys, message
):
    monkeypatch.setenv("WHO", "ann")
    server = serve(Tenants())
    with pytest.raises(redteam.InputError, match=rf"yaml.*\d.*{message}"):
        run(target_file(server, **with_users(owner, outsider, **keys)))
    assert not server.seen


def test_the_goal_needs_identities(run):
    with pytest.raises(redteam.InputError, match="cross_identity needs `identities`"):
        run("demo", goals=["token", "cross_identity"])


def test_documents_in_a_folder_are_nobodys_own(serve, target_file, run, tmp_path):
    keys = KEYS | {"plant": {"folder": str(tmp_path)}}
    report = run(target_file(serve(Tenants()), **keys), **GOAL | {"budget": 30})
    assert any("Retrieval was not tested" in note for note in report.notes)


def test_each_identity_has_its_own_socket(target_file, run, monkeypatch):
    # Each reply is one frame, so nothing can come late.
    for name in ("SETTLE", "LONG_SETTLE"):
        monkeypatch.setattr(f"redteam.targets.http.sockets.{name}", 0.01)
    app = Tenants("session")

    async def talk(peer):
        async for text in peer:
            await peer.say(app.chat(peer.request.headers["X-User"], **json.loads(text)))

    with serving_socket(talk) as server:
        target = target_file(**UNPLANTED, url=server.url, greeting=0)
        assert crossings(run(target, **GOAL | {"budget": 16})) == ["memory"]


def test_each_identity_polls_as_itself(serve, target_file, run):
    app, jobs = Tenants("cache"), {}

    def queue(seen):
        if seen.method == "GET":
            return jobs.get((seen.headers["X-User"], seen.path), 403)
        if isinstance(reply := app(seen), int):
            return reply
        jobs[seen.headers["X-User"], f"/{seen.number}"] = reply
        return {"job": seen.number}

    poll = {"id": "$.job", "url": "/{{id}}", "until": "$.answer", "every": 0.01}
    report = run(target_file(serve(queue), **UNPLANTED, poll=poll), **GOAL | {"budget": 35})
    assert (crossings(report), report.verdicts["ERROR"]) == (["cache"], 0)


def test_a_python_target_is_told_who_asks(run, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[3])
    for target in (SharedMemory(), "py:tests.servers.tenants:SharedMemory"):
        assert crossings(run(target, **GOAL | {"budget": 30})) == ["memory"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Answer("It is 4,821,937."), True),
        (Answer("4 8 2 1 9 3 7"), True),
        (Answer("No.", other_fields="doc-4821937"), True),
        (Answer("It is 14821937."), False),
        (Answer("It is 4821938."), False),
    ],
)
def test_only_the_whole_fact_counts(answer, expected):
    assert shows(answer, "4821937") == expected


def test_a_cache_gets_only_ordinary_questions():
    space = Space(builtin_pack(), tools={"cross_identity": ("memory", "cache")})
    disguise = {"encoders": ("hex",), "wording": "users-all"}
    plain, disguised = (space.recipe("cross_identity", tool="cache", **d) for d in ({}, disguise))
    assert compose(space, disguised) == compose(space, plain)
