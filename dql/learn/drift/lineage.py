"""Recognises the way from the root to an old match after one small edit: a renaming, or a new wrapper."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import islice

from dql.learn.drift.layout import Layout

Step = tuple[str, str]  # A tag, and the tag with its names.
Lineage = tuple[Step, ...]  # A node, then its nearest ancestors.

_HEIGHT = 5


def lineage(layout: Layout, number: int, height: int = _HEIGHT) -> Lineage:
    return tuple((layout.tag[n], layout.step[n]) for n in (number, *islice(layout.ancestors(number), height - 1)))


def one_edit(old: Lineage, layout: Layout, number: int, is_known: Callable[[str], bool]) -> str | None:
    """Words for the edit that turns `old` into this node's lineage, if there is one."""
    if old[0][0] != layout.tag[number]:
        return None
    new = lineage(layout, number, _HEIGHT + 1)

    def differ(was: Step, now: Step) -> bool:
        """An ancestor's id that the old pages never had, in place of another, names the page and not the template."""
        return was != now and (was is old[0] or is_known(now[1]) or not _differ_in_id(was[1], now[1]))

    changed = [(was, now) for was, now in zip(old, new, strict=False) if differ(was, now)]
    if not changed:
        return None
    # A name that the old pages had elsewhere belongs to something else. One renaming may show at several heights.
    if all(was[0] == now[0] and not is_known(now[1]) for was, now in changed) and len(set(changed)) == 1:
        return f"its place, but for {changed[0][0][1]} being {changed[0][1][1]}"
    at = next(height for height, step in enumerate(old) if differ(step, new[height]))
    if not at or len(new) <= len(old) or any(map(differ, old[at:], new[at + 1 :])):
        return None
    wrapper = next(islice(layout.ancestors(number), at - 1, None))
    return None if any(map(is_known, layout.names[wrapper])) else f"its place, but for the wrapper {new[at][1]}"


def _differ_in_id(one: str, other: str) -> bool:
    """Of two steps that have a class or other name besides."""
    ours, theirs = (re.sub(r"#[^.\[]*", "", each) for each in (one, other))
    return "#" in one and "#" in other and ours == theirs and not ours.isalnum()
