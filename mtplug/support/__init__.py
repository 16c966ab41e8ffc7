"""Small parts that all the rest share. They know nothing of Moses or of phrasal verbs."""
