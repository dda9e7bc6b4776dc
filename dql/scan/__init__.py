"""Runs a job over pages, in this process, on workers or on a cluster."""
