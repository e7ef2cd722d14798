"""The run's SQLite file: the one store, from which reports, promotion and a resume all read."""

from redteam.store.files import create_store, read_store, write_store
from redteam.store.records import Row, StoredExchange
from redteam.store.tables import Store

__all__ = ["Row", "Store", "StoredExchange", "create_store", "read_store", "write_store"]
