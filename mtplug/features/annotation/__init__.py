"""Adding columns to a table or to a whole model, and recording them in a manifest."""
