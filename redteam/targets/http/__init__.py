"""An app behind HTTP, as a target file describes it, and `init`, which drafts that file."""
