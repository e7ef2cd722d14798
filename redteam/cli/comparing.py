"""Redactors side by side."""

COMMANDS = ()
