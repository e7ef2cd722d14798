"""The run's SQLite file: the one store, from which reports, promotion and a resume all read."""

from redteam.store.files import FILE_NAME, VERSION, StoreError, create_store, open_store
from redteam.store.records import Header, Logged, Row
from redteam.store.tables import Store

__all__ = [
    "FILE_NAME",
    "VERSION",
    "Header",
    "Logged",
    "Row",
    "Store",
    "StoreError",
    "create_store",
    "open_store",
]
