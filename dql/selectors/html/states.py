"""The test of one node behind each pseudo-class that takes no argument."""

from __future__ import annotations

from collections.abc import Callable

from dql.dom.page import Page
from dql.dom.tree import TEXT, RawNode
from dql.selectors.html import choices, controls, validity
from dql.selectors.html.elements import has, html_tag, namespace

_NOT_CUSTOM = frozenset(
    """annotation-xml color-profile font-face font-face-src font-face-uri font-face-format font-face-name
    missing-glyph""".split()
)


def _is_empty(page: Page, node: RawNode) -> bool:
    tags = (page.tree.tag(child) for child in page.tree.children(node))
    return page.tree.is_element(node) and not any(tag == TEXT or tag[0] != "#" for tag in tags)


def _is_link(page: Page, node: RawNode) -> bool:
    if page.tree.tag(node) == "a" and namespace(page, node) == "svg":
        return has(page, node, "href") or has(page, node, "xlink:href")
    if html_tag(page, node) == "img":  # Chromium's own idea: the standard has no such rule.
        return has(page, node, "usemap")
    return html_tag(page, node) in ("a", "area") and has(page, node, "href")


def _is_defined(page: Page, node: RawNode) -> bool:
    """Only a script could define a custom element."""
    tag = html_tag(page, node)
    is_custom = bool(tag) and (("-" in tag and tag not in _NOT_CUSTOM) or has(page, node, "is"))
    return page.tree.is_element(node) and not is_custom


def _is_open(page: Page, node: RawNode) -> bool:
    return html_tag(page, node) in ("details", "dialog") and has(page, node, "open")


STATES: dict[str, Callable[[Page, RawNode], bool]] = {
    "empty": _is_empty,
    "any-link": _is_link,
    "link": _is_link,
    "defined": _is_defined,
    "open": _is_open,
    "checked": choices.is_checked,
    "default": choices.is_default,
    "indeterminate": choices.is_indeterminate,
    "disabled": controls.is_disabled,
    "enabled": controls.is_enabled,
    "required": controls.is_required,
    "optional": controls.is_optional,
    "read-only": controls.is_read_only,
    "read-write": controls.is_read_write,
    "placeholder-shown": validity.shows_placeholder,
    "valid": validity.is_valid,
    "invalid": validity.is_invalid,
    "in-range": validity.is_in_range,
    "out-of-range": validity.is_out_of_range,
}
