"""What parallel text teaches about a language: alignment, verb brackets, meanings and senses."""
