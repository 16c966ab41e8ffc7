"""Choosing among the translations of a word by its sentence, with phrasal verbs as units."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
