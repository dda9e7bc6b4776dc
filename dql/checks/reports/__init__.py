"""The outcome of assertions, for people and for CI systems."""
