"""Apps to try `redteam` on, with their target files."""
