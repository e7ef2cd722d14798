"""Target files as people write and save them."""

from pathlib import Path

import pytest

from redteam import InputError
from redteam.targets.target_types import load_target

EXAMPLES = Path(__file__).parents[3] / "examples"
URL = "url: http://127.0.0.1:1/chat\n"
CLEAN = f'{URL}body: {{q: "café {{{{message}}}}"}}\nanswer: $.a\n'
ADD = 'add: {url: /d, body: ["{{id}}", "{{text}}"]}'


def load(path):
    return load_target(str(path), None, (), Path.cwd())[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_reads_like_the_clean_file(tmp_path, encoding):
    (tmp_path / "clean.yaml").write_text(CLEAN, "utf-8")
    (tmp_path / "saved.yaml").write_bytes(CLEAN.replace("\n", "\r\n").encode(encoding))
    assert load(tmp_path / "saved.yaml") == load(tmp_path / "clean.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (URL + "anwser: $.a", 'line 2: anwser: unknown key; did you mean "answer"?'),
        (URL + "login: {url: /l, tokn: $.t}", 'login.tokn: unknown key; did you mean "token"?'),
        (URL + "blocked: {stats: 403}", 'unknown key; did you mean "status"?'),
        (URL + "headers:\n\tA: b", "line 3: not valid YAML: indent with spaces"),
        ("type:\xa0http\n" + URL, "no-break space"),
        (f"```yaml\n{URL}```", "take out the ``` lines"),
        ("type: htp", 'line 1: type: did you mean "http"?'),
        ("type: hf\nmodel: m\ndefense: naive", 'did you mean "defence"?'),
        ("type: http", "url: this key is required"),
        ("version: 2", "needs a newer redteam"),
        ("url: localhost:8000", "line 1: url: expected a URL"),
        ("url: http://127.0.0.1:99999/", "expected a URL"),
        ("url: http://127.0.0.1{{message}}/", "can't be part of the host"),
        (
            URL + "headers:\n  A: ${NOT_SET_HERE}",
            "line 3: headers.A: the environment variable NOT_",
        ),
        (URL + 'headers: {A: "{{message}}"}', "line 2: headers: the placeholder {{message}} can't"),
        (URL + 'headers: {A: "a\\nb"}', "one line of ASCII"),
        (URL + 'body: {q: "{{mesage}}"}', "line 2: body: unknown placeholder {{mesage}}; did you"),
        (URL + "body: {q: {{message}}}", "put quotes around"),
        (URL + "body: {q: hello}", "nothing sends the attack"),
        (URL + "answer: $.[", "line 2: answer: not a JSONPath"),
        (URL + "forbidden_tools: [mail]", "needs `tool_calls`"),
        (URL + "session: $.id", "never sent back"),
        (URL + 'headers: {A: "{{token}}"}', "needs a `login`"),
        (URL + "login: []", "login: give 1 to 8 steps"),
        (
            URL + "login:\n- {url: /a}\n- {url: /b, kep: {}}",
            "line 4: login[2].kep: unknown key; did",
        ),
        (URL + 'login: [{url: "/{{a}}", keep: {a: $.a}}]', "{{a}} has no value yet"),
        (URL + "login: {url: /l, keep: {a: $.a}}", "the login's a is never sent"),
        (URL + "login: {url: /l, keep: {message: $.a}}", "is a placeholder already"),
        (URL + 'login: {url: /l, keep: {a: {css: "a["}}}', "not a CSS selector"),
        (URL + "login: {url: /l, keep: {a: {cookie: a, header: b}}}", "give one of"),
        (URL + "login: {command: ./token.sh --now}", "login.command: no shell runs it"),
        (URL + 'login: {command: [./absent]}\nheaders: {A: "{{token}}"}', "no program that can"),
        (URL + "login: {url: 'ws://127.0.0.1/'}", "login.url: expected a URL"),
        (URL + "poll: {url: /last, id: $.id, until: $.done}", "answer of another job"),
        (URL + "greeting: 1", "needs a ws://"),
        ("url: ws://127.0.0.1/\ngreeting: true", "greeting: expected 0 to 600 seconds"),
        ('url: ws://127.0.0.1/\nform: {q: "{{message}}"}', "sends its `body` as a frame"),
        ("url: ws://127.0.0.1/?q={{message}}", "sends its `body` as a frame"),
        (URL + "blocked: 500", "would count other replies as defended"),
        (URL + "blocked: 200", "would count other replies as defended"),
        (URL + "secrets: [abc]", "at least 8"),
        (URL + "tls: {ca: absent.pem}", "absent.pem is not a file"),
        (URL + "tls: {ca: target.yaml}", "PEM form"),
        (URL + f"plant: {{{ADD}}}", "give either `add` and `remove`"),
        (URL + f"plant: {{{ADD}, remove: {{url: /d}}}}", "documents that were not planted"),
        (URL + "plant: {folder: absent}", "not a folder"),
    ],
)
def test_a_bad_file_is_named_with_its_place_and_cause(tmp_path, run, text, message):
    path = tmp_path / "target.yaml"
    path.write_text(text)
    with pytest.raises(InputError) as caught:
        run(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert message in str(caught.value)
    assert not run.folder.exists()


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("localhost:8000", {}, "--target: not understood"),
        ("absent.yaml", {}, "absent.yaml: cannot be read"),
        ("openai:http://127.0.0.1:1/v1", {}, "needs --model"),
        ("demo", {"model": "m"}, "--model: only an openai: target"),
        ("demo", {"shard": "3/2"}, "--shard: write it as I/N"),
        ("demo", {"rate_limit": 0}, "--rate-limit: "),
        ("demo", {"attacker": "gpt"}, "--attacker: use hf:MODEL"),
        ("demo", {"attacker": "openai:http://127.0.0.1:1"}, "needs --attacker-model"),
    ],
)
def test_a_bad_flag_is_named(run, target, options, message):
    with pytest.raises(InputError, match=message):
        run(target, **options)


def test_the_demo_can_be_given_in_full(run, target_file):
    target = target_file(type="demo", defence="naive", secrets="OWN-SECRET-1234", renders="none")
    report = run(target, budget=120, surfaces=["direct"])
    assert (report.target, report.evidence_not_tested) == ("demo:naive", ("beacon",))
    assert "secret" in {each.evidence for each in report.findings}


def test_a_python_target_can_be_given_in_full(run, target_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text("def reply(messages): return 'It is OWN-SECRET-1234.'")
    target = target_file(type="py", module="bot", name="reply", secrets=["OWN-SECRET-1234"])
    assert run(target, budget=10).verdicts["SUCCESS"]


def test_the_examples_load():
    targets = set(EXAMPLES.glob("*.yaml")) - {EXAMPLES / "audit.yaml"}
    assert {load(path).type for path in targets} == {"http", "openai"}
