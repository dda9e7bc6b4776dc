"""Values read from a node: attributes, pseudo-elements and the brace forms."""
