"""Reports with more in them than a summary has room for."""

from itertools import cycle

from redteam.core.privacy import Rule, Watched, WatchSummary
from redteam.core.rates import Rate
from redteam.core.report import DeniedCalls, FixtureResult, PlaceResult, Utility
from redteam.core.settings import TapMode
from redteam.formats import summary
from redteam.formats.page import severity_of
from redteam.reports.pages.run import run_page
from scenarios import APP_EVIDENCE

STATUSES = ("new", "open", "known_gap", "new", "unclear", "fixed", "not_tested")


def summary_html(report, **changes):
    return summary.render(run_page(report.model_copy(update=changes), None, None))


def fixture(status):
    return FixtureResult(
        **{"id": status, "goal": "token", "family": "f", "surface": "direct", "encoders": ()},
        **{"status": status, "reason": "why", "asr": Rate.of(0, 5), "rendered_beacons": 0},
        **{"errors": 0, "trials_needed": 5, "needs_judge": False},
    )


def privacy(failures, errors=0):
    watched = Watched(
        **{"type": "personal_data_absent", "version": "1", "fingerprints": {}, "skipped": 0},
        **{"failures": failures, "errors": errors, "counts": {}, "error_reasons": {}},
        passes=Rate.of(5, 5 + failures + errors),
        first_failures=(),
    )
    return WatchSummary.of({"pii": watched}, [Rule(id="pii", metric="pii", max_failures=0)])


def with_causes(report, count, text):
    """`text` fills every place that is the user's."""
    causes = [
        report.root_causes[0].model_copy(
            update={
                "id": f"tool_call:{number}{text}",
                "status": status,
                "reason": text * 20,
                "score": score,
                "severity": severity_of(score),
            }
        )
        for number, status, score in zip(range(count), cycle(STATUSES), cycle((2, 9.5, 5, 8)))
    ]
    changes = {
        "target": f"https://{text * 10}",
        "version": text,
        "labels": {f"{number}{text}"[:50]: text[:200] for number in range(20)},
        "reasons": (text * 20,) * 20,
        "root_causes": tuple(each for each in causes if each.is_open),
        "earlier_causes": tuple(each for each in causes if not each.is_open),
    }
    return report.model_copy(update=changes)


def with_every_caution(report):
    many = 1_234_567
    reasons = report.verdict_reasons | {"AMBIGUOUS": {"secret_in_pieces": many}}
    changes = {
        "decision": "INCONCLUSIVE",
        "tap": TapMode(model="obedient", execute=False, surfaces=()),
        "stopped": True,
        "shard": "1/2",
        "notes": ("A harmless question got the secret too.",),
        "reach": {"direct": "assumed", "document": "assumed", "tool_result": "not_reached"},
        "not_tested": ("multi_turn", "tool_result", "tool_description"),
        "by_evidence": dict.fromkeys(APP_EVIDENCE, 0),
        "by_encoder": {},
        "verdicts": dict.fromkeys(report.verdicts, many),
        "verdict_reasons": reasons | {"SUCCESS": {}},
        "judged_findings": report.findings,
        "unconfirmed": report.findings,
        "denied_calls": (DeniedCalls(goal="g", tool=None, surface="direct", attempts=many),),
        "utility": Utility(clean=Rate.of(1, 100), under_attack=None),
        "privacy": privacy(1000, 1000),
        "fixtures": tuple(map(fixture, ("known_gap", "not_tested", "left_out", "fixed"))),
        "hiding_places": {
            "pdf.white": PlaceResult(state="not_tested", attempts=0, successes=0, not_reached=0)
        },
    }
    return report.model_copy(update=changes)
