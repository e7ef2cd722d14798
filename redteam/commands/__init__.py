"""One function for each command. The CLI, the Python API and the pytest plugin call these."""
