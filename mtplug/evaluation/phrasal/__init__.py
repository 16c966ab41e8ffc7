"""How well the outputs translate the source's phrasal verbs."""
