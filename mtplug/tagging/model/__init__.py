"""The trained model: its file, and how it scores candidates."""
