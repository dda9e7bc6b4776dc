"""The index: a summary of the pages' structure, which answers counts without parsing."""
