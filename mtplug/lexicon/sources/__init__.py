"""A reader per source. Each yields records of what its source says, for merging."""
