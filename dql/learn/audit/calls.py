"""What reading a scraper's source finds."""

from __future__ import annotations

from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.language.errors import Span


class SelectorCall(NamedTuple):
    """One call in one scope. A helper that is called from two scopes gives two."""

    span: Span  # Of the selector's argument. Its source is the Python file.
    selector: str  # As the code has it.
    scope: str  # The selectors that lead to what it runs on, as the code has them; empty for the page.
    function: str  # The callback or method in which the page arrives.
    dialect: str  # How it is spelt, which `spelling.respelt` needs to write another.
    engine: str  # Whose tree is nearest to the one that its library sees.
    probe: Probe | None = None  # None if it is skipped.
    takes_first: bool = False  # The code uses only the first match, as with .get() or select_one().
    skipped: str = ""  # Why it cannot be judged.
