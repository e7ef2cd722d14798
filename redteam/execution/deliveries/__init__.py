"""How a payload reaches the target."""
