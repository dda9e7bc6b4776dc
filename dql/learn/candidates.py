"""Selectors that pick a node, each with a cost: meaningful names and labels are cheap, positions dear."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from dql.dom.page import Page
from dql.dom.text import UNREAD
from dql.dom.tree import TEXT, RawNode
from dql.language.css import identifier, string
from dql.language.elements import is_known
from dql.language.keywords import is_reserved_tag
from dql.learn.features.labels import OPENING_LABEL, is_label
from dql.learn.features.names import NAMING_ATTRIBUTES, is_generated
from dql.learn.features.places import beside
from dql.learn.matching import matches
from dql.learn.reading import Unit, reach
from dql.util.text import sql_string

_NAMING_ATTRIBUTES = (*NAMING_ATTRIBUTES, "rel", "role", "for")
_LOOSE_ATTRIBUTES = frozenset(["id", "class", "style", "href", "src", "content", "value", "alt", "srcset"])
_TELLING_TAGS = frozenset("h1 title main article time address caption".split())
_POSITION = 2.0


class Candidate(NamedTuple):
    """Costs run from about 1 for a good name to 10 and more for a path of positions."""

    selector: str
    cost: float
    label: str = ""  # The text on the page that it relies on, if any.


def candidates(page: Page, node: RawNode, scope: RawNode | None = None, *, first: bool = True) -> Iterator[Candidate]:
    """Selectors for an element or text node, cheapest first, to be written in braces from `scope` or the document.

    The node is each one's first match. Without `first` it is just among the matches, as suits a list.
    """
    scope = page.tree.document if scope is None else scope
    lineage = _lineage(page, node, scope)
    if not lineage:
        return
    proposed = [*_by_names(page, lineage, scope), *_by_labels(page, lineage, scope)]
    if first:
        proposed += [*_by_rank(page, lineage, scope), *_as_last(page, lineage, scope)]
    seen = set()
    for candidate in sorted(proposed, key=lambda each: (each.cost, len(each.selector))):
        if candidate.selector not in seen:
            seen.add(candidate.selector)
            if node in islice(matches(page, candidate.selector, scope), 1 if first else None):
                yield candidate


def selectors_in(unit: Unit, node: RawNode, first: bool) -> Iterator[Candidate]:
    """From a row to a node in it, or in the siblings that continue it. The row itself has an empty selector."""
    page, across = unit.page, ""
    for top in reach(unit):
        if top != unit.scope:
            across += f"+ {compounds(page, top)[0].selector if compounds(page, top)[0].cost > 1 else '*'} "
        if top == node:
            yield Candidate(across.strip(), 0.5)
        for each in candidates(page, node, top, first=first):
            yield each._replace(selector=across + each.selector, cost=each.cost + 0.2 * bool(each.label))


def compounds(page: Page, node: RawNode) -> list[Candidate]:
    """Ways to describe the node by itself, cheapest first. The bare tag is always one."""
    return page.remember(("compounds", node), lambda: sorted(_compounds(page, node), key=lambda each: each.cost))


def labels(page: Page, node: RawNode, scope: RawNode | None = None, most: int = 3) -> list[RawNode]:
    """The short text nodes just before a node, nearest first, which may say what it is."""
    order, tree = page.order, page.tree
    earlier = (order.nodes[n] for n in range(order.number[node] - 1, 0 if scope is None else order.number[scope], -1))
    texts = (each for each in earlier if tree.tag(each) == TEXT and tree.tag(tree.parent(each)) not in UNREAD)
    worded = (each for each in texts if re.search(r"[^\W\d_]", page.text(each)))
    return list(islice((each for each in islice(worded, 2 * most) if is_label(page.text(each))), most))


def regions(page: Page, node: RawNode, scope: RawNode | None) -> Iterator[Candidate]:
    """Selectors for the elements round a node, nearest first: by name, or as what follows the page's heading."""
    headings = matches(page, "h1")[:1]
    for ancestor in _lineage(page, node, page.tree.document if scope is None else scope)[1:12]:
        yield from [each for each in compounds(page, ancestor) if each.cost != 2][:2]
        if any(page.tree.parent(each) == page.tree.parent(ancestor) for each in headings):
            yield Candidate(f"h1 ~ {_tag(page, ancestor)}", 2.0)


def literal_pattern(text: str) -> str:
    """A regular expression for just this text. What cannot be seen, such as a no-break space, is spelt out."""
    escaped = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)
    return "".join(each if each.isprintable() else f"\\x{{{ord(each):x}}}" for each in escaped)


def _lineage(page: Page, node: RawNode, scope: RawNode) -> list[RawNode]:
    """The node, then its ancestors below the scope. Empty if it lies outside."""
    lineage = []
    while node is not None and node != scope:
        lineage.append(node)
        node = page.tree.parent(node)
    return [] if node is None else lineage


def _tag(page: Page, node: RawNode) -> str:
    return _tag_selector(page.tree.tag(node))


@lru_cache(maxsize=1024)
def _tag_selector(tag: str) -> str:
    if tag[0] == "#":
        return f":{tag[1:]}-node"
    if not re.fullmatch(r"[A-Za-z][\w-]*", tag, re.ASCII) or is_reserved_tag(tag):
        return "*"
    return f":is({tag})" if tag.isupper() and not is_known(tag) else tag  # Bare, it could be read as an operator.


def _compounds(page: Page, node: RawNode) -> Iterator[Candidate]:
    tag, attributes = _tag(page, node), page.tree.attributes(node)
    yield Candidate(tag, 1.2 if tag in _TELLING_TAGS else 2.0)
    usable = {name: value for name, value in attributes.items() if value.strip() and value.isprintable()}
    if name := usable.get("id"):
        yield Candidate("#" + identifier(name), 5.0 if is_generated(name) else 0.8)
    for name in [each for each in attributes.get("class", "").split() if each.isprintable()][:4]:
        cost = 4.0 if is_generated(name) else 1.3 if re.search(r"[0-9]", name) else 1.0
        yield Candidate("." + identifier(name), cost + 0.05)
        yield Candidate(f"{tag.strip('*')}.{identifier(name)}", cost + 0.1)
    for name, value in usable.items():
        if name in _LOOSE_ATTRIBUTES or name.startswith("on") or len(value) > 40 or not re.fullmatch("[a-z-]+", name):
            continue
        cost = 4.0 if is_generated(value) or re.search("[&=?]", value) else 0.9 if name in _NAMING_ATTRIBUTES else 2.4
        yield Candidate(f"{tag.strip('*')}[{name}={string(value)}]", cost)
    if folder := re.match(r"(?:https?://[^/]+)?/?(?:[A-Za-z_.-]+[/?])+", usable.get("href", "")):
        yield Candidate(f"{tag.strip('*')}[href^={string(folder[0])}]", 2.2)


def _place(page: Page, node: RawNode) -> tuple[int, int]:
    """Its position among the siblings of its kind, and their number."""
    tree = page.tree

    def count() -> dict[RawNode, tuple[int, int]]:
        kinds: dict[str, list[RawNode]] = {}
        for child in tree.children(tree.parent(node)):
            if tree.tag(child) != TEXT or page.text(child):
                kinds.setdefault(tree.tag(child), []).append(child)
        return {each: (place, len(kind)) for kind in kinds.values() for place, each in enumerate(kind, 1)}

    return page.remember(("places", tree.parent(node)), count).get(node, (1, 1))


def _step(page: Page, node: RawNode, counted: bool) -> Candidate:
    """One step of a path. It adds to the cost only as far as it counts siblings."""
    tag = _tag(page, node)
    place, total = _place(page, node)
    if not counted:
        best = compounds(page, node)[0]
        return Candidate(best.selector if best.cost < 2 else tag, 0.3)
    if total == 1 or tag == "*":
        return Candidate(tag, 0.3)
    position = f":nth({place})" if tag[0] == ":" else f":nth-of-type({place})"
    return Candidate(tag + position, _POSITION / 2 if place == 1 else _POSITION)


def _descents(page: Page, below: list[RawNode]) -> list[Candidate]:
    """Endings that lead down to `below[0]` from the parent of `below[-1]`."""
    return page.remember((_descents, *below[:1], len(below)), lambda: list(_ways_down(page, below)))


def _ways_down(page: Page, below: list[RawNode]) -> Iterator[Candidate]:
    if not below:
        yield Candidate("", 0)
        return
    for own in compounds(page, below[0])[:3]:
        yield Candidate(" " + own.selector, own.cost / 3)
    named, placed = ([_step(page, each, is_counted) for each in below] for is_counted in (False, True))
    for counted in range(len(below) + 1) if len(below) <= 4 else (0, 1, len(below)):
        steps = placed[:counted] + named[counted:]
        yield Candidate("".join(f" > {step.selector}" for step in reversed(steps)), 0.4 + sum(s.cost for s in steps))


def _anchors(page: Page, lineage: list[RawNode]) -> Iterator[tuple[int, Candidate]]:
    """The parent, and the nearest ancestors that have a name, each with its height above the node."""
    named = 0
    for height, ancestor in enumerate(lineage[1:], 1):
        names = [each for each in compounds(page, ancestor) if each.cost < 2 or height == 1][:3]
        yield from ((height, Candidate(name.selector, name.cost + 0.1 * named)) for name in names)
        named += bool(names)
        if named == 5:
            return


def _by_names(page: Page, lineage: list[RawNode], scope: RawNode) -> Iterator[Candidate]:
    node = lineage[0]
    yield from compounds(page, node)
    for height, anchor in _anchors(page, lineage):
        for descent in _descents(page, lineage[:height]):
            yield Candidate(anchor.selector + descent.selector, anchor.cost + descent.cost)
    for descent in _descents(page, lineage):
        if descent.selector.startswith(" > "):
            start = 3 if scope is page.tree.document else 1
            yield Candidate(descent.selector[start:], descent.cost + 1.5)
    for height, each in enumerate(lineage[:3]):
        if (before := _previous(page, each)) is None:
            continue
        for name in compounds(page, before)[:1] if page.text(before) else _icon_names(page, before):
            for descent in _descents(page, lineage[:height]) if name.cost < 2 else ():
                step = _step(page, each, False).selector
                yield Candidate(f"{name.selector} + {step}{descent.selector}", name.cost + 1.2 + descent.cost)


def _icon_names(page: Page, node: RawNode) -> list[Candidate]:
    """An icon's last class mostly says which it is, and the others how it looks."""
    classes = [each for each in (page.tree.attribute(node, "class") or "").split() if each.isprintable()]
    return [Candidate("." + identifier(name), 0.5) for name in classes[-2:]] or compounds(page, node)[:1]


def _by_rank(page: Page, lineage: list[RawNode], scope: RawNode) -> Iterator[Candidate]:
    """The nth of its name. It always gives one selector that works."""
    for height, each in enumerate(lineage[:3]):
        for own in compounds(page, each)[:2]:
            found = list(matches(page, own.selector, scope))
            rank = found.index(each) + 1 if each in found else 1
            cost = own.cost + _POSITION + min(rank, 30) / 4
            for descent in _descents(page, lineage[:height]) if rank > 1 else ():
                yield Candidate(f"{own.selector}:nth({rank}){descent.selector}", cost + descent.cost)


def _as_last(page: Page, lineage: list[RawNode], scope: RawNode) -> Iterator[Candidate]:
    """What comes before it may come and go, as an old price or a breadcrumb does."""
    for _, anchor in islice(_anchors(page, lineage), 9):
        for own in compounds(page, lineage[0])[:1]:
            selector = f"{anchor.selector} {own.selector}"
            if len(found := matches(page, selector, scope)) > 1 and found[-1] == lineage[0]:
                yield Candidate(f"{selector}:last", anchor.cost + own.cost / 3 + _POSITION)


def _previous(page: Page, node: RawNode) -> RawNode | None:
    """The element before it among its siblings."""
    siblings = list(page.tree.children(page.tree.parent(node)))
    return next(filter(page.tree.is_element, reversed(siblings[: siblings.index(node)])), None)


def _tests(text: str, whole: str) -> Iterator[Candidate]:
    """Pseudo-classes for a node whose text is `whole` and holds the label `text`."""
    yield Candidate(f":contains({sql_string(text)})", 0)
    if whole.startswith(text):
        yield Candidate(f":matches({sql_string('^' + literal_pattern(text) + '$' * (whole == text))})", 0.15)


def _by_labels(page: Page, lineage: list[RawNode], scope: RawNode) -> Iterator[Candidate]:
    node = lineage[0]
    if (opening := OPENING_LABEL.match(page.text(node))) and is_label(opening[0]):
        for own in compounds(page, node)[:3]:
            for test in _tests(opening[0], page.text(node) + " "):
                yield Candidate(own.selector + test.selector, 1 + own.cost / 4 + test.cost, opening[0])
    before, after = beside(page, node)
    if before is None and after is not None and page.tree.is_element(after) and is_label(unit := page.text(after)):
        following = f"+ {_tag(page, after)}:contains({sql_string(unit)})"  # As in <b>4</b><i>beds</i>.
        yield Candidate(f"{_tag(page, node)}:has({following})", 3.0, unit)
    for distance, label in enumerate(labels(page, node, scope)):
        text = page.text(label)
        cost = (1.0 if text[-1] in ":：" else 1.6) + 1.2 * distance + bool(re.search(r"[0-9]{3}", text))
        for route in _routes(page, _lineage(page, label, scope), lineage):
            yield Candidate(route.selector, cost + route.cost, text)


def _routes(page: Page, from_label: list[RawNode], lineage: list[RawNode]) -> Iterator[Candidate]:
    """From a label to the node: across from the label's branch to the node's, then down."""
    shared = len(set(from_label) & set(lineage))
    side, below = from_label[len(from_label) - shared - 1], lineage[: len(lineage) - shared]
    if len(below) > 5:
        return
    text, branch = page.text(from_label[0]), below[-1]
    step = _step(page, branch, False).selector
    crossings = [Candidate(f" + {step}", 0), Candidate(f" ~ {step}", 0.7)]
    if step != (tag := _tag(page, branch)):
        crossings.append(Candidate(f" + {tag}", 0.05))
    if (between := _previous(page, branch)) is not None and page.order.position(side, between) == "before":
        crossings.append(Candidate(f" + {_tag(page, between)} + {step}", 0.6))
    for test in _tests(text, page.text(side)):
        for crossing in crossings:
            for descent in _descents(page, below[:-1]):
                selector = _tag(page, side) + test.selector + crossing.selector + descent.selector
                yield Candidate(selector, test.cost + crossing.cost + descent.cost)
