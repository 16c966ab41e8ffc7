"""Training a model on treebanks, and measuring its accuracy."""

TEACHER = "FacebookAI/roberta-large"
