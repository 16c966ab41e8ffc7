"""Keeping a lexicon with the help of a corpus: proposing entries, and reviewing them."""
