"""AMBIGUOUS answer -> opinion, by a language model that the answer may try to steer."""
