"""Nodes for Python code, and the plugins that are given them."""
