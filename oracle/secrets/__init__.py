"""Finding a planted secret in a text, however it is spelled or encoded."""
