"""Where a page goes, and in which format. Both are checked before any work is done."""

import os
import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from corpus.text_files import check_output, write_text
from encoders import InputError
from redteam.core.run_folder import REPORT_FILE, STORE_FILE
from redteam.formats import FORMATS, terminal
from redteam.formats.page import Page


@dataclass(frozen=True, slots=True)
class Output:
    """A format, and the file to write in it, or None for stdout."""

    format: str
    path: Path | None

    @classmethod
    def of(
        cls,
        name: str | None,
        path: Path | None,
        inputs: Iterable[Path],
        names: Collection[str] = FORMATS,
    ) -> "Output":
        if name is None:
            suffix = path and path.suffix.lower()
            name = next((each for each in names if FORMATS[each].suffix == suffix), "terminal")
        if name not in names:
            raise InputError(f"--format: use one of {', '.join(names)}")
        if path:
            _check_spares_runs(path)
            check_output(path, inputs)
        return cls(name, path)

    def write(self, page: Page) -> None:
        if self.path:
            write_text(self.path, FORMATS[self.format].render(page))
        elif self.format == "terminal":
            terminal.print_page(page)
        else:
            sys.stdout.write(FORMATS[self.format].render(page))


def _check_spares_runs(path: Path) -> None:
    real = Path(os.path.realpath(path))
    is_report = real.name == REPORT_FILE and real.with_name(STORE_FILE).exists()
    if is_report or real.name.startswith(STORE_FILE):
        raise InputError(f"--output: {path} would overwrite a run or its report; name another file")
