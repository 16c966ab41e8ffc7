"""Blind sheets on which people judge translations, and the sum of their marks."""
