"""Which boxes, radio buttons, options and submit buttons are chosen when the page loads."""

from __future__ import annotations

import re
from collections.abc import Hashable

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.selectors.html.controls import form_owner, input_type, is_disabled_option, is_submit_button, owning_select
from dql.selectors.html.elements import has, html_elements, html_inputs, html_tag, once_a_page


def radio_group(page: Page, node: RawNode) -> Hashable:
    name = page.tree.attribute(node, "name")
    return (form_owner(page, node), name) if name else node


@once_a_page
def checked_radios(page: Page) -> dict[Hashable, RawNode]:
    """By group. Each checked button unchecks those before it."""
    return {radio_group(page, node): node for node in html_inputs(page, "radio", "checked")}


@once_a_page
def options_by_select(page: Page) -> dict[RawNode | None, list[RawNode]]:
    options: dict[RawNode | None, list[RawNode]] = {}
    for option in html_elements(page, "option"):
        options.setdefault(owning_select(page, option), []).append(option)
    return options


def is_drop_down(page: Page, select: RawNode) -> bool:
    shows_many = re.match(r"[ \t\n\f\r]*\+?0*([2-9]|1[0-9])", page.tree.attribute(select, "size") or "")
    return not shows_many and not has(page, select, "multiple")


@once_a_page
def _selected_options(page: Page) -> set[RawNode]:
    selected: set[RawNode] = set()
    for select, options in options_by_select(page).items():
        marked = [option for option in options if has(page, option, "selected")]
        if select is None or has(page, select, "multiple"):
            selected.update(marked)
        elif marked:
            selected.add(marked[-1])
        elif is_drop_down(page, select):
            selected.update([option for option in options if not is_disabled_option(page, option)][:1])
    return selected


def is_checked(page: Page, node: RawNode) -> bool:
    if html_tag(page, node) == "option":
        return node in _selected_options(page)
    if (kind := input_type(page, node)) == "radio":
        return bool(checked_radios(page).get(radio_group(page, node)) == node)
    return kind == "checkbox" and has(page, node, "checked")


def is_indeterminate(page: Page, node: RawNode) -> bool:
    if input_type(page, node) == "radio":
        return radio_group(page, node) not in checked_radios(page)
    return html_tag(page, node) == "progress" and not has(page, node, "value")


def is_default(page: Page, node: RawNode) -> bool:
    if html_tag(page, node) == "option":
        return has(page, node, "selected")
    if input_type(page, node) in ("checkbox", "radio"):
        return has(page, node, "checked")
    return node in _default_buttons(page)


@once_a_page
def _default_buttons(page: Page) -> set[RawNode]:
    buttons = [node for node in html_elements(page, "button", "input") if is_submit_button(page, node)]
    buttons = [node for node in buttons if html_tag(page, page.tree.parent(node)) != "select"]
    first = {form_owner(page, button): button for button in reversed(buttons)}
    return {button for form, button in first.items() if form is not None}
