"""What HTML says of a freshly parsed page, as Chromium reads it: the rules behind its pseudo-classes."""
