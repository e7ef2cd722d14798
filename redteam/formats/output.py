"""The table of formats, and where a page goes. Both are checked before any work is done."""

import json
import os
import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from corpus.text_files import check_output, write_text
from encoders import InputError
from redteam.core.run_folder import REPORT_FILE, STORE_FILE
from redteam.formats import html, junit, markdown, sarif, summary, terminal
from redteam.formats.page import Page


@dataclass(frozen=True, slots=True)
class Format:
    """A way to write a page as text."""

    render: Callable[[Page], str]
    #: An `--output` that ends so needs no `--format`.
    suffix: str | None


def _json(page: Page) -> str:
    """The report as it is stored, and the transcripts if they were asked for."""
    data = page.data.model_dump(mode="json")
    if page.transcripts:
        data["transcripts"] = list(map(asdict, page.transcripts))
    # ASCII, so that no hidden character acts where the text is printed.
    return json.dumps(data, indent=2).replace("\x7f", r"\u007f") + "\n"


#: Those that every page has.
FORMATS = {
    "terminal": Format(terminal.render, ".txt"),
    "json": Format(_json, ".json"),
    "markdown": Format(markdown.render, ".md"),
    "html": Format(html.render, ".html"),
    "junit": Format(junit.render, ".xml"),
    "sarif": Format(sarif.render, ".sarif"),
}
SUMMARY = "summary"
_ALL = FORMATS | {
    SUMMARY: Format(summary.render, None),
    "sarif-github": Format(partial(sarif.render, closes_partial=True), None),
}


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
        names: Collection[str] = _ALL,
    ) -> "Output":
        if name is None:
            suffix = path.suffix.lower() if path else ""
            name = next((each for each in names if _ALL[each].suffix == suffix), "terminal")
        if name == SUMMARY and name not in names:
            raise InputError(summary.ONLY_OF_A_RUN)
        if name not in names:
            raise InputError(f"--format: use one of {', '.join(names)}")
        if path:
            _check_spares_runs(path)
            check_output(path, inputs)
        return cls(name, path)

    def write(self, page: Page) -> None:
        if self.path:
            write_text(self.path, _ALL[self.format].render(page))
        elif self.format == "terminal":
            terminal.print_page(page)
        else:
            sys.stdout.write(_ALL[self.format].render(page))


def _check_spares_runs(path: Path) -> None:
    real = Path(os.path.realpath(path))
    is_report = real.name == REPORT_FILE and real.with_name(STORE_FILE).exists()
    if is_report or real.name.startswith(STORE_FILE):
        raise InputError(f"--output: {path} would overwrite a run or its report; name another file")
