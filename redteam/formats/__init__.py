"""Page -> text. A format is one function, and one line in the table in output.py."""
