"""From a run's store to what a person or a script reads."""
