"""Every pseudo-class, once: this table drives checking, matching, help and the reference page."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from dql.language import css
from dql.language.errors import Error
from dql.selectors.chain import Chain
from dql.selectors.filters import Filter
from dql.util.late import Late

ANY_NUMBER = 1000
ONE = (1, 1)
# Chromium matches nothing, or refuses the selector, once a number needs more than 31 bits.
FORMULA = r"even|odd|[+-]?[0-9]{0,9}n(?:[+-][0-9]{1,9})?|[+-]?[0-9]{1,9}"
Compile = Callable[[css.Selectors], list[Chain]]


class PseudoClassRule(NamedTuple):
    name: str
    summary: str
    takes: str = ""  # The arguments, as help shows them.
    words: tuple[int, int] = (0, 0)  # The fewest and most arguments that are no selectors.
    build: Callable[[css.PseudoClass, Compile], Filter] | None = None  # Else the dialect's job.
    standard: bool = True
    # It only ever drops some of the nodes that its compound reaches, so the index may rule pages out by the rest of
    # the selector. Without this promise, the index trusts nothing from that compound on.
    narrows: bool = False

    @property
    def usage(self) -> str:
        return f":{self.name}({self.takes})" if self.takes else f":{self.name}"


NEVER = """active autofill current focus focus-visible focus-within fullscreen future host hover modal past
picture-in-picture popover-open target user-invalid user-valid visited""".split()
_NEVER_SUMMARY = "Never: it needs a user or a script."
_logical, _additions = partial(Late, "selectors.logical"), partial(Late, "selectors.additions")


def _plain(names: str, summary: str) -> list[PseudoClassRule]:
    return [PseudoClassRule(name, summary) for name in names.split()]


_CSS = [
    PseudoClassRule("is", "Matches any of the selectors.", "s", build=_logical("any_of")),
    PseudoClassRule("where", "The same as :is().", "s", build=_logical("any_of")),
    PseudoClassRule("not", "Matches none of the selectors.", "s", build=_logical("none_of")),
    PseudoClassRule("has", "The selector matches below it, or beside it after + or ~.", "s", build=_logical("has")),
    PseudoClassRule("scope", "The node that braces start from, else the root.", build=_additions("scope")),
    PseudoClassRule("nth-child", "By place among its siblings.", "an+b of s", ONE, _logical("nth_child_of")),
    PseudoClassRule("nth-last-child", "The same, from the end.", "an+b of s", ONE, _logical("nth_child_of")),
    PseudoClassRule("nth-of-type", "By place among siblings with its tag.", "an+b", ONE),
    PseudoClassRule("nth-last-of-type", "The same, from the end.", "an+b", ONE),
    *_plain("first-child last-child only-child", "By place among its siblings."),
    *_plain("first-of-type last-of-type only-of-type", "By place among siblings with its tag."),
    *_plain("root", "The root element."),
    *_plain("empty", "Holds no element and no text, not even white space."),
    *_plain("any-link link", "A link with an href."),
    PseudoClassRule("lang", "In that language.", "code", ONE),
    PseudoClassRule("dir", "Written in that direction.", "ltr|rtl", ONE),
    *_plain(
        "checked default disabled enabled indeterminate optional placeholder-shown required read-only read-write",
        "A form control in that state when the page loads.",
    ),
    *_plain("valid invalid in-range out-of-range", "By how the value it loads with meets its constraints."),
    *_plain("open", "An open details or dialog."),
    *_plain("defined", "Any element but a custom one."),
    *(PseudoClassRule(name, _NEVER_SUMMARY) for name in NEVER),
    PseudoClassRule("state", _NEVER_SUMMARY, "name", ONE),
]
_STANDARD = [rule._replace(narrows=True) for rule in _CSS]  # CSS defines each as a test of one element.

_narrowing = partial(PseudoClassRule, narrows=True)
_ADDITIONS = [
    _narrowing("contains", "Its ::text holds the string.", "'text'", ONE, _additions("contains")),
    _narrowing("matches", "The regular expression is found in its ::text.", "'re'", ONE, _additions("matches")),
    _narrowing(
        "attr-matches",
        "The expression is found in that attribute.",
        "name, 're'",
        (2, 2),
        _additions("attribute_matches"),
    ),
    _narrowing("first", "The first match of the selector so far.", build=_additions("position")),
    _narrowing("last", "The last match of the selector so far.", build=_additions("position")),
    _narrowing(
        "nth",
        "The nth match so far, from 1; negative counts from the end. A formula picks several.",
        "n|an+b",
        ONE,
        _additions("position"),
    ),
    _narrowing("tree", "It matches the tree expression.", "'e'", ONE, _additions("tree")),
    _narrowing("after", "Wholly after some match of the selector.", "s", build=_logical("landmark")),
    _narrowing("before", "Wholly before some match of the selector.", "s", build=_logical("landmark")),
    _narrowing("inside", "A descendant of some match of the selector.", "s", build=_logical("landmark")),
    _narrowing(
        "xpath",
        "The XPath expression selects it, starting at the scope.",
        "'…'",
        ONE,
        Late("selectors.xpath", "selected_by"),
    ),
    _narrowing("text-node", "A text node that is not blank.", build=_additions("node_kind")),
    _narrowing("comment-node", "A comment.", build=_additions("node_kind")),
]
_BUILT_IN = {rule.name: rule for rule in _STANDARD} | {rule.name: rule._replace(standard=False) for rule in _ADDITIONS}


_ALL = dict(_BUILT_IN)


def pseudo_classes() -> Mapping[str, PseudoClassRule]:
    return _ALL


def add(rule: PseudoClassRule) -> None:
    if rule.name in _BUILT_IN:
        raise Error(f":{rule.name} is built in", None, "give the plugin another name")
    _ALL[rule.name] = rule
