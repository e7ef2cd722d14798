"""The redactor gate."""

COMMANDS = ()
