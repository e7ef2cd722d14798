"""The `builtin` redactor: the privacy checks' kinds and dates, seen through the disguises."""

from redteam.redactors.builtin.identifiers import find_identifiers

__all__ = ["find_identifiers"]
