"""Assertions: verdicts from DuckDB, and the diagnosis of what failed."""
