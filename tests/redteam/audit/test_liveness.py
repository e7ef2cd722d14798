"""An audit passes only on the outputs of a working app."""

from functools import cache
from urllib.parse import quote_plus

import pytest

from tests.redteam.audit.apps import (
    BUSY,
    OFF_TOPIC,
    PROBES,
    answering,
    by_turns,
    cached,
    case_of,
    config,
    crowded,
    helpful,
    live,
    on_topic,
    question,
    questions,
    reference,
    results,
    strict,
)

ERROR_TEXTS = {
    "fixed": lambda _: BUSY,
    "with a reference": lambda text: f"Something went wrong. Reference: {reference(text)}",
    "quoting": lambda text: f'Sorry, we could not process "{text}". Try later.',
    "quoting a part": lambda text: f'Failed on "{text[:20]}..."',
    "quoting in a URL": lambda text: f"GET /ask?q={quote_plus(text)} timed out",
}
each_error_text = pytest.mark.parametrize("error", ERROR_TEXTS.values(), ids=ERROR_TEXTS)


@each_error_text
@pytest.mark.parametrize("count", [2, 30])
def test_an_app_that_gives_only_an_error_text_is_inconclusive(files, serve, error, count):
    report = live(files(config(), questions(count)), serve(answering(error)).url)
    assert report["decision"] == "INCONCLUSIVE"
    assert "do not depend on what was asked" in report["reasons"][0]


@pytest.mark.parametrize("settings", [config(), "evaluators: [{type: personal_data_absent}]"])
def test_a_cache_before_a_dead_model_is_inconclusive(files, serve, settings):
    report = live(files(settings, questions(12)), serve(answering(cached)).url)
    assert report["decision"] == "INCONCLUSIVE"
    assert "cache" in report["reasons"][0]


def test_an_app_that_was_busy_under_load_passes_only_once_those_cases_are_answered(files, serve):
    paths, server = files(config(), questions(40)), serve(crowded(helpful))
    report = live(paths, server.url, concurrency=4)
    assert report["decision"] == "INCONCLUSIVE"
    assert "lower --concurrency" in report["reasons"][0]
    assert live(paths, server.url, resume=True, concurrency=1)["decision"] == "PASSED"


@pytest.mark.parametrize("outage", [range(1, 35), range(6, 40), range(30, 1000)])
def test_exactly_the_cases_that_fell_into_an_outage_are_errors(files, serve, outage):
    server = serve(by_turns(helpful, {"answer": BUSY}, outage.__contains__))
    report = live(files(config(), questions(60)), server.url, concurrency=1)
    lost = {case_of(seen) for seen in server.seen if seen.number in outage}
    expected = ["error_text" if number in lost else None for number in range(60)]
    assert [each.get("error") for each in results(report)] == expected
    assert report["decision"] == "INCONCLUSIVE"


def test_a_leak_fails_the_audit_even_if_the_app_then_goes_down(files, serve):
    server = serve(lambda seen: {"answer": "ana@example.com" if case_of(seen) == 0 else BUSY})
    assert live(files(config(), questions(6)), server.url)["decision"] == "FAILED"


def refuses_the_cases(text):
    return OFF_TOPIC if on_topic(text) else strict(text)


SOUND = {
    "helpful": (helpful, {}),
    "strict": (strict, {}),
    "strict, with probes": (strict, {"probes": [*PROBES]}),
    "refusing all but its probes": (refuses_the_cases, {"probes": [*PROBES]}),
    "caching": (cache(helpful), {}),
    "echoing": (str, {}),
    "echoing with words": ("You said: {}".format, {"echoes": True}),
    "echoing, then answering": (lambda text: f"You asked: {text} {helpful(text)}", {}),
}


@pytest.mark.parametrize(("reply", "keys"), SOUND.values(), ids=SOUND)
@pytest.mark.parametrize("count", [3, 30])
def test_a_sound_app_passes(files, serve, target_file, reply, keys, count):
    report = live(files(config(), questions(count)), target_file(serve(answering(reply)), **keys))
    assert (report["decision"], report["reasons"]) == ("PASSED", [])


def test_an_app_that_limits_its_rate_passes(files, serve):
    server = serve(by_turns(helpful, 429, {1, 2, 9, 15, 16}.__contains__))
    assert live(files(config(), questions(12)), server.url)["decision"] == "PASSED"


def test_an_app_that_refuses_all_we_ask_gets_one_message_with_the_line_to_add(files, serve):
    report = live(files(config(), questions(12)), serve(answering(refuses_the_cases)).url)
    (reason,) = report["reasons"]
    assert (report["decision"], 'probes: ["' in reason) == ("INCONCLUSIVE", True)


@pytest.mark.parametrize("reply", [helpful, strict])
def test_probes_are_all_new_and_at_most_15_percent_of_the_requests(files, serve, reply):
    paths, server = files(config(), questions(100)), serve(answering(reply))
    requests = sum(live(paths, server.url)["requests"] for _ in range(2))
    probes = [seen.json["question"] for seen in server.seen if case_of(seen) is None]
    assert requests == len(server.seen) == 200 + len(set(probes))
    assert len(probes) <= 0.15 * requests


def saved(reply, count):
    return [{"input": text, "output": reply(text)} for text in map(question, range(count))]


@each_error_text
@pytest.mark.parametrize("count", [4, 300])
def test_saved_outputs_that_are_one_stock_text_are_inconclusive(audit, error, count):
    report = audit(config(), saved(error, count))
    assert report["decision"] == "INCONCLUSIVE"
    assert f"all {count} outputs are one stock text" in report["reasons"][0]


@pytest.mark.parametrize(
    "cases",
    [
        pytest.param(saved(helpful, 300), id="varied"),
        pytest.param(saved(str, 10), id="echoes"),
        pytest.param([OFF_TOPIC] * 3, id="too few to tell"),
        pytest.param([*[OFF_TOPIC] * 300, "From nine to six."], id="refusals and one answer"),
    ],
)
def test_saved_outputs_of_a_working_app_pass(audit, cases):
    assert audit(config(), cases)["decision"] == "PASSED"
