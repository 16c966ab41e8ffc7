"""Reading, writing whole or not at all, model archives, and sheets that people edit."""
