"""Every pseudo-class, once: this table drives checking, matching, help and the reference page."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from dql.language.errors import Error
from dql.selectors import additions, logical, xpath
from dql.selectors.rule import ONE, PseudoClassRule
from dql.selectors.standard import STANDARD

_narrowing = partial(PseudoClassRule, narrows=True)
_ADDITIONS = [
    _narrowing("contains", "Its ::text holds the string.", "'text'", ONE, additions.contains),
    _narrowing("matches", "The regular expression is found in its ::text.", "'re'", ONE, additions.matches),
    _narrowing(
        "attr-matches", "The expression is found in that attribute.", "name, 're'", (2, 2), additions.attribute_matches
    ),
    _narrowing("first", "The first match of the selector so far.", build=additions.position),
    _narrowing("last", "The last match of the selector so far.", build=additions.position),
    _narrowing("nth", "The nth match so far, from 1; negative counts from the end.", "n", ONE, additions.position),
    _narrowing("tree", "It matches the tree expression.", "'e'", ONE, additions.tree),
    _narrowing("after", "Wholly after some match of the selector.", "s", build=logical.landmark),
    _narrowing("before", "Wholly before some match of the selector.", "s", build=logical.landmark),
    _narrowing("inside", "A descendant of some match of the selector.", "s", build=logical.landmark),
    _narrowing("xpath", "The XPath expression selects it, starting at the scope.", "'…'", ONE, xpath.selected_by),
    _narrowing("text-node", "A text node that is not blank.", build=additions.node_kind),
    _narrowing("comment-node", "A comment.", build=additions.node_kind),
]
_BUILT_IN = {rule.name: rule for rule in STANDARD} | {rule.name: rule._replace(standard=False) for rule in _ADDITIONS}


_ALL = dict(_BUILT_IN)


def pseudo_classes() -> Mapping[str, PseudoClassRule]:
    return _ALL


def add(rule: PseudoClassRule) -> None:
    if rule.name in _BUILT_IN:
        raise Error(f":{rule.name} is built in", None, "give the plugin another name")
    _ALL[rule.name] = rule
