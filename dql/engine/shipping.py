"""Gets plugins to the workers, and finds out what type of value they give."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache

from dql.engine.plan import Extraction
from dql.language import css
from dql.language.syntax import Accessor, PageValue, Select, outer_values
from dql.language.tree import Syntax


class Unshippable(Exception):
    """A plugin holds something that cannot be pickled, such as a lock or a connection."""


def packed_plugins(extractions: Iterable[Extraction]) -> bytes:
    """Functions go by value where a worker could not import them, as from a notebook."""
    if "dql.nodes.plugins" not in sys.modules:
        return b""
    import cloudpickle

    from dql.nodes import plugins

    kinds = {css.PseudoClass: plugins.PSEUDO_CLASS, Accessor: plugins.PSEUDO_ELEMENT}
    roots = [root for each in extractions for root in (*each.filters, each.selectors, *each.values) if root]
    named = {(kinds[type(node)], vars(node)["name"]) for root in roots for node in root.walk() if type(node) in kinds}
    if (plugins.PSEUDO_ELEMENT, "plain") in named:
        named |= {key for key in plugins.REGISTERED if key[0] == plugins.TEXT_RULE}
    if named.isdisjoint(plugins.REGISTERED):
        return b""
    packed = []
    for key, plugin in plugins.REGISTERED.items():  # All of them, as one may use another.
        try:
            packed.append(cloudpickle.dumps(plugin))
        except Exception as error:
            if key in named:
                raise Unshippable(f"the {plugin.kind}{plugin.name} cannot be sent to workers ({error})") from None
    return pickle.dumps((sys.path, packed))


@lru_cache(maxsize=1)
def install_plugins(package: bytes) -> None:
    from dql.nodes import plugins

    paths, packed = pickle.loads(package)
    sys.path += [path for path in paths if path not in sys.path]
    try:
        for plugin in [pickle.loads(each) for each in packed]:
            plugins.register(plugin)
    except Exception as error:
        raise plugins.failure("a worker cannot load the plugins", error) from None


def typing_extraction(select: Select) -> Extraction | None:
    """What to scan to learn the types of the statement's plugins that declare none."""
    if "dql.nodes.plugins" not in sys.modules:
        return None
    from dql.nodes.plugins import is_untyped

    values = tuple(value for value in _chains(select) if any(map(is_untyped, value.accessors)))
    return Extraction(select.filters, select.selectors, values) if values else None


def _chains(root: Syntax) -> Iterator[PageValue]:
    """Every page value, with a record's fields each joined to the record's own hops."""
    for value in outer_values(root):
        chains = [chain for field in value.fields for chain in _chains(field)]
        yield from [chain.replace(hops=value.hops + chain.hops) for chain in chains] if value.fields else [value]
