"""The nodes of the graph, one to a file, and the values that they hand on."""
