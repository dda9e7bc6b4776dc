"""Constraint validation of the values that a page loads with."""

from __future__ import annotations

import re
from collections.abc import Hashable
from contextlib import suppress

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.selectors.html import choices, controls, quantities
from dql.selectors.html.elements import SPACES, has, html_elements, html_inputs, html_tag, inherited, once_a_page
from dql.selectors.html.patterns import breaks_pattern

_DOMAIN_LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
_EMAIL = rf"[a-zA-Z0-9.!#$%&'*+/=?^_`{{|}}~-]+@{_DOMAIN_LABEL}(?:\.{_DOMAIN_LABEL})*"


def is_valid(page: Page, node: RawNode) -> bool:
    is_judged = html_tag(page, node) in ("form", "fieldset") or _is_validated(page, node)
    return is_judged and not is_invalid(page, node)


def is_invalid(page: Page, node: RawNode) -> bool:
    return node in _invalid_elements(page)


def is_in_range(page: Page, node: RawNode) -> bool:
    kind = controls.input_type(page, node)
    if kind not in quantities.SCALES:
        return kind == "range" and _is_validated(page, node)  # A slider moves its value into its range.
    value, *limits = (quantities.quantity(page, node, name) for name in ("value", "min", "max"))
    is_within = value is None or (limits != [None, None] and not quantities.is_beyond_limits(page, node))
    return is_within and _is_validated(page, node)


def is_out_of_range(page: Page, node: RawNode) -> bool:
    has_scale = controls.input_type(page, node) in quantities.SCALES
    return has_scale and _is_validated(page, node) and quantities.is_beyond_limits(page, node)


def shows_placeholder(page: Page, node: RawNode) -> bool:
    kind = controls.input_type(page, node)
    can_show = kind in controls.TEXT_TYPES or kind == "number" or html_tag(page, node) == "textarea"
    return can_show and has(page, node, "placeholder") and not _value(page, node)


def _value(page: Page, node: RawNode) -> str:
    """What is left of a typed-in value once the browser has cleaned it."""
    kind = controls.input_type(page, node)
    if kind is None:
        return page.tree.raw_text(node)
    written = page.tree.attribute(node, "value") or ""
    if kind in quantities.SCALES:
        return "" if quantities.quantity(page, node, "value") is None else written
    one_line = re.sub("[\r\n]", "", written)
    return one_line.strip(SPACES) if kind in ("url", "email") else one_line


def _is_validated(page: Page, node: RawNode) -> bool:
    tag = html_tag(page, node)
    if tag not in ("button", "input", "select", "textarea") or controls.is_disabled(page, node):
        return False
    if inherited(page, node, _if_datalist):
        return False
    if tag == "button":
        return controls.is_submit_button(page, node)
    if controls.input_type(page, node) in ("hidden", "reset", "button", "image"):
        return False
    return tag == "select" or not has(page, node, "readonly")


def _if_datalist(page: Page, node: RawNode) -> bool | None:
    return html_tag(page, node) == "datalist" or None


@once_a_page
def _invalid_elements(page: Page) -> set[RawNode]:
    fields = html_elements(page, "input", "select", "textarea")
    failing = [node for node in fields if _is_validated(page, node) and _fails(page, node)]
    above: set[RawNode] = set()
    for node in failing:
        for ancestor in page.tree.ancestors(node):
            if ancestor in above:
                break
            above.add(ancestor)
    forms = {controls.form_owner(page, node) for node in failing} - {None}
    return {*failing, *forms, *(node for node in above if html_tag(page, node) == "fieldset")}


def _fails(page: Page, node: RawNode) -> bool:
    kind, required = controls.input_type(page, node), controls.is_required(page, node)
    if html_tag(page, node) == "select":
        return required and _lacks_choice(page, node)
    if kind == "radio":
        return choices.radio_group(page, node) in _required_groups(page) and choices.is_indeterminate(page, node)
    if kind == "range":
        return quantities.slider_has_no_stop(page, node)
    if kind == "checkbox":
        return required and not has(page, node, "checked")
    if kind == "file" or not (value := _value(page, node)):
        return required
    if kind in quantities.SCALES:
        return quantities.is_beyond_limits(page, node) or quantities.is_off_step(page, node)
    if kind not in controls.TEXT_TYPES:
        return False
    is_list = kind == "email" and has(page, node, "multiple")
    values = [each.strip(SPACES) for each in value.split(",")] if is_list else [value]
    pattern = page.tree.attribute(node, "pattern")
    return any(not _fits_type(kind, each) or (pattern is not None and breaks_pattern(each, pattern)) for each in values)


@once_a_page
def _required_groups(page: Page) -> set[Hashable]:
    radios = (node for node in html_inputs(page, "radio", "required") if page.tree.attribute(node, "name"))
    return {choices.radio_group(page, node) for node in radios}


def _lacks_choice(page: Page, select: RawNode) -> bool:
    options = choices.options_by_select(page).get(select, [])
    chosen = next((option for option in options if choices.is_checked(page, option)), None)
    if chosen is None:
        return True
    value = page.tree.attribute(chosen, "value")
    is_blank = not (page.tree.raw_text(chosen).strip(SPACES) if value is None else value)
    return is_blank and choices.is_drop_down(page, select) and _first_items(page)[select] == chosen


@once_a_page
def _first_items(page: Page) -> dict[RawNode | None, RawNode]:
    """By `select`. A blank option that comes first is a prompt, not a choice."""
    return {
        controls.owning_select(page, item): item for item in reversed(html_elements(page, "option", "optgroup", "hr"))
    }


def _fits_type(kind: str | None, value: str) -> bool:
    if kind == "url":
        from ada_url import check_url

        return bool(check_url(value))
    if kind == "email":
        mailbox, _, domain = value.partition("@")
        with suppress(UnicodeError):
            domain = domain.encode("idna").decode()
        return bool(re.fullmatch(_EMAIL, f"{mailbox}@{domain}"))
    return True
