"""Finds the labels in a page, and the value beside each. `finding.pairs_in` is the way in."""
