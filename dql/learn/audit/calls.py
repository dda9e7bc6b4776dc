"""What reading a scraper's source finds."""

from __future__ import annotations

from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.language.errors import Span


class Callback(NamedTuple):
    """The function or method in which the page arrives. Its helpers may be in other files."""

    file: str
    name: str


class SelectorCall(NamedTuple):
    """One call in one scope. A helper that is called from two scopes gives two."""

    span: Span  # Of the selector's argument. Its source is the Python file.
    selector: str  # As the code has it.
    scope: str  # The selectors that lead to what it runs on, as the code has them; empty for the page.
    callback: Callback
    dialect: str  # How it is spelt, which `spelling.respelt` needs to write another.
    engine: str  # Whose tree is nearest to the one that its library sees.
    probes: tuple[Probe, ...] = ()  # One for each thing that the code takes from its matches. None if it is skipped.
    skipped: str = ""  # Why it cannot be judged.

    @property
    def probe(self) -> Probe | None:
        return self.probes[0] if self.probes else None

    @property
    def takes_first(self) -> bool:
        """The code uses only the first match, as with .get() or select_one()."""
        return {probe.pick for probe in self.probes} == {0}
