"""The SQLite file that keeps judges' replies and calibrations between runs."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from redteam.judges.calibration import Calibration
from redteam.judges.questions import load_questions

_SCHEMA = "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)"
#: No piece is empty, so this key is free.
_CALIBRATION = ""


class Cache:
    """One judge's saved replies, by the hash of what it read. A broken cache only costs time."""

    def __init__(self, file: Path | None, identity: str) -> None:
        """Without a file, nothing is kept."""
        self._identity = identity
        self._database = None
        if file:
            with suppress(OSError, sqlite3.Error):
                file.parent.mkdir(parents=True, exist_ok=True)
                self._database = sqlite3.connect(file)
                self._database.execute(_SCHEMA)

    def close(self) -> None:
        if self._database:
            self._database.close()

    def get(self, piece: str) -> tuple[float, ...] | None:
        saved = self._load(piece)
        return None if saved is None else tuple(saved)

    def put(self, replies: Mapping[str, object]) -> bool:
        rows = [(self._key(piece), json.dumps(reply)) for piece, reply in replies.items()]
        if self._database:
            with suppress(sqlite3.Error), self._database:
                self._database.executemany("REPLACE INTO replies VALUES (?, ?)", rows)
                return True
        return False

    def calibration(self) -> Calibration | None:
        with suppress(ValidationError):
            return Calibration.model_validate(self._load(_CALIBRATION))
        return None

    def put_calibration(self, calibration: Calibration) -> bool:
        return self.put({_CALIBRATION: calibration.model_dump()})

    def _load(self, piece: str) -> Any:
        if self._database:
            with suppress(sqlite3.Error, ValueError):
                query = "SELECT reply FROM replies WHERE key = ?"
                for (reply,) in self._database.execute(query, (self._key(piece),)).fetchall():
                    return json.loads(reply)
        return None

    def _key(self, piece: str) -> str:
        facts = (self._identity, load_questions().digest, piece)
        return hashlib.sha256(ascii(facts).encode()).hexdigest()


def cache_file() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(home) / "redteam" / "judges-1.sqlite"
