"""The folder that a browser's "Save page as" puts beside a page, for its frames, images and scripts."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Container
from urllib.parse import unquote

# Chromium writes _files. Firefox and Internet Explorer translate it; these are the endings that Windows knows.
ENDINGS = tuple(
    """
    _files .files _file -Dateien -filer _archivos _arquivos _bestanden _bylos _datoteke _dosyalar _elemei _failid
    _fails _fajlovi _ficheiros _fichiers _fitxategiak _fitxers _pliki _soubory _tiedostot
    """.split()
)
_MARK = b"<!-- saved from url=("  # From Chromium and Internet Explorer.
_EMBEDDING = re.compile(rb"<(?:iframe|img|script|link|embed|object|source|video|audio|input)\s", re.IGNORECASE)
_LEADING = re.compile(rb"<(?:a|area)\s[^>]*href\s*=\s*+[\"']?+(?!\w+:|/)", re.IGNORECASE)


def owner(folder: str, files: Container[str]) -> str | None:
    """The page among these files that the folder is named after."""
    stem = folder.removesuffix(_ending(folder))
    return next((stem + each for each in (".html", ".htm", ".xhtml") if stem + each in files), None)


def parts_of(page: bytes, folder: str) -> Callable[[str], bool]:
    """Tells whether a path below the folder is a part of the page. The folder's name alone proves nothing."""
    embedded = set()
    for found in re.finditer(re.escape(_ending(folder).encode()) + rb"/([^\"<>?#]*)", page):
        tag = page[max(0, page.rfind(b"<", 0, found.start())) : found.start()]
        if _LEADING.match(tag):  # A browser would have made that link absolute, so the folder is a site's own.
            return lambda path: False
        if _EMBEDDING.match(tag):
            embedded.add(unquote(html.unescape(found[1].decode(errors="replace"))))
    if re.search(rb"<frameset\s|<FRAMESET\s", page):  # Its frames are all that it has to show.
        return lambda path: False
    if _MARK in page[:2048]:
        return lambda path: True
    # Firefox leaves no mark, and gives each frame a folder of its own.
    nested = tuple(name.rpartition(".")[0] + "_data/" for name in embedded)
    return lambda path: path in embedded or path.startswith(nested)


def _ending(folder: str) -> str:
    return next(ending for ending in ENDINGS if folder.endswith(ending))
