"""Planning and running statements: a scan over documents, then SQL in DuckDB."""
