"""The run's SQLite file: the one store, from which reports, promotion and a resume all read."""

from redteam.store.files import VERSION, create_store, open_store
from redteam.store.records import Header, Logged, Row
from redteam.store.tables import Store

__all__ = [
    "VERSION",
    "Header",
    "Logged",
    "Row",
    "Store",
    "create_store",
    "open_store",
]
