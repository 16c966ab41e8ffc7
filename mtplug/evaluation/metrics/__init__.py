"""Tokenising, counting and the formulas of the metrics."""
