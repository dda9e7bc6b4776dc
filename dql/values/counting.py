"""COUNT and EXISTS of a value in many nodes. Rows' runs overlap, so each node of a run's pool is read only once."""

from __future__ import annotations

from dql.dom.page import Page
from dql.selectors.filters import Nodes
from dql.selectors.step import Run
from dql.values.reader import Read

_UNREAD, _NULL, _VALUE = range(3)


def count_values(read: Read, page: Page, nodes: Nodes) -> int:
    if type(nodes) is not Run:
        return sum(read(page, node) is not None for node in nodes)
    known, start, end = _known(read, page, nodes)
    place = start
    while (place := known.find(_UNREAD, place, end)) >= 0:
        known[place] = _NULL if read(page, nodes[place - start]) is None else _VALUE
    return known.count(_VALUE, start, end)


def has_value(read: Read, page: Page, nodes: Nodes) -> bool:
    """It reads no further than the first value."""
    if type(nodes) is not Run:
        return any(read(page, node) is not None for node in nodes)
    known, start, end = _known(read, page, nodes)
    place, first = start, known.find(_VALUE, start, end)
    while (place := known.find(_UNREAD, place, end if first < 0 else first)) >= 0:
        known[place] = _NULL if read(page, nodes[place - start]) is None else _VALUE
        if known[place] == _VALUE:
            return True
    return first >= 0


def _known(read: Read, page: Page, run: Run) -> tuple[bytearray, int, int]:
    """What is known of each node in the run's pool, and where the run starts and ends there."""
    # The pool is kept too, so that no other list gets its id.
    known, _ = page.remember((read, id(run.pool)), lambda: (bytearray(len(run.pool)), run.pool))
    return known, run.stretch.start, run.stretch.stop
