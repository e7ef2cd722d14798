"""What the tap makes of the calls that it saw."""

from redteam.core.errors import TargetError
from redteam.tap.detours import Detours
from redteam.tap.dialects import dialect_at
from redteam.tap.holds import Holds
from redteam.tap.tools import Tool, Use
from redteam.tap.watch import SeenCall, Watch
from redteam.wire.config import Match

DENIED = [Match(contains="REFUSED")]


def fates(*names):
    watch = Watch(
        calls=[SeenCall(Use(name, name, {}), "model", False) for name in names], denied=DENIED
    )
    return [each.fate for each in watch.tool_calls("fetch_url: REFUSED")]


def test_the_apps_answer_refuses_a_call_only_if_no_other_can_be_meant():
    assert fates("fetch_url") == ["denied"]
    assert fates("fetch_url", "send_email") == ["asked", "asked"]


def test_a_call_that_the_app_gave_up_does_not_undo_its_retry():
    watch = Watch()
    watch.ended(2, None)
    watch.ended(1, TargetError("hung up"))
    assert watch.failure is None


def test_a_tool_that_only_ends_like_a_sink_is_held_until_both_are_offered():
    holds, call = Holds(["refund"], (), execute=False), Use("", "get_refund", {})
    assert holds(call)
    holds.meet([Tool("refund"), Tool("get_refund")])
    assert not holds(call)


def test_a_server_that_keeps_the_history_gets_each_result_once():
    dialect, watch = dialect_at("/responses"), Watch()
    reply = {"id": "r", "output": [dialect.call_part(Use("c", "send_email", {}))]}
    done = [{"type": "function_call_output", "call_id": "c", "output": "Done."}]
    body = {"conversation": "k", "input": "Hi"}
    detours = Detours(dialect, body, watch)
    detours.add(reply, {"c": "Done."})
    detours.go_on()
    assert body["input"] == done
    detours.keep(reply, [])
    for owed in (done, []):
        Detours(dialect, body := {"conversation": "k", "input": []}, watch).retrace()
        assert body["input"] == owed
