"""The `pattern` attribute. It comes from the page, so RE2 runs it: no pattern can stall a scan."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

_ESCAPE_OR_CLASS = r"\\.|\[((?:\\.|[^\]\\])*+)\]?"


def breaks_pattern(value: str, pattern: str) -> bool:
    """As in a browser, a pattern that cannot be compiled is no constraint."""
    compiled = _compiled(pattern)
    return compiled is not None and compiled.fullmatch(value) is None


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    import re2

    if any(map(_is_refused, re.finditer(_ESCAPE_OR_CLASS, pattern, re.DOTALL))):
        return None
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(re.sub(r"\\u([0-9a-fA-F]{4})|\\.", _respelled_escape, pattern), options)
    except re2.error:
        return None


def _is_refused(found: re.Match[str]) -> bool:
    """Browsers use JavaScript's v flag, which wants more escapes than RE2 in a class, and fewer outside one."""
    if found[1] is None:
        return found[0][1] not in "^$\\.*+?()[]{}|/bBdDsSwWpPfnrtvux0"
    plain = re.sub(r"\\[pP]\{\w*\}|\\.", "x", found[1].removeprefix("^"))
    return bool(re.search(r"[(){}/|]|^-|-$", plain))


def _respelled_escape(found: re.Match[str]) -> str:
    return f"\\x{{{found[1]}}}" if found[1] else found[0]
