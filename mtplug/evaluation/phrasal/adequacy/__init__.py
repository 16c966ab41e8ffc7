"""PV adequacy: the evidence on each word of an output, and the verdict that follows."""
