"""Making and opening a run's file. A writer has it alone; a reader locks and writes nothing."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from encoders import InputError
from redteam.core.errors import StoreError
from redteam.core.run_folder import REPORT_FILE, STORE_FILE
from redteam.core.settings import Header
from redteam.store.schema import SCHEMA, VERSION, migrate, version_of
from redteam.store.tables import Store

_LOG_FILE = f"{STORE_FILE}-wal"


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
    with _locked(folder) as database:
        database.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {VERSION};")
        store = Store(folder, database)
        store.header = header
        yield store


@contextmanager
def write_store(place: Path) -> Iterator[Store]:
    """A stored run, to go on with. An older file is migrated in place."""
    folder = _folder_of(place)
    if not (os.access(folder, os.W_OK) and os.access(folder / STORE_FILE, os.W_OK)):
        raise InputError(f"{folder}: is read-only; copy it to a place that can be written")
    with _locked(folder) as database:
        _check_version(folder, database)
        migrate(database)
        yield Store(folder, database)


@contextmanager
def read_store(place: Path) -> Iterator[Store]:
    """A stored run, as it is now. An older file is migrated in a private copy."""
    folder = _folder_of(place)
    before = _stamp(folder)
    try:
        with ExitStack() as stack:
            database = stack.enter_context(closing(_unlocked(folder)))
            if _check_version(folder, database) < VERSION:
                database = stack.enter_context(closing(_private_copy(database)))
                migrate(database)
            database.execute("PRAGMA query_only = ON")
            yield Store(folder, database)
    except sqlite3.Error as error:
        if _stamp(folder) == before:
            raise InputError(f"{folder / STORE_FILE}: cannot be read: {error}") from None
    # With no lock to keep a writer out, this is what keeps a torn read from being believed.
    if _stamp(folder) != before:
        raise InputError(f"{folder}: another process is using this run")


def _folder_of(place: Path) -> Path:
    folder = place.parent if place.name in (STORE_FILE, REPORT_FILE) else place
    if not (folder / STORE_FILE).is_file():
        if place.is_file() or (folder / REPORT_FILE).is_file():
            raise InputError(
                f"{place}: not a run folder, and a report alone holds no attack and no answer; "
                f"give the run's folder, with its {STORE_FILE}"
            )
        raise InputError(f"{folder}: not a run folder; it has no {STORE_FILE}")
    return folder


def _check_version(folder: Path, database: sqlite3.Connection) -> int:
    version = version_of(database)
    if version > VERSION:
        raise InputError(f"{folder}: version {version} needs a newer redteam; upgrade it")
    if version == 0:
        raise InputError(f"{folder}: the run never began; delete the folder and start again")
    return version


def _stamp(folder: Path) -> tuple[int, int]:
    status = (folder / STORE_FILE).stat()
    return status.st_mtime_ns, status.st_size


def _unlocked(folder: Path) -> sqlite3.Connection:
    if not (folder / _LOG_FILE).exists():
        return sqlite3.connect(f"{(folder / STORE_FILE).absolute().as_uri()}?immutable=1", uri=True)
    # A writer is at work, or has crashed. SQLite reads its log only where it may write.
    try:
        with TemporaryDirectory() as scratch:
            for name in (STORE_FILE, _LOG_FILE):
                shutil.copyfile(folder / name, Path(scratch, name))
            with closing(sqlite3.connect(Path(scratch, STORE_FILE))) as recovered:
                return _private_copy(recovered)
    except OSError as error:
        raise sqlite3.OperationalError(error.strerror) from None


def _private_copy(database: sqlite3.Connection) -> sqlite3.Connection:
    """In memory, and beyond that in a temporary file that has no name."""
    copy = sqlite3.connect("")
    database.backup(copy)
    return copy


@contextmanager
def _locked(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder / STORE_FILE
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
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
