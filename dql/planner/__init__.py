"""Splits a statement into scans and SQL."""
