"""What to send next: the search, the fixed matrix and the replay of a corpus."""
