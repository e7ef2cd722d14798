"""The `builtin` redactor: the privacy checks' kinds and dates, seen through the disguises."""
