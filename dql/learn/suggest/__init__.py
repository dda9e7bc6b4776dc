"""The assertions that a corpus bears out."""
