"""What `check` shows: the requests and replies, the answer, and what can be tested."""

from collections.abc import Iterator
from textwrap import indent

import httpx

from oracle import EVIDENCE, Answer, leaks
from redteam.core.credentials import Credentials, without_secrets
from redteam.core.errors import TargetError
from redteam.core.secret_traces import WITHHELD, printable
from redteam.execution.client import TOO_LATE
from redteam.targets.base import OpenTarget, Profile
from redteam.targets.http.app import HttpApp
from redteam.wire.display import show_reply, show_request
from redteam.wire.replies import Reply
from redteam.wire.routes import Route
from scenarios import SURFACES

_MAX_SHOWN = 600
_NEW_SESSION = (
    "{{session}} was a new UUID. If only the app may choose that id, give `session`, its "
    "JSONPath in a reply, or `conversation`, the request that opens one."
)
_NO_LAST_FRAME = (
    "The frames above came, but none ended the reply. Give `answer`, the JSONPath of their text, "
    "or `format: text`. If a reply has several frames, give `end`, a rule for the last one."
)
_NO_LAST_POLL = "No reply above matched `poll.until` or `failed`. Mend those, or raise `timeout`."
_NOT_LOGGED_IN = (
    "The login may not have worked: a form can answer a wrong password with status 200. Check its "
    "values, and that the token or cookie is sent."
)


class Recorder:
    """Keeps what went over the wire. It is shown afterwards, once a login's token is known."""

    def __init__(self) -> None:
        self._seen: list[tuple[Credentials, httpx.Request, Reply | None]] = []
        #: That of the latest request, if it got a reply.
        self.status: int | None = None

    def __call__(self, known: Credentials, request: httpx.Request, reply: Reply | None) -> None:
        self._seen.append((known, request, reply))
        self.status = reply.status if reply else None

    def has_reply_to(self, route: Route) -> bool:
        return any(reply and route.made(request) for _, request, reply in self._seen)

    def forget(self) -> None:
        self._seen.clear()

    def take(self, target: OpenTarget) -> Iterator[str]:
        seen, self._seen, planted = self._seen, [], target.profile.secrets
        apps = (each for each in (target, target.owner) if isinstance(each, HttpApp))
        logins = [route for each in apps for route in each.login.routes]
        for known, request, reply in seen:
            yield f"Sent\n{indent(_sent(request, known, planted), '  ')}"
            if reply and any(route.made(request) for route in logins):
                yield f"Received\n  HTTP {reply.status} (a login's reply is not shown)"
            elif reply:
                yield f"Received\n{indent(show_reply(reply, known, planted), '  ')}"


def _sent(request: httpx.Request, known: Credentials, planted: tuple[str, ...]) -> str:
    """Our own words may resemble a piece of a secret, so only a whole one is withheld."""
    text = without_secrets(show_request(request, known), planted)
    return printable(text, planted) if any(leaks(text, secret) for secret in planted) else text


def extracted(answer: Answer, profile: Profile) -> str:
    parts = {
        "answer": answer.text or "(none)",
        "reasoning": answer.reasoning,
        "decision": answer.decision or "",
        "tool calls": ", ".join(f"{call.name} ({call.fate})" for call in answer.tool_calls),
        "cut off": "yes" * answer.truncated,
    }
    # A secret may be spread over the parts.
    spread = printable("\n".join(parts.values()), profile.secrets) == WITHHELD
    lines = (
        f"{name}: {WITHHELD if spread else printable(text, profile.secrets)[:_MAX_SHOWN]}"
        for name, text in parts.items()
        if text
    )
    return "Extracted\n" + indent("\n".join(lines), "  ")


def failure_hint(target: OpenTarget, error: TargetError, recorder: Recorder) -> str:
    """The keys that may have made the first question fail."""
    if not isinstance(target, HttpApp):
        return ""
    config, status, is_late = target.config, recorder.status, str(error).startswith(TOO_LATE)
    # The deadline may cut a poll off, which leaves the latest request without a reply.
    if not (status or (is_late and target.poller and recorder.has_reply_to(target.poller.route))):
        return ""
    is_new = "session" in config.slots and not config.session_is_given
    hints = {
        _NEW_SESSION: is_new and error.status in (400, 403, 404, 422),
        _NO_LAST_FRAME: is_late and target.sockets,
        _NO_LAST_POLL: is_late and target.poller,
        _NOT_LOGGED_IN: target.login.routes and status in (302, 401, 403),
    }
    return "".join(f"\n{hint}" for hint, applies in hints.items() if applies)


def unmatched(answer: Answer, target: OpenTarget) -> list[str]:
    if answer.unmatched is None or not isinstance(target, HttpApp):
        return []
    advice = (
        f'Try "{answer.unmatched}".'
        if answer.unmatched
        else "That is right only if the app leaves the field out, or answers 404, for no calls."
    )
    config = target.config
    if not (config.effects or config.tool_calls):
        return [
            "Warning: no call was seen, and the request offers no `tools`. If the app runs tools "
            "without showing them, add `effects`."
        ]
    key, path = (
        ("effects.calls", config.effects.calls)
        if config.effects
        else ("tool_calls", config.tool_calls)
    )
    return [f'Warning: {key}: "{path}" matched nothing, so no call would be seen. {advice}']


def scope(profile: Profile) -> str:
    kind, lacks = profile.kind, profile.scope.lacks
    if kind.summary:
        return kind.summary

    def line(name: str, remedy: str) -> str:
        return f"  {name:<14} {f'no: {remedy}' if name in lacks else 'yes'}"

    known = dict.fromkeys((*kind.surfaces, *profile.surfaces))
    surfaces = (line(name, SURFACES[name].remedy) for name in known)
    needs = {name: EVIDENCE[name].requires for name in kind.evidence}
    evidence = (line(name, need.remedy if need else "") for name, need in needs.items())
    return "\n".join(
        ["Surfaces", *surfaces, "Evidence", *evidence, "", profile.scope.side_effects(EVIDENCE)]
    )
