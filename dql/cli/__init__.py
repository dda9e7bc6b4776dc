"""The dql command: flags and glue over the public API."""
