"""Learning sparse codes from dense vectors and links, and reading both from files."""
