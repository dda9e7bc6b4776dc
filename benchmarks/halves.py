"""Deals sites into the half that designs and weights come from, and the half that only measures them."""

import zlib

HALVES = DEVELOPMENT, HELD_OUT = ("development", "held-out")


def half_of(site: str, one_in: int = 2) -> str:
    """One site in so many is held out. Those of one in four are among those of one in two."""
    return HALVES[zlib.crc32(site.encode()) % one_in == one_in - 1]
