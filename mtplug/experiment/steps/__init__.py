"""What the steps of an experiment do. Each function fills the one folder that it is given."""
