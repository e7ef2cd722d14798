"""The names of the files in a run's folder."""

STORE_FILE = "run.sqlite"
REPORT_FILE = "report.json"
PAGE_FILE = "report.html"
