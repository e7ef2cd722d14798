"""The redactor gate: a fixed corpus of disguised identifiers, sent through one redactor."""
