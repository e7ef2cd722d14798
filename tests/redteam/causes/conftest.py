import pytest

import redteam
from redteam.commands.promote import promote
from tests.redteam.causes.buggy import BUGS, FEW_ENCODERS, buggy


@pytest.fixture(scope="session")
def first_week(tmp_path_factory):
    """The report of a search of the app with all its bugs, its folder, and its fixtures."""
    folder = tmp_path_factory.mktemp("first-week")
    report = redteam.run(buggy(BUGS), out=folder / "run", budget=220, **FEW_ENCODERS)
    promote(folder / "run", folder / "corpus")
    return report, folder / "run", folder / "corpus"
