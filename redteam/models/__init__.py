"""Chat models: a local one, or one behind a server. Targets, judges and the attacker use them."""
