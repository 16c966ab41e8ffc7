"""Learning a model for any two languages from pretrained encoders, through English."""
