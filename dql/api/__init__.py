"""The public Python API, which the package itself exports."""
