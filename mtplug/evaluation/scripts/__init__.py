"""Replacements for Moses' scoring scripts, which print what those print."""
