"""The pseudo-classes of Selectors Level 4 and HTML."""

from __future__ import annotations

from dql.selectors import additions, logical
from dql.selectors.rule import ONE, PseudoClassRule

NEVER = """active autofill current focus focus-visible focus-within fullscreen future host hover modal past
picture-in-picture popover-open target user-invalid user-valid visited""".split()
_NEVER_SUMMARY = "Never: it needs a user or a script."


def _plain(names: str, summary: str) -> list[PseudoClassRule]:
    return [PseudoClassRule(name, summary) for name in names.split()]


_RULES = [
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
STANDARD = [rule._replace(narrows=True) for rule in _RULES]  # CSS defines each as a test of one element.
