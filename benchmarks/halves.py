"""Deals sites into the half that designs and weights come from, and the half that only measures them."""

import zlib

HALVES = DEVELOPMENT, HELD_OUT = ("development", "held-out")


def half_of(site: str) -> str:
    return HALVES[zlib.crc32(site.encode()) % 2]
