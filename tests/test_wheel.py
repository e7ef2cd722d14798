import subprocess
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
PACKAGES = ("encoders", "oracle", "scenarios", "corpus", "redteam")


def tracked_files():
    """Outside a git checkout, all files but Python's caches."""
    if not (ROOT / ".git").exists():
        paths = (path for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file())
        return {path.relative_to(ROOT).as_posix() for path in paths if path.suffix != ".pyc"}
    listed = subprocess.check_output(["git", "ls-files", "-z", *PACKAGES], cwd=ROOT, text=True)
    return {name for name in listed.split("\0") if (ROOT / name).is_file()}


def test_the_wheel_holds_every_file_of_the_packages_and_no_other_package(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert tracked_files() - held == set()
    assert {f"{name}/py.typed" for name in PACKAGES} <= held
    assert {name.partition("/")[0] for name in held} == set(PACKAGES)
