"""`judge` and `calibrate`."""

COMMANDS = ()
