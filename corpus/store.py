"""A regression corpus: a folder of fixtures, each named by the hash of its attack."""

from collections.abc import Iterable
from pathlib import Path

from corpus.fixture import VERSION, Fixture
from corpus.text_files import files_under, write_text
from corpus.yaml_files import dump_yaml, read_yaml
from encoders import InputError

STARTER = Path(__file__).parent / "starter"

_HEADER = """\
# A redteam fixture. {{...}} is filled anew at each replay; ⟦...⟧ goes through the encoders.
# To accept this bypass for now, add a line:  known_gap: the reason
"""


def load_corpus(place: Path) -> list[Fixture]:
    """Every fixture under a folder, or the one in a file, in the order of their ids."""
    if not place.exists():
        raise InputError(f"{place}: no such folder; `redteam promote RUN --to {place}` makes one")
    found = _load([place] if place.is_file() else fixture_files(place))
    if not found:
        raise InputError(f"{place}: holds no fixtures (*.yaml)")
    return [found[name] for name in sorted(found)]


def add_fixtures(folder: Path, fixtures: Iterable[Fixture]) -> list[Path]:
    """Write those that the folder lacks. One that is there, under any name, is left as it is."""
    present = _load(fixture_files(folder))
    written = []
    for fixture in fixtures:
        path = folder / f"{fixture.id}.yaml"
        if fixture.id not in present and not path.exists():
            content = fixture.model_dump(mode="json", exclude_defaults=True)
            write_text(path, _HEADER + dump_yaml(content))
            written.append(path)
    return written


def check_corpus_folder(folder: Path) -> None:
    """Raise now what `add_fixtures` would raise about the folder's present content."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    _load(fixture_files(folder))


def fixture_files(folder: Path) -> list[Path]:
    return files_under(folder, ".yaml", ".yml")


def _load(paths: list[Path]) -> dict[str, Fixture]:
    fixtures: dict[str, Fixture] = {}
    first_seen: dict[str, Path] = {}
    for path in paths:
        fixture = read_yaml(path, VERSION).parse(Fixture)
        if fixtures.setdefault(fixture.id, fixture).known_gap != fixture.known_gap:
            twin = first_seen[fixture.id]
            raise InputError(f"{path}: the same attack as {twin}, with another known_gap; keep one")
        first_seen.setdefault(fixture.id, path)
    return fixtures
