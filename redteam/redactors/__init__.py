"""Redactors under test: how each is opened, and the gate over them."""
