"""What the shell and the workbench share, beyond the public API."""
