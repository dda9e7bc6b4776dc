"""Finds the fields that are worth asserting about in some pages of one type."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import mean
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.text import UNREAD, own_text
from dql.dom.tree import RawNode
from dql.learn.candidates import compounds
from dql.learn.features.labels import label_of
from dql.learn.features.naming import node_name
from dql.learn.features.prominence import is_headline, prominence
from dql.learn.features.wording import DATA, ESSENTIAL, OPTIONAL, best_mark, found, words_in
from dql.learn.templates.holes import Hole
from dql.learn.templates.locating import by_name, by_place, is_doubtful
from dql.learn.templates.template import Part

_DEAREST = 6.0  # A dearer selector leans on positions, and fails for no good reason.
_WORTHWHILE, _PROMINENT = 2.0, 3.0
_MAIN_SHARE = 0.2  # Of a page's text, in its main list.
_MOST_WEIGHED = 12  # Of a field's matches on a page.
_HIGHEST = 6  # Levels from a field up to its record.
_LONGEST_CAPTION = 40  # What a box may say besides its field's value.
SOME_PAGES = 4  # Enough to show what varies, and what is always there.
_TAG_NAMES = {"h1": "heading", "time": "time"}
_PART_NAMES = {"p": "paragraph", "li": "item", "a": "link", "td": "cell", "dd": "value"}
_EMPHASIS = ("b", "strong", "i", "em", "u", "sup", "sub")
_FILLERS = frozenset("text value color content container wrapper inner block item".split())


class Subject(NamedTuple):
    selector: str  # From the record, if it has one.
    name: str
    record: str = ""
    companion: str = ""  # What is there just when the field is, such as its label or the box round it.
    label: str = ""
    is_essential: bool = False  # It goes without saying that every page, or record, has it.
    is_headline: bool = False
    is_prominent: bool = False  # So much so that even one page shows that the others will have it.
    is_steady: bool = True  # Little round it comes and goes.
    worth: float = 0

    @property
    def path(self) -> str:
        return f"{self.record} {self.selector}".strip()


def subjects(sample: Sequence[Page], holes: Sequence[Hole]) -> list[Subject]:
    """Best first. Names find fields on even one page. A template's holes add those that only a label marks."""
    labelled = list(_labelled(holes))
    rated = list(filter(None, (_rated(each, sample, _WORTHWHILE) for each in (*_named(sample), *labelled))))
    # Where nothing stands out, what the template leaves open is still the data.
    rated = rated or list(filter(None, (_rated(each, sample, 0) for each in labelled)))
    kept: list[Subject] = []
    covered: set[tuple[int, RawNode]] = set()
    for subject in sorted(rated, key=lambda each: (":" in each.selector, -each.worth)):
        nodes = {
            (number, _holder(page, node)) for number, page in enumerate(sample) for node in found(page, subject.path)
        }
        if 2 * len(nodes & covered) < len(nodes):
            kept.append(subject)
            covered |= nodes
    kept.sort(key=lambda each: -each.worth)
    if kept and not any(each.is_essential and not each.record for each in kept):  # Or an empty page might pass.
        kept[0] = kept[0]._replace(is_essential=True, is_prominent=True)
    return kept


def _holder(page: Page, node: RawNode) -> RawNode:
    parent = page.tree.parent(node)
    return node if page.tree.is_element(node) or own_text(page.tree, parent) != page.text(node) else parent


def name_of(selector: str) -> str:
    """The last words of its first step, which are the most particular."""
    step = selector.partition(" ")[0] if selector[0] != "[" else selector
    tag, dot, mark = step.partition(".")
    words = list(words_in(mark if dot else tag))
    telling = [word for word in words if word not in _FILLERS] or words
    part = _PART_NAMES.get(selector.rpartition(" ")[2], "")
    return _TAG_NAMES.get(step) or " ".join([*telling[-2:], part]).strip()


def _labelled(holes: Sequence[Hole]) -> Iterator[Subject]:
    for hole in holes:
        part = hole.part
        if not part or part.name or hole.attribute or hole.is_flag or hole.fields or part.tag == "title":
            continue
        root = part
        while root.parent:
            root = root.parent
        place = by_name(part, root.examples) or by_place(part, root.examples, set())
        if place and place.cost <= _DEAREST and not is_doubtful(place, part) and ":nth" not in place.selector:
            name = " ".join(words_in(place.label or node_name(part.described, part.marks, part.label))) or "value"
            yield Subject(place.selector, name, is_steady=_is_steady(part), worth=bool(part.label) - place.cost / 3)


def _is_steady(part: Part) -> bool:
    """Where most rows of a table come and go, the others may too, on a page that the sample lacks."""
    while part.parent:
        alike = [other.optional for other in part.parent.children if (other.tag, other.marks) == (part.tag, part.marks)]
        if 2 * sum(alike) > len(alike):
            return False
        if part.marks:
            break
        part = part.parent
    return True


def _named(sample: Sequence[Page]) -> Iterator[Subject]:
    sightings: dict[str, list[tuple[Page, RawNode]]] = defaultdict(list)
    for page in sample:
        for node in found(page, "body *"):
            has_text = page.tree.tag(node) not in UNREAD and any(map(str.isalnum, own_text(page.tree, node)))
            if has_text and (selector := _selector(page, node)):
                sightings[selector].append((page, node))
    for selector, seen in sightings.items():
        seen = seen[:: 1 + len(seen) // 100]
        records = Counter(_record(page, node, selector) for page, node in seen if len(found(page, selector)) > 1)
        record = next((each for each, count in records.most_common(1) if count > 2), "")
        name = name_of(selector)
        if record and selector.startswith(record + " "):
            selector = selector.removeprefix(record + " ").removeprefix("> ")
            name = "title" if selector[0] == "h" else "link" if selector.split()[-1] == "a" else "text"
        yield Subject(selector, name, record, is_essential=name.rpartition(" ")[2] in ESSENTIAL)


def _selector(page: Page, node: RawNode) -> str:
    """By its own name, or by that of an element close round it."""
    steps: list[str] = []
    for each in islice(filter(page.tree.is_element, [node, *page.tree.ancestors(node)]), 3):
        tag = next(step.selector for step in compounds(page, each) if step.selector.isalnum() or step.cost == 2)
        if tag in ("body", "html"):
            break
        if mark := best_mark(page, each):
            is_shared = not steps and mark[0] == "." and len(set(map(page.tree.tag, found(page, mark)))) > 1
            return " > ".join([tag.strip("*") * is_shared + mark, *steps])
        parent = page.tree.parent(each)
        if tag in _EMPHASIS and any(map(str.isalpha, own_text(page.tree, parent))):
            break
        if steps or tag != "span" or page.text(parent) != page.text(each):  # Editors add and drop such spans.
            steps.insert(0, tag)
        if tag in _TAG_NAMES:
            return " > ".join(steps)
    return ""


def _record(page: Page, node: RawNode, selector: str) -> str:
    """The outermost repeated element that holds no other match."""
    held = page.remember(
        ("held", selector),
        lambda: Counter(above for each in found(page, selector) for above in page.tree.ancestors(each)),
    )
    around = [each for each in islice(page.tree.ancestors(node), _HIGHEST) if held[each] == 1]
    names = [best_mark(page, each, repeated=True) for each in around]
    return next(filter(None, reversed(names)), "")


def _rated(subject: Subject, sample: Sequence[Page], least: float) -> Subject | None:
    seen = [(page, nodes[:_MOST_WEIGHED]) for page in sample if (nodes := found(page, subject.path))]
    if not seen or 2 * len(seen) < len(sample):
        return None
    worth = subject.worth + mean(prominence(page, node) for page, nodes in seen[:3] for node in nodes)
    contents = {tuple(map(page.text, nodes)) for page, nodes in seen}
    if len(contents) > 1:
        worth += 1 + len(contents) / len(seen)
    elif len(seen) > 1:
        worth -= 1 if len(seen) < SOME_PAGES else 10
    values = {text for texts in contents for text in texts}
    page, (node, *others) = seen[0]
    bulk = sum(len(page.text(each)) for each in found(page, subject.record or subject.selector))
    is_main = bulk > _MAIN_SHARE * len(page.text(page.tree.root))
    if subject.record or len(others) > 1:
        worth += 1 + is_main if len(values) > 1 else -1
        if max(map(len, values)) < 3 and DATA.isdisjoint(words_in(subject.selector)):
            worth -= 2  # Small numbers are in the metadata by chance.
    if worth < least:
        return None
    is_one = all(page.text(each) == page.text(node) for each in others)
    heads = is_one and is_headline(page, node) and (">" not in subject.selector or "h1" in subject.selector)
    # A link or a span inside a named element may be there on one page and not on the next.
    is_loose = ">" in subject.selector and not (subject.record or heads)
    is_doubted = not heads and ((is_loose and not is_main) or not OPTIONAL.isdisjoint(words_in(subject.path)))
    companion = _companion(page, node, 1 + len(others)) if is_one and not is_loose else ""
    return subject._replace(
        worth=worth,
        companion=companion,
        is_prominent=not is_doubted and (is_main or (worth >= _PROMINENT + (not is_one) and not companion)),
        label=label_of(page, node) if is_one and ":" not in subject.selector else "",
        is_essential=(subject.is_essential and not is_doubted) or heads,
        is_headline=heads,
    )


def _companion(page: Page, node: RawNode, copies: int) -> str:
    """In a small box, its label or a sibling says more than the box, which may stay to say that there is no value."""
    longest = len(page.text(node)) + _LONGEST_CAPTION
    small = [each for each in islice(page.tree.ancestors(node), 3) if len(page.text(each)) <= longest]
    siblings = [each for box in small[:1] for each in page.tree.children(box) if each != node and page.text(each)]
    label = label_of(page, node)
    labels = [each for box in small for each in page.tree.children(box) if label and page.text(each) == label]
    names = (best_mark(page, each) for each in (*labels, *siblings, *small) if page.tree.is_element(each))
    return next((name for name in names if name and len(found(page, name)) <= copies), "")
