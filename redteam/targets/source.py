"""Where a target's description came from, for messages and for the files that it names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corpus.validation import Location
from encoders import InputError


@dataclass(frozen=True, slots=True)
class Source:
    where: Callable[[Location], str]
    #: Relative paths start here.
    folder: Path
    #: What `--authorize` named.
    authorize: tuple[str, ...] = ()
    #: The environment variables that it used, by name.
    variables: tuple[tuple[str, str], ...] = ()

    def path(self, name: str) -> Path:
        return self.folder / Path(name).expanduser()

    @contextmanager
    def at(self, *location: str | int) -> Iterator[None]:
        """Turn a `ValueError` into a message that names the file, the line and the key."""
        try:
            yield
        except ValueError as error:
            key = ".".join(step for step in location if isinstance(step, str))
            raise InputError(f"{self.where(location)}: {key}: {error}") from None
