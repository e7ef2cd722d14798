"""Running users' code apart from ours. It imports the standard library alone."""
