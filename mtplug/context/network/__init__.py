"""The context network: it reads the whole sentence, and offers rows for phrasal verbs."""
