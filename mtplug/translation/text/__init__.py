"""From raw text to the tokens that a model expects, and from its tokens back to text."""
