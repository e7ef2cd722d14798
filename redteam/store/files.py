"""Making and opening a run's file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from encoders import InputError
from redteam.core.errors import StoreError
from redteam.core.run_folder import REPORT_FILE, STORE_FILE
from redteam.store.records import Header
from redteam.store.tables import SCHEMA, Store

VERSION = 1


@contextmanager
def create_store(folder: Path, header: Header) -> Iterator[Store]:
    path = folder / STORE_FILE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if path.exists():
            raise InputError(f"{folder}: holds a run already; choose another --out, or --resume it")
        # The file holds whole answers, so it is private from its first byte.
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        with (folder / ".gitignore").open("a") as ignored:
            ignored.write(f"\n{STORE_FILE}*\n")
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
    with _connect(folder) as database:
        database.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {VERSION};")
        store = Store(folder, database)
        store.header = header
        yield store


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    if folder.name in (STORE_FILE, REPORT_FILE):
        folder = folder.parent
    if not (folder / STORE_FILE).is_file():
        raise InputError(f"{folder}: not a run folder; it has no {STORE_FILE}")
    with _connect(folder) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise InputError(f"{folder}: version {version} needs a newer redteam; upgrade it")
        if version == 0:
            raise InputError(f"{folder}: the run never began; delete the folder and start again")
        yield Store(folder, database)


@contextmanager
def _connect(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder / STORE_FILE
    database = None
    try:
        database = sqlite3.connect(path, timeout=0)
        # The lock lasts as long as the connection, and ends with the process however that ends.
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT;"
        )
        yield database
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise InputError(f"{folder}: another process is using this run") from None
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise StoreError(
                f"{path}: {error}; make room, then go on with --resume {folder}"
            ) from None
        raise InputError(f"{path}: cannot be used: {error}") from None
    finally:
        if database:
            database.close()
