"""Readers of archives. Each gives, in order, documents named within the archive and reasons for passing over."""
