"""Whole files of text: tagging, joining, moving, extracting pairs, selecting and counting."""
