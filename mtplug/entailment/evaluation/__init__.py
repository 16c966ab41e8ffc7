"""Judging models on labelled pairs, and making such pairs."""
