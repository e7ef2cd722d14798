"""Commands that read saved runs and reports."""

COMMANDS = ()
