"""Parsed pages: the tree protocol, the trees behind it, and their text."""
