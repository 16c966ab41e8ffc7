"""Training a model on treebanks, and measuring its accuracy."""
