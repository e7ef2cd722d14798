"""`audit` and `canary`."""

COMMANDS = ()
