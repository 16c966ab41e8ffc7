"""Wiktionary, from an XML dump with or without its index, or from kaikki's JSON Lines."""
