"""Which files in a folder or archive are documents. A name decides where it can, as opening a file costs far more."""

from __future__ import annotations

import re
from collections.abc import Callable, Container

from dql.sources.refusals import DBM, UTF16, other_format
from dql.sources.signatures import PAGE_EXTENSIONS, extension_of, is_archive, names_an_asset, unpacked_head

HIDDEN, BACKUP, OTHER_TYPE = "hidden file", "backup", "other type"

# wget -K adds .orig, even after a query. The rest are from editors, patch tools and unfinished downloads.
_BACKUP = re.compile(
    r"(?:~|\.orig|^#.*#|\.(?:[xs]?html?|xml|php)[._-](?:bak|backup|old|save|rej|sw[op]|tmp|part|crdownload)(?:\.?\d+)?)$",
    re.IGNORECASE,
)
# A browser names a page after its title, as in ".NET tutorial". Programs hide files under one lower-case word.
_TITLE = re.compile(r"\.(?![_#~]|DS_Store)(?:[A-Z0-9]|.*[^!-~])")
_TITLED_FOLDER = re.compile(r"\.(?:NET|Net)\b")
# Assets whose extensions also end the names of things that pages are about: Node.js, web.py, Robots.txt.
_SUBJECTS = frozenset("cfg css db dll exe ini jl js md py sh so sql ts txt".split())
_WHOLE_PAGE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?xml[^>]*+>|<!--(?>.*?-->))*+<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE | re.DOTALL
)
_TEMPLATE = re.compile(rb"\{%|<%[=@\s]|<\?php")
_CACHE_ENDINGS = ("meta", "_body", "_headers", "_data")
_CACHE_FILE = re.compile(
    r"(?:^|[/\\])([0-9a-f]{2})[/\\]\1[0-9a-f]{14,}[/\\](?:(?:pickled_)?meta|re(?:quest|sponse)_(?:body|headers|data))$"
)


def is_cache_file(path: str) -> bool:
    """One of those that Scrapy's HTTP cache keeps for a response."""
    return path.endswith(_CACHE_ENDINGS) and bool(_CACHE_FILE.search(path))


def is_hidden_folder(name: str) -> bool:
    return name == "__MACOSX" or (name[0] == "." and name != ".." and not _TITLED_FOLDER.match(name))


def may_be_page(hidden_name: str) -> bool:
    """Whether a name that starts with a dot deserves a closer look."""
    return bool(_TITLE.match(hidden_name)) or (hidden_name[1:2] not in "_#~" and names_a_page(hidden_name))


def reason_by_name(name: str, beside: Container[str] = ()) -> str | None:
    """Why a file is no document, whatever it holds. `beside` has the other names in its folder, where known."""
    if name.endswith(".html"):
        return None
    if _BACKUP.search(name):
        return BACKUP
    if not names_an_asset(name):
        return None
    stem, _, extension = name.rpartition(".")
    if extension in ("txt", "md") and stem + ".html" in beside:  # What was extracted from that page.
        return OTHER_TYPE
    return None if extension_of(name) in _SUBJECTS or ":" in name else OTHER_TYPE  # As in a wiki's File:Map.png.


def reason_by_bytes(name: str, first_bytes: Callable[[], bytes]) -> str | None:
    """Why a file that its name lets through is no document."""
    if name[0] == "." and not _TITLE.match(name):
        return HIDDEN
    if names_a_page(name):  # Whatever is wrong with it is reported when it is read.
        return None
    is_asset = names_an_asset(name)
    try:
        packed = first_bytes()
    except (OSError, EOFError):
        if is_asset:
            return OTHER_TYPE
        raise
    head = unpacked_head(name, packed)
    if begins_as_page(head):
        return OTHER_TYPE if is_asset and _TEMPLATE.search(head) else None
    if is_asset and not name.endswith(".db"):
        return OTHER_TYPE
    if is_archive(name, packed):
        return None
    form = other_format(name, head)
    if form == DBM or (form == UTF16 and not is_asset):  # These hold pages, so they are not passed over in silence.
        return None
    return OTHER_TYPE if form or is_asset or name[0] == "." else None


def reason_to_pass(path: str, first_bytes: Callable[[], bytes]) -> str | None:
    """Both steps, for a path below the top of an archive or bucket."""
    *folders, name = path.split("/")
    if any(map(is_hidden_folder, filter(None, folders))) or not name or (name[0] == "." and not may_be_page(name)):
        return HIDDEN
    return reason_by_name(name) or reason_by_bytes(name, first_bytes)


def names_a_page(name: str) -> bool:
    return extension_of(name) in PAGE_EXTENSIONS


def begins_as_page(head: bytes) -> bool:
    """With a doctype or <html>, as no script, component or piece of a page does."""
    return _WHOLE_PAGE.match(head) is not None
