"""What speaks for or against a reading: its own form, and what it gives on a row that nobody labelled."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from statistics import fmean

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.learn.candidates import compounds
from dql.learn.examples.fit import fit_of
from dql.learn.examples.lists import is_heading
from dql.learn.examples.proposals import Proposal
from dql.learn.examples.roles import Roles, is_nearer, is_struck, owner
from dql.learn.examples.sample import Sample
from dql.learn.examples.sightings import is_in_prose
from dql.learn.features.description import describe
from dql.learn.features.places import beside, place_likeness, text_before
from dql.learn.features.statements import Key, keys_stating
from dql.learn.features.texts import canonical, kind_likeness, shape
from dql.learn.features.topics import share_named
from dql.learn.features.wording import words_in
from dql.learn.reading import Reading, Unit, Value, strings_of

Signs = dict[str, float]


class Evidence:
    """For one field. `others` has the name and the first example of each other field."""

    def __init__(
        self,
        sample: Sample,
        units: Sequence[Unit],
        examples: Sequence[str],
        name: str,
        others: Mapping[str, str],
    ) -> None:
        self._sample, self._name, self._others = sample, name, others
        self._examples = examples[:10]
        self._said = set(map(canonical, examples))
        self._roles = Roles(sample, units)
        self._known: dict[object, Signs] = {}

    def of_form(self, proposal: Proposal, example: Sequence[str]) -> Signs:
        """`example` is what the user gave where the proposal was made."""
        reading, unit, words = proposal.reading, proposal.unit, proposal.words()
        via, named = reading.via, share_named(self._name, words)
        signs: Signs = {
            "cost": min(proposal.cost, 12) / 4,
            "position": reading.is_by_position,
            "by words": bool(proposal.label),
            "by the page's own words": bool(proposal.label) and 1 - self._steadiness(proposal.label),
            "first of several": reading.rival(unit) is not None,
            "pattern": bool(reading.pattern),
            "attribute": bool(reading.attribute),
            "joined" if reading.many else "split": bool(reading.separators),
            "named": named**2,
            "named as another": any(self._is_better_named(other, words) for other in self._others),
            "named length of time": reading.convert == "duration" and named > 0,  # Or 1 hr 10 min would be 1.
            f"as {reading.convert}": bool(reading.convert),
            f"via {'script' if via.name in ('js', 'json') else via.name}": bool(via.name),
        }
        if (sighting := proposal.sighting) is None:
            signs["with the others"] = self._share_stated_by(unit.page, via.argument)
            signs["aside"] = Key(*via).is_aside
            signs["index"] = any(isinstance(step, int) and step > 0 for step in via.path)
        else:
            node = describe(unit.page, sighting.node)
            signs["named nearby"] = share_named(self._name, {*node.nearby_words, *words_in(node.heading[:40])}) ** 2
            signs["hidden"] = not node.is_shown and not reading.attribute
            signs["in frame"] = node.is_in_frame
            signs["in prose"] = is_in_prose(unit.page, sighting.node)
            signs["heading"] = node.tag in ("h1", "h2")
            signs["text nodes" if reading.many else "text node"] = node.element != node.node
        if reading.pattern:
            whole = reading._replace(pattern="").text(unit.page, reading.nodes(unit)[0]) or ""
            signs["cut from much"] = math.log1p(max(len(whole) - len(example[0]), 0)) / 4
        if isinstance(value := reading.value(unit), list):
            fit = fit_of(reading, unit, example)
            signs["list"] = 1
            signs["exact list"] = fit.is_exact * math.log(min(len(example), 12) + 1)
            signs["goes on"] = max(math.log(len(value) / len(example)), 0) / 2
            signs["partial list"] = 0 if fit.holds else 1 - fit.overlap
            signs["a section"] = is_section = ":not(:after(" in reading.selector
            signs["excludes"] = ":not(" in reading.selector and not is_section
            signs["excludes an end"] = "st-of-type" in reading.selector
            signs["several kinds"] = ", " in reading.selector.partition(":not(")[0]
            signs["listed as data"] = sighting is None
        return {name: float(amount) for name, amount in signs.items() if amount}

    def _share_stated_by(self, page: Page, name: str) -> float:
        """Of the other fields. An object that holds many of them is the page's subject."""
        stating = [any(key.name == name for key in keys_stating(page, text)) for text in self._others.values()]
        return sum(stating) / (len(stating) + 1)

    def _is_better_named(self, other: str, words: set[str]) -> bool:
        theirs, ours = share_named(other, words), share_named(self._name, words)
        return theirs == 1 and (ours < 1 or len(words_in(other)) > len(words_in(self._name)))

    def _steadiness(self, label: str) -> float:
        return 1 if label.endswith((":", "：")) else self._sample.commonness(label)

    def on_row(self, proposal: Proposal, unit: Unit, value: Value) -> Signs:
        reading = proposal.reading
        nodes = reading.nodes(unit)
        if not value and (any(self._examples) or not nodes):  # A node with no text, such as an image, is itself.
            return {}
        texts = strings_of(value) or [""]
        signs = dict(self._of_texts(unit, tuple(texts)))
        if reading.convert:  # A number is not written as its example was.
            signs["unlike"] = 1 - max(kind_likeness(canonical(texts[0]), each) for each in self._said)
            del signs["other shape"]
        if proposal.sighting and reading.has_place:
            # A position, or the first of several matches, slips to a neighbour when something is missing.
            may_slip = len(nodes) > 1 or reading.is_by_position
            key = (proposal.sighting.node, reading.rival(proposal.unit), unit, nodes[0], may_slip)
            if key not in self._known:
                self._known[key] = self._of_place(proposal, proposal.sighting.node, unit, nodes[0], may_slip)
            if "slipped" in self._known[key] and not reading.many:
                return {"slipped": 1.0}
            signs |= self._known[key]
            signs["rivalled"] = reading.rival(unit) is not None
            if reading.many:
                signs["fragments"] = fmean(
                    owner(unit.page, each) != describe(unit.page, each).element for each in islice(nodes, 30)
                )
                signs["ends elsewhere"] = 1 - place_likeness(
                    unit.page, nodes[-1], proposal.page, proposal.sighting.node
                )
        elif reading.via.is_json and not reading.many:
            signs["first of a list"] = _is_listed(reading, unit) and not _is_listed(reading, proposal.unit)
        if reading.pattern:
            signs["leaves words"] = _leaves_words(reading, unit) and not _leaves_words(reading, proposal.unit)
        if isinstance(value, list):
            stretch = math.log(len(value) / len(reading.value(proposal.unit) or [""]))
            signs["headings among the items"] = _has_headings(reading, unit) and not _has_headings(
                reading, proposal.unit
            )
            signs["shorter" if stretch < 0 else "longer"] = min(abs(stretch), 3) / 2
        return signs

    def _of_texts(self, unit: Unit, texts: tuple[str, ...]) -> Signs:
        if (key := (unit.page, texts)) not in self._known:
            commonness, some = self._sample.commonness, [*texts[:8], *texts[8:][-4:]]
            is_constant = all(canonical(text) in self._said for text in some)
            self._known[key] = {
                "filled": 1.0,
                "unlike": 1 - fmean(max(kind_likeness(text, each) for each in self._examples) for text in some),
                "other shape": len(texts) == 1 and shape(texts[0]) not in map(shape, self._examples),
                "constant": is_constant,
                "template text": not is_constant and fmean(commonness(text) > 0.7 for text in some),
                "stated": not is_constant and fmean(bool(keys_stating(unit.page, text)) for text in some),
                "repeats items": 1 - len(set(texts)) / len(texts),
            }
        return self._known[key]

    def _of_place(self, proposal: Proposal, example: RawNode, unit: Unit, node: RawNode, may_slip: bool) -> Signs:
        if self._has_slipped(proposal, owner(proposal.page, example), unit, owner(unit.page, node)):
            return {"slipped": 1.0} if not proposal.reading.many else {"starts elsewhere": 1.0}
        signs = {"elsewhere": 1 - place_likeness(unit.page, node, proposal.page, example)}
        commonness = self._sample.commonness
        label, found = text_before(proposal.page, example), text_before(unit.page, node)
        if label != found and not proposal.reading.attribute:
            if label.endswith((":", "：")):
                signs["label lost"] = 1.0 if commonness(label) else 0.3
            elif may_slip and commonness(label) > 0.3:
                signs["label lost"] = 0.2 + 0.8 * min(commonness(label), commonness(found))
            elif may_slip and compounds(proposal.page, example)[0].cost >= 2:
                signs["label lost"] = 0.1  # Neither a name nor the text before it says that this is the same thing.
        return signs

    def _has_slipped(self, proposal: Proposal, model: RawNode, unit: Unit, node: RawNode) -> bool:
        rivals = (proposal.reading.rival(proposal.unit), *beside(proposal.page, model))
        return (
            self._roles.differ(proposal.unit, model, unit, node)
            or is_struck(unit.page, node) != is_struck(proposal.page, model)
            or any(is_nearer(unit.page, node, proposal.page, model, each) for each in rivals if each is not None)
        )


def _has_headings(reading: Reading, unit: Unit) -> bool:
    if reading.has_place and reading.many:
        return any(is_heading(unit.page, node) for node in islice(reading.nodes(unit), 200))
    return any(text.endswith(":") for text in strings_of(reading.value(unit)))


def _is_listed(reading: Reading, unit: Unit) -> bool:
    return len(reading.texts(unit.page, reading.nodes(unit)[0])) > 1


def _leaves_words(reading: Reading, unit: Unit) -> bool:
    """Whether its pattern cuts words off, as one for a last word does with "Frankfurt am Main"."""
    whole = reading._replace(pattern="").text(unit.page, node := reading.nodes(unit)[0]) or ""
    return any(map(str.isalpha, whole.replace(reading.text(unit.page, node) or "", "", 1)))
