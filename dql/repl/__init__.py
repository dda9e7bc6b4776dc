"""The interactive shell: a front end over the public API."""
