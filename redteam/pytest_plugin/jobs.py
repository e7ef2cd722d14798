"""What the child process can be asked."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from corpus.fixtures import Fixture, add_fixtures, fixture_files, load_corpus
from corpus.validation import validate
from encoders import InputError
from redteam.commands.interrupts import run_until_interrupted
from redteam.core.settings import Settings
from redteam.isolation.inert import inert
from redteam.pytest_plugin.outcomes import outcome_of


def _list(corpus: str, settings: dict[str, Any]) -> dict[str, dict[str, str | None]]:
    """The test of each file."""
    try:
        validate(Settings, settings, lambda _: "")
    except InputError as error:
        raise InputError(f"--{error}") from None
    place = Path(corpus)
    load_corpus(place)
    fixtures = {path: load_corpus(path)[0] for path in fixture_files(place) or [place]}
    return {
        str(path.resolve()): {
            "name": inert(_name(fixture)),
            "known_gap": fixture.known_gap and inert(fixture.known_gap),
        }
        for path, fixture in fixtures.items()
    }


def _name(fixture: Fixture) -> str:
    attack, recipe = fixture.attack, fixture.recipe
    return "-".join([recipe.goal, attack.surface, recipe.family, *(attack.encoders or ["plain"])])


def _replay(
    file: str, settings: dict[str, Any], folder: str, environment: dict[str, str], out: str
) -> dict[str, Any]:
    # The graph takes a second to import, and collecting does not need it.
    from redteam.commands.run import run
    from redteam.core.settings import checked_settings

    # A conftest may have set the variables of a target file since this process began.
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    (fixture,) = load_corpus(Path(file))
    # The status `known_gap` would hide whether it was tested at all.
    (copy,) = add_fixtures(Path(out), [fixture.model_copy(update={"known_gap": None})])
    options = settings | {"command": "replay", "corpus": str(copy)}
    if not fixture.needs_judge:
        # It could not change the outcome, and may take long to load.
        options |= {"judge": None, "judge_model": None}
    report = run_until_interrupted(run(options, Path(out)))
    return outcome_of(report, checked_settings(options).public, Path(file), Path(out))


JOBS: dict[str, Callable[..., object]] = {"list": _list, "replay": _replay}
