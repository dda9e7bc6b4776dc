"""The pseudo-classes of Selectors Level 4 and HTML."""

from __future__ import annotations

from dql.selectors import additions, logical
from dql.selectors.rule import ANY_NUMBER, ONE, PseudoClassRule


def _plain(names: str, summary: str) -> list[PseudoClassRule]:
    return [PseudoClassRule(name, summary) for name in names.split()]


STANDARD = [
    PseudoClassRule("is", "Matches any of the selectors.", "s", build=logical.any_of),
    PseudoClassRule("where", "The same as :is().", "s", build=logical.any_of),
    PseudoClassRule("not", "Matches none of the selectors.", "s", build=logical.none_of),
    PseudoClassRule("has", "The selector matches below it, or beside it after + or ~.", "s", build=logical.has),
    PseudoClassRule("scope", "The node that braces start from, else the root.", build=additions.scope),
    PseudoClassRule("nth-child", "By place among its siblings.", "an+b of s", ONE, logical.nth_child_of),
    PseudoClassRule("nth-last-child", "The same, from the end.", "an+b of s", ONE, logical.nth_child_of),
    PseudoClassRule("nth-of-type", "By place among siblings with its tag.", "an+b", ONE),
    PseudoClassRule("nth-last-of-type", "The same, from the end.", "an+b", ONE),
    *_plain("first-child last-child only-child", "By place among its siblings."),
    *_plain("first-of-type last-of-type only-of-type", "By place among siblings with its tag."),
    *_plain("root", "The root element."),
    *_plain("empty", "Holds no element and no text, not even white space."),
    *_plain("any-link link", "A link with an href."),
    PseudoClassRule("lang", "In that language.", "code", (1, ANY_NUMBER)),
    PseudoClassRule("dir", "Written in that direction.", "ltr|rtl", ONE),
    *_plain(
        "checked default disabled enabled optional required read-only read-write",
        "A form control in that state when the page loads.",
    ),
    *_plain("active focus focus-visible focus-within hover target visited", "Never: it needs a user or a script."),
]
