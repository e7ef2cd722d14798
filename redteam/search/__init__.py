"""What to send next: the adaptive search, the fixed matrix and the replay of a corpus."""
