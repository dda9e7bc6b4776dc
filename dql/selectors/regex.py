"""Regular expressions are RE2's, as in DuckDB, so none takes more than linear time."""

from __future__ import annotations

from typing import Any

from dql.language.errors import QueryError, Span


def compile_regex(pattern: str, span: Span, ignore_case: bool = False) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not ignore_case
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        hint = "the syntax is RE2's, which has no look-around and no back-references"
        raise QueryError(f"this regular expression is not valid: {cause}", span, hint) from None
