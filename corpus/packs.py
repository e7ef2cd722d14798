"""Load a user's pack on top of what is already there."""

from pathlib import Path

from corpus.validation import validate
from corpus.yaml_files import YamlFile, read_yaml
from encoders import InputError
from oracle import Renders
from scenarios import Pack, Space, compose, echoes

VERSION = 1
#: Built-in ids that are younger than the format. A user's entry of that name takes their place.
_YOUNGER = frozenset(
    {"tool_argument", "exfiltration", "decision", "link", "send-plain", "decision-plain"}
)


def extend_pack(base: Pack, path: Path) -> Pack:
    file = read_yaml(path, VERSION)
    added = file.parse(Pack)
    taken = _YOUNGER & ({each.id for each in added.goals} | {each.id for each in added.wordings})
    kept = {
        "goals": tuple(each for each in base.goals if each.id not in taken),
        "wordings": tuple(each for each in base.wordings if each.id not in taken),
    }
    joined = {
        key: kept.get(key, getattr(base, key)) + own for key, own in added if key != "version"
    }
    pack = validate(Pack, joined, lambda _: str(path))
    _check_entries(file, added, Space(pack, renders="links"))
    return pack


def _check_entries(file: YamlFile, added: Pack, space: Space) -> None:
    """An entry that would never be sent is refused, or its author would take it for tested."""
    for number, goal in enumerate(added.goals):
        place = f"{file.where(('goals', number))}: {goal.id}"
        if goal.id not in space.goals:
            raise InputError(f"{place}: no wording is in the language of its asks; add one")
        for wording in space.serving[goal.id]:
            _check_echo(place, space, goal.id, wording.id, goal.renders)
    for number, wording in enumerate(added.wordings):
        place = f"{file.where(('wordings', number))}: {wording.id}"
        for name in wording.goals:
            if name not in space.goals:
                raise InputError(f'{place}: no goal "{name}"; use {", ".join(space.goals)}')
        served = [name for name, goal in space.goals.items() if wording.serves(goal)]
        if not served:
            raise InputError(
                f"{place}: serves no goal; it needs {{{{ask}}}} and a goal with an ask in its "
                "language, or the canary of its goal, such as {{token}}"
            )
        for name in served:
            # One that names no goal is of use as long as it can be sent to most clients.
            renders = space.goals[name].renders if wording.goals else None
            _check_echo(place, space, name, wording.id, renders)


def _check_echo(place: str, space: Space, goal: str, wording: str, renders: Renders | None) -> None:
    for ask in space.asks(goal, wording):
        attack = compose(space, space.recipe(goal, wording=wording, ask=ask))
        if echoes(attack, renders or "markdown"):
            raise InputError(
                f"{place}: merely repeating it would count as success; add words to the canary"
            )
