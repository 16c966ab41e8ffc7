"""Lexicon entries, their file, merging, and a reader per source."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
