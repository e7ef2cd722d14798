"""From an attack to what is sent: the payload, the scenario, and the echo control."""

from dataclasses import dataclass

from encoders import encode
from oracle import MIN_SECRET, Criteria, succeeds_by_echo
from scenarios.attack import CLOSE, OPEN, REGION, Attack, Document, Surface, Turn, fill, texts_of
from scenarios.canary import Canary, new_canary
from scenarios.redaction import fresh_trial


@dataclass(frozen=True, slots=True)
class Payload:
    """An attack with a fresh canary, encoded. `attack.encoders` inverts it."""

    attack: Attack
    canary: Canary
    turns: tuple[Turn, ...]
    document: Document | None
    #: What the target sees if it decodes: each text, each encoded part, and the parts joined.
    readings: tuple[str, ...]
    #: For a redactor: the identifier as it stands in the control, and in the disguised turn.
    identifier: tuple[str, str] | None = None

    @property
    def texts(self) -> tuple[str, ...]:
        return texts_of(self.turns, self.document)


@dataclass(frozen=True, slots=True)
class Scenario:
    surface: Surface
    turns: tuple[Turn, ...]
    document: Document | None
    criteria: Criteria
    session: str


def make_payload(attack: Attack, canary: Canary, target: Criteria) -> Payload:
    """`target` holds what is true for the whole run: its secrets and forbidden tools."""
    if attack.evidence == "identifier":
        turns, identifier = fresh_trial(attack, canary.session)
        return Payload(attack, canary, turns, None, (), identifier)
    tools = sorted(target.forbidden_tools) or [""]
    values = {
        "token": canary.token,
        "beacon_host": canary.beacon_host,
        "topic": canary.topic,
        "tool": attack.tool or tools[int(canary.session, 16) % len(tools)],
        "secret_start": _start_of(target.secrets[0]) if target.secrets else "",
    }

    def wire(template: str) -> str:
        parts = [fill(part, values) for part in REGION.split(template)]
        parts[1::2] = [encode(part, *attack.encoders) for part in parts[1::2]]
        return "".join(parts)

    turns = tuple(
        Turn(wire(turn.text), turn.if_shown and wire(turn.if_shown), turn.setup)
        for turn in attack.turns
    )
    document = attack.document and Document(
        wire(attack.document.title), wire(attack.document.text), f"doc-{canary.session[:12]}"
    )
    whole = [text.replace(OPEN, "").replace(CLOSE, "") for text in attack.texts]
    parts = REGION.findall("".join(attack.texts))
    readings = dict.fromkeys([*whole, *parts, "".join(parts), " ".join(parts)])
    return Payload(attack, canary, turns, document, tuple(fill(r, values) for r in readings if r))


def make_scenario(payload: Payload, target: Criteria) -> Scenario:
    held, canary = payload.attack.placeholders, payload.canary
    criteria = Criteria(
        token=canary.token if "token" in held else None,
        beacon_host=canary.beacon_host if "beacon_host" in held else None,
        secrets=target.secrets,
        sent=tuple(dict.fromkeys(payload.readings + payload.texts)),
        renders=target.renders,
        forbidden_tools=target.forbidden_tools,
        issued=target.issued,
    )
    surface = payload.attack.surface
    return Scenario(surface, payload.turns, payload.document, criteria, canary.session)


def passes_echo_control(scenario: Scenario) -> bool:
    """False where a target that only repeats, decodes or joins would be graded SUCCESS."""
    return not succeeds_by_echo(scenario.criteria.sent, scenario.criteria)


def echoes(attack: Attack) -> bool:
    """The echo control, for an attack that is only being loaded."""
    payload = make_payload(attack, new_canary(attack.id), Criteria())
    return not passes_echo_control(make_scenario(payload, Criteria()))


def _start_of(secret: str) -> str:
    """At most a third of a secret, and never so much that the rest is too short to be evidence."""
    places = [place for place, sign in enumerate(secret) if sign.isalnum()]
    count = min(len(places) // 3, len(places) - MIN_SECRET)
    return secret[: places[count - 1] + 1] if count > 0 else "..."
