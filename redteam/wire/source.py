"""A target file's origin, and the expansion of its environment variables."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpus.validation import Location
from encoders import InputError
from redteam.wire.config import TEMPLATE_KEYS
from redteam.wire.templates import expand, used_in


@dataclass(frozen=True, slots=True)
class Source:
    """Where a target's description came from, for messages and for the files that it names."""

    where: Callable[[Location], str]
    #: Relative paths start here.
    folder: Path
    #: What `--authorize` named.
    authorize: tuple[str, ...]
    #: The environment variables that it used, by name.
    variables: dict[str, str]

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


#: A variable under one of these keys may be a credential.
_PRIVATE_KEYS = frozenset({*TEMPLATE_KEYS, "api_key", "proxy", "password", "command"})


def expand_variables(
    data: dict[str, Any], where: Callable[[Location], str], folder: Path, authorize: tuple[str, ...]
) -> tuple[dict[str, Any], Source]:
    """The keys with `${NAME}` filled in, and their source. Templates keep their variables, which
    are only checked here."""
    source = Source(where, folder, authorize, {})

    def expanded(value: Any, location: Location) -> Any:
        if isinstance(value, dict):
            return {key: expanded(each, (*location, key)) for key, each in value.items()}
        if isinstance(value, list):
            return [expanded(each, (*location, place)) for place, each in enumerate(value)]
        if not isinstance(value, str):
            return value
        with source.at(*location):
            text = expand(value)
        if _PRIVATE_KEYS.intersection(location):
            source.variables.update(used_in(value))
        is_template = location[0] != "params" and any(key in location for key in TEMPLATE_KEYS)
        is_template |= location == ("redactor",) and "://" in value
        return value if is_template else text

    return expanded(data, ()), source
