"""Page types, the template of each, and the hypotheses that they support."""
