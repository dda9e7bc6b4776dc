"""What kind of form control an element is, and whether a user could change it."""

from __future__ import annotations

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.selectors.html.elements import has, html_elements, html_tag, inherited, keyword, once_a_page

TEXT_TYPES = frozenset("text search tel url email password".split())
TYPED_IN = TEXT_TYPES | frozenset("number date month week time datetime-local".split())
_REQUIRABLE = TYPED_IN | {"checkbox", "radio", "file"}
_TYPES = _REQUIRABLE | frozenset("hidden range color submit image reset button".split())
_CONTROLS = ("button", "input", "select", "textarea")
_EDITABLE = {"": True, "true": True, "plaintext-only": True, "false": False}


def input_type(page: Page, node: RawNode) -> str | None:
    """None for all but `input`."""
    if html_tag(page, node) != "input":
        return None
    written = keyword(page, node, "type")
    return written if written in _TYPES else "text"


def form_owner(page: Page, node: RawNode) -> RawNode | None:
    if (name := page.tree.attribute(node, "form")) is None:
        return inherited(page, node, _if_form)
    named = _first_with_id(page).get(name) if name else None
    return None if named is None else _if_form(page, named)


def _if_form(page: Page, node: RawNode) -> RawNode | None:
    return node if html_tag(page, node) == "form" else None


@once_a_page
def _first_with_id(page: Page) -> dict[str | None, RawNode]:
    return {page.tree.attribute(node, "id"): node for node in reversed(page.tree.having("id"))}


def owning_select(page: Page, node: RawNode) -> RawNode | None:
    """The `select` that lists an option or a group of them."""
    holder = inherited(page, page.tree.parent(node), _if_option_holder)
    return holder if holder is not None and html_tag(page, holder) == "select" else None


def _if_option_holder(page: Page, node: RawNode) -> RawNode | None:
    return node if html_tag(page, node) in ("select", "datalist", "option") else None


def is_submit_button(page: Page, node: RawNode) -> bool:
    if html_tag(page, node) != "button":
        return input_type(page, node) in ("submit", "image")
    if (written := keyword(page, node, "type")) in ("submit", "reset", "button"):
        return written == "submit"
    return not has(page, node, "commandfor") and not has(page, node, "command")


def is_disabled(page: Page, node: RawNode) -> bool:
    tag = html_tag(page, node)
    if tag in ("option", "optgroup"):
        select = owning_select(page, node)
        return is_disabled_option(page, node) or (select is not None and is_disabled(page, select))
    if tag in _CONTROLS or tag == "fieldset":
        return has(page, node, "disabled") or bool(inherited(page, node, _disabled_by_parent))
    return False


def is_disabled_option(page: Page, node: RawNode) -> bool:
    """By itself or by its group, whatever the state of its `select`."""
    group = inherited(page, node, _if_option_group)
    return has(page, node, "disabled") or (html_tag(page, group) == "optgroup" and has(page, group, "disabled"))


def _if_option_group(page: Page, node: RawNode) -> RawNode | None:
    return node if html_tag(page, node) in ("optgroup", "select", "datalist") else None


def _disabled_by_parent(page: Page, node: RawNode) -> bool | None:
    parent = page.tree.parent(node)
    if html_tag(page, parent) == "fieldset" and has(page, parent, "disabled") and node not in _first_legends(page):
        return True
    return None


@once_a_page
def _first_legends(page: Page) -> set[RawNode]:
    firsts = {page.tree.parent(node): node for node in reversed(html_elements(page, "legend"))}
    return {node for parent, node in firsts.items() if html_tag(page, parent) == "fieldset"}


def is_enabled(page: Page, node: RawNode) -> bool:
    return html_tag(page, node) in (*_CONTROLS, "fieldset", "option", "optgroup") and not is_disabled(page, node)


def is_required(page: Page, node: RawNode) -> bool:
    can_be = html_tag(page, node) in ("select", "textarea") or input_type(page, node) in _REQUIRABLE
    return can_be and has(page, node, "required")


def is_optional(page: Page, node: RawNode) -> bool:
    return html_tag(page, node) in _CONTROLS and not is_required(page, node)


def is_read_write(page: Page, node: RawNode) -> bool:
    tag = html_tag(page, node)
    if tag not in ("input", "textarea"):
        return bool(tag and inherited(page, node, _own_editability))
    takes_typing = tag == "textarea" or input_type(page, node) in TYPED_IN
    return takes_typing and not has(page, node, "readonly") and not is_disabled(page, node)


def _own_editability(page: Page, node: RawNode) -> bool | None:
    if not html_tag(page, node):
        return False
    written = keyword(page, node, "contenteditable")
    return None if written is None else _EDITABLE.get(written)


def is_read_only(page: Page, node: RawNode) -> bool:
    return bool(html_tag(page, node)) and not is_read_write(page, node)
