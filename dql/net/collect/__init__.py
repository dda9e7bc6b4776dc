"""Saves pages from the web as a corpus."""
