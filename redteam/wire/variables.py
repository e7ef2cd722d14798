"""`${NAME}` and `${NAME:-default}` from the environment. `$${` stands for a plain `${`."""

import os
import re

VARIABLE = re.compile(r"\$\$\{|\$\{(?P<variable>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}")


def value_of(match: re.Match[str]) -> str:
    name = match["variable"]
    if name is None:
        return "${"
    value = os.environ.get(name, "").strip("\r\n") or match["default"]
    if value is None:
        raise ValueError(f"the environment variable {name} is not set, or empty")
    return value


def expand(text: str) -> str:
    return VARIABLE.sub(value_of, text)


def used_in(text: str) -> dict[str, str]:
    """The variables that the text takes from the environment, by name."""
    names = (match["variable"] for match in VARIABLE.finditer(text))
    return {name: value for name in names if name and (value := os.environ.get(name, "").strip())}
