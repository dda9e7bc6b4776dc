"""Runs one complex selector, step by step."""

from __future__ import annotations

from bisect import bisect_right
from itertools import pairwise

from dql.dom.tree import RawNode
from dql.language import css
from dql.selectors.dialect import Dialect
from dql.selectors.filters import Context, Needs, Nodes, run_all
from dql.selectors.step import ELEMENTS, Run, Step


class Chain:
    """One selector of a list. As much of its start as possible goes to the tree in one query."""

    def __init__(self, compiled: list[tuple[Step, css.Compound]], from_scope: bool, dialect: Dialect) -> None:
        """Each step comes with the part of its compound that the tree matches natively."""
        self.steps, natives = zip(*compiled, strict=True)
        for previous, step in pairwise(self.steps):
            step.sibling_kinds |= previous.kinds
        self.needs: Needs = max(step.needs for step in self.steps)
        self._from_scope = from_scope
        opening = "".join(step.combinator for step in self.steps[:2])
        self._enters_siblings = opening in ("~ ", "~>") and self.needs == Needs.NODE
        self._head_length = 0
        if self.steps[0].combinator in " >" and not self._from_scope:
            for step in self.steps:
                if step.kinds != ELEMENTS or (self._head_length and step.combinator not in dialect.native_combinators):
                    break
                self._head_length += 1
                if step.filters:
                    break
        self._head = dialect.queries([natives[: self._head_length]]) if self._head_length else None
        self.is_native = self._head_length == len(self.steps) and not self.steps[-1].filters

    def run(self, context: Context, origin: RawNode) -> Nodes:
        """The matches whose every compound lies below `origin`, or beside it after + and ~."""
        page = context.page
        if not self._enters_siblings or origin is page.tree.document:
            return self._run(context, origin)
        # Such as {~ tr a}. Each child's matches are the last of the first child's, so those are found once.
        order = page.order
        own = order.number[origin]
        eldest = order.nodes[order.parent[own] + 1]
        found = page.remember((self, eldest), lambda: [order.number[each] for each in self._run(context, eldest)])
        return Run(order.nodes, found, range(bisect_right(found, order.last[own]), len(found)))

    def _run(self, context: Context, origin: RawNode) -> Nodes:
        tree = context.page.tree
        steps = self.steps
        if origin is tree.document and steps[0].combinator != " ":
            origin = tree.root
        current: Nodes = [origin]
        if self._head:
            current = tree.select(self._head[origin is not tree.document], origin)
            current = run_all(steps[self._head_length - 1].filters, context, current)
            steps = steps[self._head_length :]
        elif self._from_scope and steps[0].combinator == " ":
            current = steps[0].narrow(context, [tree.root if context.scope is tree.document else context.scope])
            steps = steps[1:]
        for step in steps:
            current = step.advance(context, current)
        return current
