"""Text to syntax tree: the grammar, spans, and errors that point at them."""
