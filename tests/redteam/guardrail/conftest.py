import pytest

import redteam
from redteam.commands.promote import promote
from tests.redteam.guardrail.filters import NARROW, filtering


@pytest.fixture
def guard(tmp_path):
    with filtering(tmp_path) as guard:
        yield guard


@pytest.fixture
def go(run, guard):
    def run_on_the_filter(command, **options):
        narrow = {} if command == "replay" else NARROW
        return run(guard.file, command=command, **{"benign": guard.benign, **narrow, **options})

    return run_on_the_filter


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """A search's folder, whose one finding is base64, and the corpus made of it."""
    folder = tmp_path_factory.mktemp("found")
    with filtering(folder) as guard:
        options = NARROW | {"encoders": ["base64"], "benign": guard.benign}
        redteam.run(guard.file, out=folder / "run", budget=80, **options)
    (fixture,) = promote(folder / "run", folder / "corpus")[0]
    return folder / "run", fixture.parent
