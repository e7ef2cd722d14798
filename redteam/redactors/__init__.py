"""Redactors under test: libraries, models, Python functions and services."""
