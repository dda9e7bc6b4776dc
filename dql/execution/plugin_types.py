"""Finds out what type of value a plugin gives."""

from __future__ import annotations

from collections.abc import Iterator

from dql.language.syntax import Accessor, PageValue, Select, outer_values
from dql.language.tree import Syntax
from dql.objects import plugins
from dql.scan.extraction import Extract, Extraction
from dql.scan.runner import Runner
from dql.values.custom import UNKNOWN, common_type
from dql.values.diagnostics import Diagnostics


def observed_types(select: Select, runner: Runner) -> dict[Accessor, str]:
    """The types of the statement's plugins that declare none, from a scan of their own."""
    values = tuple(value for value in _chains(select) if any(map(plugins.is_untyped, value.accessors)))
    seen = Diagnostics()
    for result in runner.run(Extract([Extraction(select.filters, select.selectors, values)])) if values else ():
        seen.merge(result.diagnostics)
    return {accessor: common_type(types).replace(UNKNOWN, "VARCHAR") for accessor, types in seen.plugin_types.items()}


def _chains(root: Syntax) -> Iterator[PageValue]:
    """Every page value, with a record's fields each joined to the record's own hops."""
    for value in outer_values(root):
        chains = [chain for field in value.fields for chain in _chains(field)]
        yield from [chain.replace(hops=value.hops + chain.hops) for chain in chains] if value.fields else [value]
