"""The parts of a target that is reached over HTTP."""
