"""Redactors side by side, on synthetic texts whose identifiers are marked."""
