"""One compound and its combinator, evaluated for a whole set of nodes in time linear in the page."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from dql.dom.order import Order
from dql.dom.page import Page
from dql.dom.tree import TEXT, RawNode
from dql.selectors.filters import Context, Filter, Needs, Nodes, run_all

ELEMENT = "element"
ELEMENTS = frozenset([ELEMENT])


class Step:
    """`query` finds the compound's elements natively; `filters` are the parts that it leaves out."""

    def __init__(self, combinator: str, query: str, filters: list[Filter], kinds: frozenset[str]) -> None:
        self.combinator = combinator
        self.query = query
        self.filters = filters
        self.kinds = kinds
        self.sibling_kinds = kinds | ELEMENTS  # What + counts; the chain adds the previous step's.
        self.needs = max((each.needs for each in filters), default=Needs.NODE)
        counted = next((n for n, each in enumerate(filters) if each.needs == Needs.POSITION), len(filters))
        self._early = [each for each in filters[:counted] if each.needs == Needs.NODE]
        self._late = [each for each in filters[:counted] if each.needs != Needs.NODE] + filters[counted:]

    def narrow(self, context: Context, nodes: Nodes) -> Nodes:
        """Those of `nodes` that match the compound."""
        page = context.page
        natives = page.remember((self, "set"), lambda: set(self._natives(page)))
        return run_all(self.filters, context, [node for node in nodes if node in natives])

    def advance(self, context: Context, sources: Nodes) -> Nodes:
        """The matches that the combinator reaches from any of `sources`."""
        if not sources:
            return []
        page = context.page
        pool = page.remember(self, lambda: _Pool(page.order, run_all(self._early, context, self._natives(page))))
        numbers = [page.order.number[source] for source in sources]
        if self.combinator == " ":
            reached = pool.below(numbers)
        elif self.combinator == ">":
            reached = pool.children(numbers)
        elif self.combinator == "~":
            reached = pool.following(numbers)
        else:
            reached = pool.among([self._next(page, number) for number in numbers])
        return run_all(self._late, context, reached)

    def retreat(self, page: Page, sources: Nodes, targets: Nodes) -> Nodes:
        """Those of `sources` from which the combinator reaches any of `targets`."""
        order = page.order
        number, parent = order.number, order.parent
        goals = [number[target] for target in targets]
        if self.combinator == " ":
            goals.append(len(parent))
            return [node for node in sources if goals[bisect_right(goals, number[node])] <= order.last[number[node]]]
        if self.combinator == "+":
            wanted = set(goals)
            return [node for node in sources if self._next(page, number[node]) in wanted]
        last_goal = {parent[goal]: goal for goal in goals}
        if self.combinator == ">":
            return [node for node in sources if number[node] in last_goal]
        return [node for node in sources if number[node] < last_goal.get(parent[number[node]], -1)]

    def _natives(self, page: Page) -> Nodes:
        tree = page.tree
        elements = page.remember(self.query, lambda: tree.select(self.query, tree.document)) if self.query else []
        if self.kinds == ELEMENTS:
            return elements
        others = page.remember(
            self.kinds,
            lambda: [node for node in page.order.nodes if tree.tag(node) in self.kinds and _counts(page, node)],
        )
        return page.order.sorted([*elements, *others]) if elements else others

    def _next(self, page: Page, number: int) -> int:
        """The next sibling of a kind that counts, or -1."""
        order = page.order
        end = order.last[order.parent[number]]
        while (number := order.last[number] + 1) <= end:
            tag = page.tree.tag(order.nodes[number])
            if tag[0] != "#" or (tag in self.sibling_kinds and _counts(page, order.nodes[number])):
                return number
        return -1


def _counts(page: Page, node: RawNode) -> bool:
    return page.tree.tag(node) != TEXT or bool(page.tree.raw_text(node).strip())


class _Pool:
    """All of a page's candidates for a step, arranged so that those near one node are found at once."""

    def __init__(self, order: Order, nodes: Nodes) -> None:
        self._order = order
        self._numbers = [order.number[node] for node in nodes]

    @cached_property
    def _by_parent(self) -> dict[int, list[int]]:
        families: dict[int, list[int]] = {}
        for number in self._numbers:
            families.setdefault(self._order.parent[number], []).append(number)
        return families

    @cached_property
    def _members(self) -> set[int]:
        return set(self._numbers)

    def below(self, sources: list[int]) -> Nodes:
        runs, covered = [], -1
        for source in sources:
            if source > covered:
                covered = self._order.last[source]
                runs.append(self._run(self._numbers, source, covered))
        return self._merged(runs)

    def children(self, sources: list[int]) -> Nodes:
        return self._merged(
            [self._run(self._by_parent[source], source) for source in sources if source in self._by_parent]
        )

    def following(self, sources: list[int]) -> Nodes:
        earliest = {self._order.parent[source]: source for source in reversed(sources)}
        families = self._by_parent
        return self._merged(
            [self._run(families[parent], first) for parent, first in earliest.items() if parent in families]
        )

    def among(self, numbers: list[int]) -> Nodes:
        return [self._order.nodes[number] for number in sorted(self._members.intersection(numbers))]

    def _run(self, numbers: list[int], after: int, through: int | None = None) -> Run:
        end = len(numbers) if through is None else bisect_right(numbers, through)
        return Run(self._order.nodes, numbers, range(bisect_right(numbers, after), end))

    def _merged(self, runs: list[Run]) -> Nodes:
        if len(runs) == 1:
            return runs[0]
        return [self._order.nodes[number] for number in sorted(number for run in runs for number in run.numbers())]


class Run(Sequence[RawNode]):
    """A stretch of a pool, not copied: one row's first or nth match then costs no more than a bisection."""

    def __init__(self, nodes: list[RawNode], pool: list[int], stretch: range) -> None:
        self._nodes, self.pool, self.stretch = nodes, pool, stretch

    def numbers(self) -> list[int]:
        return self.pool[self.stretch.start : self.stretch.stop]

    def __len__(self) -> int:
        return len(self.stretch)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._nodes[self.pool[each]] for each in self.stretch[index]]
        return self._nodes[self.pool[self.stretch[index]]]

    def __iter__(self) -> Iterator[RawNode]:
        return map(self._nodes.__getitem__, self.numbers())
