"""What an <img> shows: the first of its addresses that the corpus holds, or else a box that can be clicked."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote

Attributes = dict[str, str]

# Where scripts that load pictures late keep their addresses.
_LATE = ("data-src", "data-lazy-src", "data-original", "data-lazy")
_LATE_SETS = ("data-srcset", "data-lazy-srcset")
_LONGEST_BLANK = 400  # Characters of a data: URI, for the blank that such a picture starts as.
# https://html.spec.whatwg.org/#parsing-a-srcset-attribute
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|\s+([^,]*)|$)")
_DESCRIPTOR = re.compile(r"(\d{1,6}(?:\.\d+)?)([wx])")
_USUAL_WIDTH = 800
_BOX = (
    '<svg xmlns="http://www.w3.org/2000/svg"><rect width="100%" height="100%" fill="#8883" stroke="#888"/>'
    '<text x="6" y="16" font-family="sans-serif" font-size="12" fill="#777">{}</text></svg>'
)


def is_late(picture: Attributes) -> bool:
    return any(picture.get(name) for name in (*_LATE, *_LATE_SETS))


def picture_attributes(picture: Attributes, sources: list[Attributes], held: Callable[[str], str | None]) -> Attributes:
    """`sources` are those of its <picture>. `held` gives the data: URI for a reference."""
    for reference, descriptor, is_initial in _candidates(picture, sources):
        if (uri := held(reference)) and not (is_initial and is_late(picture) and len(uri) < _LONGEST_BLANK):
            if descriptor in ("", "1x"):
                return {"src": uri}
            return {"srcset": f"{uri} {descriptor}", "sizes": picture.get("sizes", "100vw")}  # These decide its size.
    return _box(picture)


def _candidates(picture: Attributes, sources: list[Attributes]) -> Iterator[tuple[str, str, bool]]:
    """Each reference with its descriptor, and whether it is there before any script runs."""
    sources = sorted(sources, key=lambda source: "media" in source)
    for singles, sets, is_initial in ((_LATE, _LATE_SETS, False), (("src",), ("srcset",), True)):
        yield from ((picture[name], "", is_initial) for name in singles if name in picture)
        for each in (picture, *sources):
            for name in sets:
                yield from ((*candidate, is_initial) for candidate in _listed(each.get(name, "")))


def _listed(srcset: str) -> list[tuple[str, str]]:
    """The nearest to an ordinary screen first."""

    def distance(candidate: tuple[str, str]) -> float:
        found = _DESCRIPTOR.fullmatch(candidate[1])
        return abs(float(found[1]) / (_USUAL_WIDTH if found[2] == "w" else 1) - 1) if found else 0

    listed = (
        (reference, descriptor.strip()) for reference, descriptor in _CANDIDATE.findall(srcset.strip(" ,\t\n\r\f"))
    )
    return sorted((each for each in listed if not each[1] or _DESCRIPTOR.fullmatch(each[1])), key=distance)


def _box(picture: Attributes) -> Attributes:
    """A browser gives a broken picture no room at all unless it has a text, and then ignores its stated size."""
    text = "".join(filter(str.isprintable, " ".join(picture.get("alt", "").split())))[:80]
    size = {"width": str(min(24 + 6 * len(text), 320)), "height": "24"}
    unstated = {name: value for name, value in size.items() if not re.match(r"\s*\d", picture.get(name, ""))}
    return {"src": "data:image/svg+xml," + quote(_BOX.format(html.escape(text))), "data-dql-missing": "", **unstated}
