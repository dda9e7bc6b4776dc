"""Every pseudo-class, once: this table drives checking, matching, help and the reference page."""

from __future__ import annotations

from collections.abc import Mapping

from dql.language.errors import Error
from dql.selectors import additions, logical, xpath
from dql.selectors.rule import ONE, PseudoClassRule
from dql.selectors.standard import STANDARD

_ADDITIONS = [
    PseudoClassRule("contains", "Its ::text holds the string.", "'text'", ONE, additions.contains),
    PseudoClassRule("matches", "The regular expression is found in its ::text.", "'re'", ONE, additions.matches),
    PseudoClassRule(
        "attr-matches", "The expression is found in that attribute.", "name, 're'", (2, 2), additions.attribute_matches
    ),
    PseudoClassRule("first", "The first match of the selector so far.", build=additions.position),
    PseudoClassRule("last", "The last match of the selector so far.", build=additions.position),
    PseudoClassRule("nth", "The nth match so far, from 1; negative counts from the end.", "n", ONE, additions.position),
    PseudoClassRule("tree", "It matches the tree expression.", "'e'", ONE, additions.tree),
    PseudoClassRule("after", "Wholly after some match of the selector.", "s", build=logical.landmark),
    PseudoClassRule("before", "Wholly before some match of the selector.", "s", build=logical.landmark),
    PseudoClassRule("inside", "A descendant of some match of the selector.", "s", build=logical.landmark),
    PseudoClassRule("xpath", "The XPath expression selects it, starting at the scope.", "'…'", ONE, xpath.selected_by),
    PseudoClassRule("text-node", "A text node that is not blank.", build=additions.node_kind),
    PseudoClassRule("comment-node", "A comment.", build=additions.node_kind),
]
_BUILT_IN = {rule.name: rule for rule in STANDARD} | {rule.name: rule._replace(standard=False) for rule in _ADDITIONS}


_ALL = dict(_BUILT_IN)


def pseudo_classes() -> Mapping[str, PseudoClassRule]:
    return _ALL


def add(rule: PseudoClassRule) -> None:
    if rule.name in _BUILT_IN:
        raise Error(f":{rule.name} is built in", None, "give the plugin another name")
    _ALL[rule.name] = rule
