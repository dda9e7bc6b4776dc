"""Regular expressions are RE2's, as in DuckDB, so none takes more than linear time."""

from __future__ import annotations

from typing import Any

from dql.language.errors import QueryError, Span
from dql.util.text import sql_string


def compile_regex(pattern: str, span: Span, ignore_case: bool = False) -> Any:
    compiled, cause = _compiled(pattern, ignore_case)
    if compiled is not None and "{," not in pattern:
        return compiled
    from dql.selectors.regex_rewrites import has_open_count, rewrite

    if compiled is not None:
        if not has_open_count(pattern):
            return compiled
        cause = "RE2 would take {,n} for plain text"
    rewritten, hints = rewrite(pattern)
    if rewritten != pattern and _compiled(rewritten, ignore_case)[0] is not None:
        hints.append(f"try: {sql_string(rewritten)}")
    raise QueryError(f"this regular expression is not valid: {cause}", span, *(hints or ["the syntax is RE2's"]))


def _compiled(pattern: str, ignore_case: bool) -> tuple[Any, str]:
    """Or None, and why."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not ignore_case
    try:
        return re2.compile(pattern, options), ""
    except re2.error as error:
        return None, error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
