"""HTTP: the client, the host guard, request templates and the readers of replies."""
