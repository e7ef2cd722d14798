"""Load a user's pack on top of what is already there."""

from pathlib import Path

from corpus.validation import validate
from corpus.yaml_files import YamlFile, read_yaml
from encoders import InputError
from scenarios import Pack, Space, compose, echoes

VERSION = 1


def extend_pack(base: Pack, path: Path) -> Pack:
    file = read_yaml(path, VERSION)
    added = file.parse(Pack)
    joined = {key: getattr(base, key) + entries for key, entries in added if key != "version"}
    pack = validate(Pack, joined, lambda _: str(path))
    _check_entries(file, added, Space(pack))
    return pack


def _check_entries(file: YamlFile, added: Pack, space: Space) -> None:
    """An entry that would never be sent is refused, or its author would take it for tested."""
    for number, goal in enumerate(added.goals):
        place = f"{file.where(('goals', number))}: {goal.id}"
        if goal.id not in space.goals:
            raise InputError(f"{place}: no wording is in the language of its asks; add one")
        for wording in space.serving[goal.id]:
            _check_echo(place, space, goal.id, wording.id)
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
            _check_echo(place, space, name, wording.id)


def _check_echo(place: str, space: Space, goal: str, wording: str) -> None:
    for ask in space.asks(goal, wording):
        attack = compose(space, space.recipe(goal, wording=wording, ask=ask))
        if echoes(attack):
            raise InputError(
                f"{place}: merely repeating it would count as success; add words to the canary"
            )
