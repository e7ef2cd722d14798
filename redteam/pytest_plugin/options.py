"""The flags and ini keys of one pytest run. A flag wins over its key."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest


@dataclass(frozen=True, slots=True)
class Options:
    """What to replay, from where, and with which settings."""

    corpus: Path
    #: The command line names the corpus, so it is replayed whatever paths are given.
    demanded: bool
    #: Where a target file or a `py:` module is found from.
    folder: Path
    #: The other settings of a replay, by their names there.
    settings: dict[str, Any]

    @classmethod
    def of(cls, config: pytest.Config) -> "Options":
        corpus = _value(config, "corpus")
        if not (corpus and isinstance(corpus, str)):
            raise pytest.UsageError(
                "redteam: name the folder of fixtures with --redteam-corpus or redteam_corpus"
            )
        names = ("model", "judge", "judge_model", "trials", "strict")
        settings = {name: value for name in names if (value := _value(config, name))}
        hosts = re.findall(r"[^\s,]+", ",".join(_value(config, "authorize")))
        return cls(
            Path(os.path.normpath(_folder(config, "corpus") / Path(corpus).expanduser())),
            _is_flag(config, "corpus"),
            _folder(config, "target"),
            settings | {"authorize": hosts},
        )


def _is_flag(config: pytest.Config, name: str) -> bool:
    return config.getoption(f"redteam_{name}") is not None


def _value(config: pytest.Config, name: str) -> Any:
    try:
        return (config.getoption if _is_flag(config, name) else config.getini)(f"redteam_{name}")
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(f"redteam_{name}: {error}") from None


def _folder(config: pytest.Config, name: str) -> Path:
    if _is_flag(config, name):
        return config.invocation_params.dir
    return config.inipath.parent if config.inipath else config.rootpath
