"""From each kind of report to its page."""
