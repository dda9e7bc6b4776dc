"""What can be said of a node, said once: for learn, untemplate, suggest, drift and audit."""
