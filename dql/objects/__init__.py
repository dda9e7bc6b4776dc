"""Pages for Python code: nodes, Views, and the plugins that are given nodes."""
