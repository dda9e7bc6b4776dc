"""The pseudo-classes and values, from the registries that run them."""

from __future__ import annotations

from typing import NamedTuple

from dql.selectors.registry import pseudo_classes
from dql.values.registry import pseudo_elements


class ReferenceEntry(NamedTuple):
    section: str
    usage: str
    summary: str


def reference_entries() -> list[ReferenceEntry]:
    """Plugins included."""
    classes = sorted(pseudo_classes().values(), key=lambda rule: rule.standard)
    return [ReferenceEntry("Values", rule.usage, rule.summary) for rule in pseudo_elements().values()] + [
        ReferenceEntry("Standard pseudo-classes" if rule.standard else "DQL's pseudo-classes", rule.usage, rule.summary)
        for rule in classes
    ]
