"""Sets a new page's nodes against where things stood on the old pages."""

from __future__ import annotations

import re
from collections import defaultdict

from dql.learn.drift.layout import Address, Layout, fingerprint
from dql.learn.drift.lineage import one_edit
from dql.learn.drift.portrait import cues
from dql.learn.drift.profile import Past, Profile
from dql.learn.features.wording import words_in

_MOSTLY = 0.6
_STEADY = 0.8
_COLONS = (":", "：")


class Places:
    def __init__(self, profile: Profile, past: Past, layout: Layout) -> None:
        self._likeness = likeness = profile.likeness
        self._is_required = not profile.lacking
        self._old, self._template = past.addresses, past.template
        self._layout = layout
        self.is_restyled = is_restyled(layout, past.addresses)
        labels = (text for (kind, text), share in likeness.cues.items() if kind == "text before" and share >= _STEADY)
        self._label = next(labels, "")
        self._old_values = {example.value for example in likeness.examples}
        self.tags = likeness.tags

    def is_new(self, number: int) -> bool:
        """Whether nothing but a match stood there on the old pages."""
        address, theirs = self._layout.address(number), self._likeness.addresses
        if address.step not in self._likeness.own_addresses and self._is_another(number, address):
            return False
        if self.is_restyled:
            if self._is_never_theirs(address.ranked) and address.introduced not in theirs:
                return False
            return address.outline in theirs or address.outline not in self._old
        if address.path not in theirs:
            return not (self._is_others(address.path) or self._is_never_theirs(address.locale))
        return not self._is_others(address.path) or self._is_new_among_siblings(number, address)

    def _is_another(self, number: int, address: Address) -> bool:
        """The template's own words where the matches varied, or what follows another field's label."""
        layout = self._layout
        is_mislabelled = bool(self._label) and layout.before(number) != self._label
        if self.is_restyled or address.path in self._old:
            text = layout.text(number)
            is_wording = fingerprint(text) in self._template or text.endswith(_COLONS)
            if is_wording and len(self._old_values) > 1 and text not in self._old_values:
                return True
            if is_mislabelled and self._is_never_theirs(address.introduced):
                return True
        is_label_left = self._label.endswith(_COLONS) and fingerprint(self._label) in layout.marks
        return is_mislabelled and is_label_left and self._is_others(address.step) and self._is_others(address.outline)

    def _is_new_among_siblings(self, number: int, address: Address) -> bool:
        """The matches had siblings just like them, so only the neighbours can tell which this is."""
        layout, previous = self._layout, self._layout.previous.get(number)
        if previous and self._is_never_theirs(address.follows) and not layout.text(previous):
            return False  # Another icon.
        if address.labelled in self._likeness.own_addresses or address.led in self._likeness.own_addresses:
            return True
        if previous and layout.path(previous) not in self._old:
            return True
        is_labelled_otherwise = self._is_others(address.labelled) or self._is_others(address.led)
        return not is_labelled_otherwise and any(
            kind == "label word" and self._likeness.cues.get((kind, word), 0) > _MOSTLY
            for kind, word in cues(layout, number)
        )

    def is_reworded(self, number: int) -> bool:
        """It stands where the matches did, under a new label that keeps their label's words."""
        layout = self._layout
        if not self._label or layout.path(number) not in self._likeness.addresses:
            return False
        old, new = set(words_in(self._label)), layout.before(number)
        is_replaced = (
            fingerprint(self._label) not in layout.marks and layout.address(number).introduced not in self._old
        )
        return is_replaced and bool(old) and old <= set(words_in(new))

    def relabelled(self) -> int | None:
        """A value of the old form in the old place, under a label that no old page had. It may be another field."""
        layout = self._layout
        if not self._label or fingerprint(self._label) in layout.marks:
            return None
        forms = {_form(value) for value in self._old_values}
        for number in layout.numbers:
            if layout.path(number) in self._likeness.addresses and layout.address(number).introduced not in self._old:
                has_form = len(forms) <= 2 < len(self._old_values) and _form(layout.text(number)) in forms
                is_in_order = ("text after", layout.after(number)) in self._likeness.cues
                if is_in_order and (has_form or self._is_required):
                    return number
        return None

    def kept(self, number: int) -> str:
        """Words for a change that left it where the matches stood, if there was one."""
        layout, likeness = self._layout, self._likeness
        if self.is_restyled:
            address = layout.address(number)
            is_own = not likeness.own_addresses.isdisjoint((address.outline, address.ranked))
            return "its place, but for every class being renamed" * is_own
        if layout.tag[number] in self.tags:
            edits = (one_edit(old, layout, number, self._is_known) for old in likeness.lineages)
            return next(filter(None, edits), "")
        # With a name of its own it would more likely be something new, put where the old one was.
        if any(("name", name) not in likeness.cues for name in layout.names[number]):
            return ""
        if all(("slot", f"{layout.path(layout.parent[number])} {tag}") not in likeness.cues for tag in self.tags):
            return ""
        neighbours = {each for each in cues(layout, number) if each[0] in ("previous", "next")}
        return f"its place, but for being a {layout.tag[number]}" * (neighbours <= likeness.cues.keys())

    def edited(self) -> list[tuple[int, ...]]:
        """For each small edit that puts new nodes where the matches stood, all those nodes."""
        layout, found = self._layout, defaultdict(list)
        edits: dict[int, str] = {}
        for number in layout.numbers if not self.is_restyled else ():
            if (layout.tag[number] in self.tags or layout.size(number)) and (
                path := layout.path(number)
            ) not in self._old:
                if path not in edits:
                    edits[path] = self.kept(number)
                if edits[path] and self.is_new(number):
                    found[edits[path]].append(number)
        groups = list(map(tuple, found.values()))
        # A new wrapper can pass for the element with a changed tag.
        return [each for each in groups if layout.tag[each[0]] in self.tags] or groups

    def is_named_as_another(self, number: int) -> bool:
        return bool(self._layout.names[number]) and self._is_never_theirs(self._layout.address(number).step)

    def _is_known(self, step: str) -> bool:
        return fingerprint(step) in self._old

    def _is_never_theirs(self, part: int) -> bool:
        return self._is_others(part) and part not in self._likeness.addresses

    def _is_others(self, part: int) -> bool:
        return part in self._old and part not in self._likeness.own_addresses


def is_restyled(layout: Layout, old: frozenset[int]) -> bool:
    """The old markup under new names, as when a build hashes its classes afresh."""
    return layout.page.remember((is_restyled, old), lambda: _is_restyled(layout, old))


def _is_restyled(layout: Layout, old: frozenset[int]) -> bool:
    classes = {name for names in layout.names.values() for name in names if name[0] == "."}
    if len(classes) < 3 or 2 * sum(fingerprint(name) in old for name in classes) >= len(classes):
        return False
    outlines = set(map(layout.outline, layout.numbers))
    return len(outlines & old) >= _MOSTLY * len(outlines)


def _form(value: str) -> str:
    return re.sub(r"\d[\d.,]*", "9", value)
