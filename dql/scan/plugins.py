"""Gets plugins to the workers."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Iterable
from functools import lru_cache

from dql.language import css
from dql.language.syntax import Accessor
from dql.language.tree import Syntax
from dql.objects import plugins


class Unserializable(Exception):
    """A plugin holds something that cannot be pickled, such as a lock or a connection."""


def serialized_plugins(roots: Iterable[Syntax]) -> bytes:
    """Functions go by value where a worker could not import them, as from a notebook."""
    import cloudpickle

    kinds = {css.PseudoClass: plugins.PSEUDO_CLASS, Accessor: plugins.PSEUDO_ELEMENT}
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
                raise Unserializable(f"the {plugin.kind}{plugin.name} cannot be sent to workers ({error})") from None
    return pickle.dumps((sys.path, packed))


@lru_cache(maxsize=1)
def install_plugins(package: bytes) -> None:
    paths, packed = pickle.loads(package)
    sys.path += [path for path in paths if path not in sys.path]
    try:
        for plugin in [pickle.loads(each) for each in packed]:
            plugins.register(plugin)
    except Exception as error:
        raise plugins.failure("a worker cannot load the plugins", error) from None
