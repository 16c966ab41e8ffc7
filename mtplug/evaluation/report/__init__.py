"""Writing scores as text, JSON, Markdown, LaTeX or an HTML page."""
