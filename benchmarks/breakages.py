"""Real sites, a scraper's fields on each, and seeded ways to break one. All these labels are generated."""

from __future__ import annotations

import copy
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import html

from benchmarks.drift_edits import Element, page_text

KINDS = ("blanked", "renamed", "wrapped", "swapped", "blocked")
_BLOCK_PAGE = "<html><head><title>Just a moment</title></head><body><h1>Checking your browser</h1><p>Please wait.</p>"
_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")
_MOST_PAGES = 20


class Field(NamedTuple):
    """A spider would read it as `selector::text`, in a loop over `scope` if there is one."""

    selector: str
    scope: str = ""

    def matches(self, page: Element) -> list[Element]:
        return page.cssselect(f"{self.scope} {self.selector}".strip())


class Site:
    """Every other page is old. Breakages are made on the rest."""

    def __init__(self, folder: Path, truth: dict) -> None:
        self.name = folder.name
        names = sorted(name for name in truth if name[0] != "_")[:_MOST_PAGES]
        pages = [html.document_fromstring(page_text(folder / name)) for name in names]
        self.old, self.new = pages[::2], pages[1::2]
        found = dict.fromkeys(
            field for key, value in truth[names[0]].items() for field in _fields(pages[0], key, value)
        )
        self.fields = [
            field for field in found if any(_own_text(each) for page in self.new for each in field.matches(page))
        ]

    def broken(self, field: Field, kind: str) -> list[Element] | None:
        """The new pages, with one of them broken; None if that breakage does not apply."""
        chance = random.Random(f"{self.name} {field} {kind}")
        place = chance.choice([n for n, page in enumerate(self.new) if any(map(_own_text, field.matches(page)))])
        page = html.document_fromstring(_BLOCK_PAGE) if kind == "blocked" else copy.deepcopy(self.new[place])
        matches = [each for each in field.matches(page) if _own_text(each)]
        if kind == "renamed" and field.scope:  # In some records only.
            matches = chance.sample(matches, max(1, len(matches) // 4))
        if kind != "blocked" and not all(_EDITS[kind](each) for each in matches):
            return None
        return [*self.new[:place], page, *self.new[place + 1 :]]


def sites(data: Path) -> Iterator[Site]:
    for labels in sorted((data / "swde").glob("*.json")):
        yield Site(labels.with_suffix(""), json.loads(labels.read_text()))
    for name, truth in json.loads((data / "modern/sites.json").read_text()).items():
        yield Site(data / "modern/sites" / name, truth)


def save(pages: list[Element], folder: Path) -> Path:
    folder.mkdir(parents=True)
    for number, page in enumerate(pages):
        markup = html.tostring(page, encoding="unicode", doctype="<!doctype html>")
        (folder / f"{folder.name}-{number}.html").write_text(markup, encoding="utf-8-sig")
    return folder


def _fields(page: Element, key: str, value: object) -> Iterator[Field]:
    """For the element that shows a labelled value; and, in a labelled list, for the named parts of its items."""
    values = value if isinstance(value, list) else [value]
    if key[0] == "_" or not values or not isinstance(values[0], str):
        return
    wanted = "".join(values[0].split())
    holders = [
        each for each in page.body.iter("*") if each.tag != "script" and "".join(each.text_content().split()) == wanted
    ]
    for holder in reversed(holders):
        if (selector := _selector(holder)) and len(items := page.cssselect(selector)) <= len(values):
            if _own_text(holder):
                yield Field(selector)
            parts = Counter(
                part
                for item in items
                for part in {_selector(each) for each in item.iterdescendants("*") if _own_text(each)}
            )
            yield from (Field(part, selector) for part in sorted(filter(None, parts)) if parts[part] >= 3)
            return


def _selector(element: Element) -> str | None:
    if name := next((each for each in element.get("class", "").split() if _NAME.fullmatch(each)), None):
        return f"{element.tag}.{name}"
    return f"#{element.get('id')}" if _NAME.fullmatch(element.get("id", "")) else None


def _own_text(element: Element) -> str:
    return "".join(element.xpath("text()")).strip()


def _blank(element: Element) -> bool:
    element.text = None
    element[:] = []
    return True


def _rename(element: Element) -> bool:
    for attribute in {"class", "id"} & set(element.keys()):
        element.set(attribute, " ".join(f"{name}-v2" for name in element.get(attribute).split()))
    return True


def _wrap(element: Element) -> bool:
    wrapper = html.Element("span")
    wrapper.text, wrapper[:], element.text = element.text, list(element), None
    element.append(wrapper)
    return True


def _swap(element: Element) -> bool:
    """With the nearest element of another name that has other text, within its grandparent."""
    for around in list(element.iterancestors())[:2]:
        for other in around.iterdescendants("*"):
            is_apart = element not in other.iterancestors() and other not in element.iterancestors()
            is_other = other.tag not in ("script", "style") and _selector(other) != _selector(element)
            if is_apart and is_other and _own_text(other) not in ("", _own_text(element)):
                ours, theirs = (element.text, list(element)), (other.text, list(other))
                (element.text, element[:]), (other.text, other[:]) = theirs, ours
                return True
    return False


_EDITS = {"blanked": _blank, "renamed": _rename, "wrapped": _wrap, "swapped": _swap}
