"""files <-> values: strict loaders, the writer, and the corpora that ship."""
