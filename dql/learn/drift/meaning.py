"""Whether a selector's values are still those of the same field."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from dql.checks.engines.probes import Probe
from dql.dom.describe import label
from dql.dom.page import Page
from dql.dom.text import UNREAD, collapse, own_text
from dql.dom.tree import TEXT, RawNode
from dql.learn.drift.layout import dice
from dql.learn.drift.slots import FILLED, Slot, in_state, is_element, niche, sort_of
from dql.learn.drift.watch import attribute_read
from dql.learn.features.labels import is_label
from dql.learn.features.places import beside
from dql.learn.matching import matches
from dql.util.text import clipped

_MOST_SLOTS = 6  # Of one page.
_MOST_NEIGHBOURS = 8  # In the parent, and as many again in the grandparent.
_MOST_EXAMPLES = 24
_LONGEST = 120
_SWAP = 0.3  # How much better two values must fit each other's places than their own.
_FOREIGN = 0.35  # How much better one value must fit another place.
_ENOUGH_VALUES = 3  # To speak of what they always were.
_TITLE = "title"
_REPEATED = 0.75  # The share of a value's words that a summary of the page must have.
_LABEL_TAGS = ("th", "dt", "label")
_COLONS = (":", "：")


class Sample(NamedTuple):
    text: str  # Its start only.
    echo: str  # What repeats it: the page's title, its description, or nothing.


class Setting(NamedTuple):
    """A value, and what stands round it."""

    value: Sample
    label: str
    neighbours: dict[str, Sample]
    attributes: frozenset[str] = frozenset()  # Those of its element that hold something else.


class Meaning(NamedTuple):
    """What the old values and their settings were."""

    examples: list[Sample]
    kinds: frozenset[str]
    label: str  # The one that all had, if any.
    neighbours: dict[str, list[Sample]]
    attributes: frozenset[str]  # Those that mostly held something else.


class Change(NamedTuple):
    reason: str
    slots: list[Slot]
    heirs: list[RawNode]  # Where each slot's value now is, if that is known.
    is_certain: bool = True  # Otherwise one odd page may show it, as with a price that reads "Sold out".


def settings(probe: Probe, page: Page) -> list[Setting]:
    return [_setting(probe, page, slot) for slot in _spread(in_state(probe, page, FILLED))]


def kinds_on(probe: Probe, page: Page) -> frozenset[str]:
    return frozenset(_kind(slot.value) for slot in in_state(probe, page, FILLED))


def meaning_of(seen: list[Setting], kinds: frozenset[str]) -> Meaning:
    neighbours: defaultdict[str, list[Sample]] = defaultdict(list)
    for setting in seen:
        for place, sample in setting.neighbours.items():
            neighbours[place].append(sample)
    labels = {setting.label for setting in seen}
    attributes = Counter(name for setting in seen for name in setting.attributes)
    return Meaning(
        _examples(setting.value for setting in seen),
        kinds,
        labels.pop() if len(labels) == 1 else "",
        {place: _examples(samples) for place, samples in neighbours.items() if 3 * len(samples) >= len(seen)},
        frozenset(name for name, count in attributes.items() if 2 * count > len(seen)),
    )


def is_of_kind(meaning: Meaning, value: str) -> bool:
    kind = _kind(value)
    return kind in meaning.kinds or _BETWEEN in meaning.kinds or (kind == _BETWEEN and _ADDRESS not in meaning.kinds)


def resemblance(meaning: Meaning, page: Page, value: str) -> float:
    """From 0 to 1: how like the old values it is."""
    return _fit(_sample(page, value), meaning.examples) if value and is_of_kind(meaning, value) else 0


def change(meaning: Meaning, probe: Probe, page: Page) -> Change | None:
    if not meaning.examples or not (filled := in_state(probe, page, FILLED)):
        return None
    was = f"'{clipped(meaning.examples[0].text, 40)}'"
    odd = [slot for slot in filled if not is_of_kind(meaning, slot.value)]
    # Those of another kind are the likeliest to hold another field's value.
    for group in filter(None, (filled, odd if len(odd) < len(filled) else [])):
        now = [_setting(probe, page, slot) for slot in _spread(group)]
        value = f"'{clipped(now[0].value.text, 40)}'"
        if place := _swapped_with(meaning, now) or _echoed_by(meaning, now):
            heirs = [_neighbours(page, slot.node).get(place) for slot in group]
            heir = next(each for each in heirs if each is not None)
            if _label(page, heir) and (relabelled := _relabelled(meaning, page, group, now)):
                return relabelled  # Labels say more than looks.
            # One item of a list may happen to be like the next one's old value.
            is_next_item = probe.pick is not None and niche(page, heir) == niche(page, group[0].node)
            if len(meaning.examples) >= _ENOUGH_VALUES or not is_next_item:
                near = label(page.tree, heir)
                reason = f"it now gives {value}, and values like its old {was} are in the {near} near it"
                return Change(reason, group, heirs if None not in heirs else [])
        if _is_taken_over(meaning, now):
            return Change(f"it now gives {value}, which used to stand beside values like {was}", group, [])
        if relabelled := _relabelled(meaning, page, group, now):
            return relabelled
    if 2 * len(odd) > len(filled):
        reason = f"it now gives {_kind(odd[0].value)} such as '{clipped(odd[0].value, 40)}', not values like {was}"
        is_title = _sample(page, odd[0].value).echo == _TITLE and all(each.echo != _TITLE for each in meaning.examples)
        return Change(
            reason, odd, [], len(meaning.examples) >= _ENOUGH_VALUES and (is_title or len(odd) >= _MOST_SLOTS)
        )
    return None


def _swapped_with(meaning: Meaning, now: list[Setting]) -> str:
    best = (_SWAP, "")
    for place, theirs in meaning.neighbours.items():
        pairs = [(each.value, each.neighbours[place]) for each in now if place in each.neighbours]
        if 2 * len(pairs) <= len(now):
            continue
        if (gain := fmean(_fit(ours, theirs) - _fit(ours, meaning.examples) for ours, _ in pairs)) > 0:
            other = fmean(_fit(value, meaning.examples) - _fit(value, theirs) for _, value in pairs)
            if other > 0:
                best = max(best, (gain + other, place))
    return best[1]


def _echoed_by(meaning: Meaning, now: list[Setting]) -> str:
    """The page's title or description always repeated the value, and now repeats another near it instead."""
    echoes = {each.echo for each in meaning.examples}
    if len(echoes) > 1 or not (echo := echoes.pop()) or any(each.value.echo == echo for each in now):
        return ""
    for place, sample in now[0].neighbours.items():
        is_news = all(each.echo != echo for each in meaning.neighbours.get(place, ()))
        if sample.echo == echo and is_news and _fit(sample, meaning.examples) > _fit(now[0].value, meaning.examples):
            return place
    return ""


def _is_taken_over(meaning: Meaning, now: list[Setting]) -> bool:
    """The very words that always stood somewhere else, such as a label, and no longer do."""
    for place, theirs in meaning.neighbours.items():
        if len(theirs) == 1 and all(
            each.value.text == theirs[0].text
            and each.neighbours.get(place) != theirs[0]
            and _fit(each.value, meaning.examples) < 1 - _FOREIGN
            for each in now
        ):
            return True
    return False


def _relabelled(meaning: Meaning, page: Page, group: list[Slot], now: list[Setting]) -> Change | None:
    words = set(meaning.label.casefold().split())
    if not words or not all(each.label and words.isdisjoint(each.label.casefold().split()) for each in now):
        return None
    reason = f"it now gives '{clipped(now[0].value.text, 40)}', labelled '{now[0].label}' and not '{meaning.label}'"
    node = group[0].node
    alike = (each for each in page.tree.elements() if page.tree.tag(each) == page.tree.tag(node))
    heirs = [each for each in alike if _label(page, each) == meaning.label and page.text(each)]
    known = {sample.text.rstrip(":： ") for samples in meaning.neighbours.values() for sample in samples}
    is_certain = bool(heirs) or now[0].label in known
    return Change(reason, group, heirs if len(heirs) == len(group) == 1 else [], is_certain)


def _spread(found: list[Slot]) -> list[Slot]:
    return found[:: -(-len(found) // _MOST_SLOTS) or 1]


def _examples(samples: Iterable[Sample]) -> list[Sample]:
    distinct = list(dict.fromkeys(samples))
    return distinct[:: -(-len(distinct) // _MOST_EXAMPLES) or 1]


def _setting(probe: Probe, page: Page, slot: Slot) -> Setting:
    value = _sample(page, slot.value)
    if not is_element(page, slot.node):
        return Setting(value, "", {})
    around = {} if attribute_read(probe) else _neighbours(page, slot.node)
    samples = {place: _sample(page, own_text(page.tree, node)) for place, node in around.items()}
    others = frozenset(name for name, text in page.tree.attributes(slot.node).items() if collapse(text) != slot.value)
    return Setting(value, _label(page, slot.node), samples, others)


def _sample(page: Page, text: str) -> Sample:
    words = _words(text[:_LONGEST])
    for name, said in page.remember("summaries", lambda: _summaries(page)):
        if (repeated := len(words & said)) >= _REPEATED * len(words) and 4 * repeated >= len(said):
            return Sample(text[:_LONGEST], name)
    return Sample(text[:_LONGEST], "")


def _summaries(page: Page) -> list[tuple[str, set[str]]]:
    found = [(_TITLE, page.text(node)) for node in matches(page, "title")[:1]]
    for name in (_TITLE, "description"):
        nodes = matches(page, f'meta[name="{name}"], meta[property="og:{name}"]')
        found += [(name, page.tree.attribute(node, "content") or "") for node in nodes]
    return [(name, words) for name, text in found if (words := _words(text[: 2 * _LONGEST]))]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _neighbours(page: Page, node: RawNode) -> dict[str, RawNode]:
    """The elements with text near a node, by a name for their place that holds from record to record."""
    found: dict[str, RawNode] = {}
    inner = node
    for height, outer in enumerate(islice(page.tree.ancestors(node), 2)):
        ranks: Counter[str] = Counter()
        for each in islice(_worded(page, outer, inner), _MOST_NEIGHBOURS):
            ranks[sort := sort_of(page, each)] += 1
            found[f"{height} {sort} {ranks[sort]}"] = each
        inner = outer
    return found


def _worded(page: Page, top: RawNode, besides: RawNode) -> Iterator[RawNode]:
    tree = page.tree
    waiting = list(reversed(tree.children(top)))
    while waiting:
        if (node := waiting.pop()) != besides and tree.is_element(node) and tree.tag(node) not in UNREAD:
            if own_text(tree, node):
                yield node
            waiting += reversed(tree.children(node))


def _label(page: Page, node: RawNode) -> str:
    """The words just before it, if their tag or a colon shows them to be a label, or they fill the cell before."""
    tree = page.tree
    for each in (node, *islice(tree.ancestors(node), 2)):
        if not is_element(page, each):
            break
        if (before := beside(page, each)[0]) is not None:
            text, tag = page.text(before), tree.tag(before)
            is_cell = tag == "td" and beside(page, before)[0] is None and beside(page, each)[1] is None
            is_marked = text.endswith(_COLONS) or (tag != TEXT and (tag in _LABEL_TAGS or is_cell))
            return text.rstrip(":： ") if is_marked and is_label(text) else ""
    return ""


_ADDRESS, _BETWEEN = "addresses", "words and numbers"


def _kind(value: str) -> str:
    if re.fullmatch(r"(?:https?:|\.{0,2})/\S+", value):
        return _ADDRESS
    digits, letters = sum(map(str.isdigit, value)), sum(map(str.isalpha, value))
    return "words" if 8 * digits < letters or not digits else "numbers" if letters <= max(4, digits / 2) else _BETWEEN


def _fit(sample: Sample, examples: list[Sample]) -> float:
    """From 0 to 1: how like the nearest example it is, in letters, form and length."""
    letters, form = _features(sample.text)
    best = 0.0
    for text, echo in examples:
        their_letters, their_form = _features(text)
        length = min(len(text), len(sample.text)) / max(len(text), len(sample.text))
        alike = 0.4 * dice(letters, their_letters) + 0.25 * dice(form, their_form) + 0.15 * length
        best = max(best, alike + 0.2 * (echo == sample.echo))
    return best


@lru_cache(maxsize=8192)
def _features(text: str) -> tuple[frozenset[str], frozenset[str]]:
    plain = re.sub(r"\d", "9", text)
    form = re.sub(r"a+", "a", "".join("A" if each.isupper() else "a" if each.isalpha() else each for each in plain))
    letters, shape = (frozenset(map(str.__add__, "^" + each, each + "$")) for each in (plain.casefold(), form))
    return letters, shape
