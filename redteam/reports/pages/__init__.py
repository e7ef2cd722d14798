"""From the report of a run, or of a diff, to its page."""
