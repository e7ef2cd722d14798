"""A run in plain words, for `--format summary`."""
