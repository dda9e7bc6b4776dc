"""From what FROM names to documents and their bytes."""
