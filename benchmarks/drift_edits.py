"""Seeded edits of real pages, each with the verdict that it deserves. All these labels are generated."""

from __future__ import annotations

import copy
import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import html

Element = html.HtmlElement

MARK = "onmark"  # Tells the judge which elements were meant. It is taken off before DQL sees the page.
_PLAIN = re.compile(r"[A-Za-z][A-Za-z_-]*[0-9]?")
_MOST_PAGES = 40
_OPTIONAL_FIELDS = 3


class Case(NamedTuple):
    selector: str
    edit: str
    page: Element  # The elements that a repair must select carry MARK.
    verdict: str


class Site:
    """Every other page is old. Edits are made on the rest."""

    def __init__(self, folder: Path, truth: dict | None = None, seed: str = "") -> None:
        self._random = random.Random(folder.name + seed)
        self._truth = truth or json.loads(folder.with_suffix(".json").read_text())
        self._names = sorted(self._truth)[:_MOST_PAGES]
        self._pages = [html.document_fromstring(page_text(folder / name)) for name in self._names]
        self.old, self._new = self._pages[::2], self._pages[1::2]

    def cases(self) -> Iterator[Case]:
        for selector in dict.fromkeys([*self._labelled_selectors(), *self._optional_selectors()]):
            having = [page for page in self._new if page.cssselect(selector)]
            lacking = [page for page in self._new if page not in having]
            old_lacking = [page for page in self.old if not page.cssselect(selector)]
            if not having or len(old_lacking) == len(self.old):
                continue
            for page in lacking[:3] if old_lacking else ():
                yield Case(selector, "untouched", page, "optional")
            for edit in ("like name", "unlike name", "wrapper", "moved block", "removed"):
                page = copy.deepcopy(self._random.choice(having))
                verdict = self._removal_verdict(page, selector, old_lacking) if edit == "removed" else "moved"
                if self._edit(page, selector, edit) and not page.cssselect(selector):
                    yield Case(selector, edit, page, verdict)

    def _labelled_selectors(self) -> Iterator[str]:
        """For the data set's fields, where the first page has a named element on or just above the value."""
        for values in self._truth[self._names[0]].values():
            page = self._pages[0]
            holders = [each for each in page.body.iter("*") if values and values[0] in _own_texts(each)]
            for selector in filter(None, map(_selector, holders)):
                if len(page.cssselect(selector)) <= len(values):
                    yield selector
                    break

    def _optional_selectors(self) -> list[str]:
        """For elements with a short text that a fifth to four fifths of the pages have."""
        counts: Counter[str] = Counter()
        for page in self._pages:
            short = [
                each
                for each in page.body.iter("*")
                if each.tag != "script" and 2 < len((each.text or "").strip()) < 200
            ]
            counts.update(set(filter(None, map(_selector, short))))
        options = sorted(selector for selector, count in counts.items() if 0.2 <= count / len(self._pages) <= 0.8)
        self._random.shuffle(options)
        return [each for each in options[:30] if self._is_sometimes_missing(each)][:_OPTIONAL_FIELDS]

    def _is_sometimes_missing(self, selector: str) -> bool:
        counts = [len(page.cssselect(selector)) for page in self._pages]
        return 0 in counts and max(counts) <= 10

    def _removal_verdict(self, page: Element, selector: str, old_lacking: list[Element]) -> str:
        """Where old pages lacked it too, the cut is optional if they kept the element that held it, else lost."""
        holder = _lineage(page.cssselect(selector)[0].getparent())
        kept = any(_lineage(each) == holder for old in old_lacking for each in old.iter(holder[0][0]))
        return "optional" if kept else "lost"

    def _edit(self, page: Element, selector: str, edit: str) -> bool:
        targets = page.cssselect(selector)
        for target in targets:
            target.set(MARK, "")
        if edit == "removed":
            for target in targets:
                target.drop_tree()
        elif edit == "wrapper":
            if any(target.tag in ("td", "th", "tr", "tbody", "option") for target in targets):
                return False
            for target in targets:
                wrapper = html.Element("span" if target.tag in ("a", "b", "span") else "div", {"class": "inner-wrap"})
                wrapper.tail, target.tail = target.tail, None
                target.addprevious(wrapper)
                wrapper.append(target)
        elif edit == "moved block":
            return self._move(page, selector, targets)
        else:
            self._rename(page, self._random.choice(re.findall(r"[#.][\w-]+", selector)), edit == "like name")
        return True

    def _rename(self, page: Element, name: str, is_alike: bool) -> None:
        unlike = "".join(self._random.choices("bcdfghjklmnpqrstvwxz", k=6))
        renamed = self._random.choice([f"{name[1:]}-v2", f"new-{name[1:]}"]) if is_alike else unlike
        attribute = "id" if name[0] == "#" else "class"
        for element in page.cssselect(name):
            element.set(attribute, " ".join(renamed if n == name[1:] else n for n in element.get(attribute).split()))

    def _move(self, page: Element, selector: str, targets: list[Element]) -> bool:
        """Takes the branch that holds the element out of the selector's anchor, to the end of another div."""
        if len(targets) > 1:
            return False
        block = [targets[0], *targets[0].iterancestors()][selector.count(">") - 1]
        homes = [
            each for each in page.body.iter("div") if each.get("id") and block not in (each, *each.iterancestors())
        ]
        if not homes or block.tag in ("td", "th", "tr", "tbody", "option"):
            return False
        block.drop_tree()
        block.tail = None
        self._random.choice(homes).append(block)
        return True


def page_text(path: Path) -> str:
    return re.sub(r"<\?xml.*?>", "", gzip.decompress(path.read_bytes()).decode("utf-8-sig", "replace"))


def _own_texts(element: Element) -> list[str]:
    return [" ".join(text.split()) for text in element.xpath("text()")]


def _lineage(element: Element) -> list[tuple[str, str | None, str | None]]:
    return [(each.tag, each.get("id"), each.get("class")) for each in (element, *element.iterancestors())][:-2] or [
        ("body", None, None)
    ]


def _selector(element: Element) -> str | None:
    """As a developer might write it: child steps from a named ancestor, at most three above."""
    steps = [element.tag + _name(element)]
    for ancestor in list(element.iterancestors())[:3]:
        steps.insert(0, _name(ancestor) or ancestor.tag)
        if _name(ancestor):
            return " > ".join(steps) if all(re.fullmatch(r"[\w#.-]+", step) for step in steps) else None
    return None


def _name(element: Element) -> str:
    names = [("#", element.get("id", "")), *((".", each) for each in element.get("class", "").split())]
    return next((sign + name for sign, name in names if _PLAIN.fullmatch(name)), "")
