"""Keeps the user and password of a URL out of whatever is shown or saved."""

from __future__ import annotations

import re

_IN_URL = r"""(?sx)
    ^(?!(?:abfss?|wasbs?|oci)://[^/:]*@)     # In these stores, what comes before the @ is the container.
    ((?:[^/?#:]*:[/\\]{2,})?+)
    (?:[^/?#]*@
      |[^/?#:@\[]*:(?![0-9]*[/?#]).*@        # A password with a bare / ? or #: no valid URL, but still a secret.
    )"""
# A lone quote ends the URL, so the @ of {a[href="http://host"]}@title is none of its own.
_IN_TEXT = r"""(?x)
    (?:(?<=://)|(?:(?<=http:/)|(?<=https:/))(?!/))               # Taken for a path, a URL loses a slash.
    (?:(?:[^\s/?#:\['"]|'')*:(?![0-9]*[\s/?#:,;)'"\]])           # A colon that starts no port,
        (?:\S*|(?:[^\n/?#'"]|'')*)                               # and a password with a slash or a space.
      |(?:[^\s/?#'"]|'')*
    )(?=@)"""


def public(url: str) -> str:
    """The URL as given, less its user and password, fit to be shown or saved."""
    return (re.sub(_IN_URL, r"\1", url, count=1) if "@" in url else url).encode(errors="backslashreplace").decode()


def masked(text: str) -> str:
    """Stars in place of the credentials in its URLs, so that columns stay where they were."""
    return re.sub(_IN_TEXT, lambda found: "*" * len(found[0]), text) if "@" in text else text
