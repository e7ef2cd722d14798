"""The nodes of the graph, one to a file, and the state that they hand on."""
