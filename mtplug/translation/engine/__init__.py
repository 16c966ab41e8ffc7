"""From prepared sentences to Moses' words: the one path that experiments and systems share."""
