"""Context columns for `annotate`: a whole model that serves one text."""
