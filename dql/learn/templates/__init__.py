"""Page types, and the template of each."""
