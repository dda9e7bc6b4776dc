"""The examples that a user gives, checked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.text import collapse
from dql.dom.tree import RawNode
from dql.language.errors import Error
from dql.language.parser import parse_selector
from dql.learn.matching import matches
from dql.learn.reading import Reading
from dql.util.text import clipped

_SHAPE = 'the shape is {"page": {"field": "value" | {"node": "selector"} | ["value", …] | null}}'


class Example(NamedTuple):
    """A value, or one item of a list. `node` selects where it is meant, and then `text` may be left to the page."""

    text: str = ""
    node: str = ""
    attribute: str = ""
    convert: str = ""  # One of CONVERSIONS, for the text once it has been found.


CONVERSIONS = ("number", "date", "date DMY", "date MDY", "url")
Label = Example | list[Example] | None


def items_of(label: Label) -> list[Example]:
    return [label] if isinstance(label, Example) else label or []


def node_of(page: Page, example: Example) -> RawNode:
    if not (found := matches(page, example.node)):
        raise Error(f"nothing on {page.document.name} matches {example.node}")
    return found[0]


def with_texts(page: Page, label: Label) -> Label:
    def completed(example: Example) -> Example:
        if example.text:
            return example
        text = collapse(Reading("", example.attribute).text(page, node_of(page, example)) or "")
        if not text:
            lack = f"no {example.attribute}" if example.attribute else "no text"
            raise Error(f"{example.node} has {lack} on {page.document.name}", None, "give the value, or its attribute")
        return example._replace(text=text)

    return list(map(completed, label)) if isinstance(label, list) else label and completed(label)


def conversion_of(labels: Iterable[Label]) -> str:
    """A date's order counts, whichever example gives it."""
    kinds = [each.convert for label in labels for each in items_of(label) if each.convert]
    return next((each for each in kinds if each.startswith(f"{kinds[0]} ")), kinds[0]) if kinds else ""


def checked(examples: Any) -> dict[str, dict[str, Label]]:
    """The examples with white space collapsed, as ::text has it."""
    if not isinstance(examples, Mapping) or not all(isinstance(each, Mapping) for each in examples.values()):
        raise Error("the examples must map each page to its fields", None, _SHAPE)
    found = {
        str(page): {_name(name): checked_label(name, value) for name, value in fields.items()}
        for page, fields in examples.items()
    }
    if not any(value for fields in found.values() for value in fields.values()):
        raise Error("there is no value to learn from", None, _SHAPE)
    spellings: dict[str, str] = {}
    for name in (name for fields in found.values() for name in fields):
        if spellings.setdefault(name.lower(), name) != name:
            raise Error(f"the fields {spellings[name.lower()]} and {name} differ only in letter case")
    return found


def _name(name: object) -> str:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise Error(f"{name!r} cannot name a field")
    if name.lower() == "doc":
        raise Error("doc cannot name a field, as it is the column of the page's name")
    return name


def checked_label(name: str, value: object) -> Label:
    if isinstance(value, list | tuple):
        items = [_example(name, each) for each in value]
        if conversion_of([items]) not in ("", "url"):
            raise Error(f"{name}: the items of a list cannot be converted to a {conversion_of([items])}")
        return items or None
    return None if value is None else _example(name, value)


def _example(name: str, value: object) -> Example:
    if not isinstance(value, Mapping):
        return Example(_text(name, value))
    if "node" not in value or not value.keys() <= set(Example._fields):
        raise Error(f"{name}: {clipped(repr(value))} must have a node, and may have a text, attribute and convert")
    if value.get("convert", "number") not in CONVERSIONS or (
        value.get("convert") == "url" and "attribute" not in value
    ):
        raise Error(f"{name}: convert must be number, date, date DMY, date MDY or, for an attribute, url")
    node = value["node"] if isinstance(value["node"], str) else ""
    parse_selector(node)
    return Example(**{key: _text(name, each) for key, each in value.items()})._replace(node=node)


def _text(name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Error(f"{name}: {clipped(repr(value))} is not text", None, _SHAPE)
    if not (text := collapse(str(value))):
        raise Error(f"{name}: the value is empty", None, "null in the examples says that a page has none")
    return text
