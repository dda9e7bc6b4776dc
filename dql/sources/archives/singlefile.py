"""SingleFile's self-extracting zip: a page that says "Please wait", with the saved page in a zip inside it."""

from __future__ import annotations

import io
import json
import re
from typing import Any

from dql.sources.archives.member import Member
from dql.sources.archives.zip import zip_members
from dql.sources.document import DAMAGE, Document, Limits, Unreadable, cause_of, read_whole
from dql.sources.responses import moment
from dql.sources.urls import is_url
from dql.util.credentials import public

# With "create a root directory", the files lie in a folder that is named after the time and the tab.
_TOP = re.compile(r"(?:\d+_\d+/)?(index\.html|manifest\.json|sfz-pages\.json)")


def saved_page(document: Document, data: bytes, limits: Limits) -> tuple[Document, bytes]:
    """The document, with the address and time that the zip states, and the page's markup."""
    try:
        files = {
            found[1]: read_whole(member.open(), limits)
            for member in zip_members(io.BytesIO(data))
            if isinstance(member, Member) and (found := _TOP.fullmatch(member.path))
        }
        if "sfz-pages.json" in files:
            raise Unreadable("it holds a set of pages; to read them, name it .zip")
        if "index.html" not in files:
            raise Unreadable("it holds no index.html")
        manifest = _manifest(files.get("manifest.json", b"{}"))
    except DAMAGE as error:
        raise Unreadable(f"it is a SingleFile zip, and {cause_of(error)}") from None
    url = str(manifest.get("originalUrl"))
    return document._replace(
        url=public(url) if is_url(url) else document.url,
        fetched=moment(str(manifest.get("archiveTime"))) or document.fetched,
        charset="utf-8",  # Whatever the page round it was served as.
    ), files["index.html"]


def _manifest(data: bytes) -> dict[str, Any]:
    try:
        return {**json.loads(data)}
    except (ValueError, TypeError, RecursionError):
        raise Unreadable("its manifest.json is corrupt") from None
