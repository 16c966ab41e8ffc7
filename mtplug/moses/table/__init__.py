"""Phrase tables: recognising, scanning, filtering and widening their rows."""
