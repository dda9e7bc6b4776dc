"""Runs plans: scans into DuckDB, and DuckDB's answers into results and tables."""
