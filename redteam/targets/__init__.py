"""What is attacked. Nothing is imported here: a user's process loads `protocol` on its own."""
