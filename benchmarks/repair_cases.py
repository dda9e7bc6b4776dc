"""Broken selectors to fit on. All are from SWDE or development sites, and all but the real redesigns are generated."""

from __future__ import annotations

import gzip
import json
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import dql
from benchmarks.corpora import DATA
from benchmarks.drift import markup_of
from benchmarks.drift_edits import MARK, Site
from benchmarks.halves import DEVELOPMENT, half_of
from dql.checks.engines.probes import named_probes
from dql.dom.page import Page
from dql.learn.drift.layout import Layout
from dql.learn.drift.profile import Past, recall
from dql.learn.drift.repair import selectors_for
from dql.learn.drift.search import values_of
from dql.learn.drift.shortlist import Option, lists_among
from dql.learn.features.places import is_shown
from dql.learn.features.texts import comparable
from dql.learn.matching import matches

Value = str | list[str]

_MOST_PARTNERS = 45  # Pairs of sites for each field, and twice as many for a list.


class Case(NamedTuple):
    kind: str
    site: str  # Of the new page.
    name: str
    past: Past
    layout: Layout
    is_right: Callable[[Option], bool] | None  # None if the element is gone.


class _Held:
    """Stands in for a runner, so that a page is parsed once for all its cases."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = {str(place): page for place, page in enumerate(pages)}
        self.names = list(self._pages)

    def map(self, function: Callable[[Page], Any], names: list[str] | None, _syntax: object) -> Iterator[Any]:
        return ((name, function(self._pages[name])) for name in (self.names if names is None else names))


def cases() -> Iterator[Case]:
    sites = json.loads((DATA / "modern/sites.json").read_text())
    sites = {name: pages for name, pages in sites.items() if half_of(name) == DEVELOPMENT}
    for source in (_redesigned(), _same_article(), _edited(sites), _restyled(sites), _crossed(sites)):
        yield from (case for case in source if case.past.profiles[0])


def _redesigned() -> Iterator[Case]:
    """Each also backwards, and with the field cut out. An intact selector is broken by renaming."""
    for case in json.loads((DATA / "modern/redesigns.json").read_text()):
        if half_of(site := case["site"]) != DEVELOPMENT:
            continue
        old, new = (_load(DATA / "modern/redesigns" / site / f"{each}.html.gz") for each in ("old", "new"))
        past, name, value = _past([old], case["selector"]), f"{case['field']} {case['selector']}", case["new_text"]
        if case["kind"] == "intact":
            yield _case("renamed", site, name, past, _renamed(new, case["selector"]), value)
            yield Case("cut", site, name, past, Layout.of(_without(new, value)), None)
            continue
        yield _case("redesign", site, name, past, new, value)
        yield Case("redesign, cut", site, name, past, Layout.of(_without(new, value)), None)
        if selector := _selector(new, value):
            yield _case("backwards", site, name, _past([new], selector), old, case["old_text"])


def _same_article() -> Iterator[Case]:
    folders = sorted(path.name for path in (DATA / "redesigns").iterdir() if path.is_dir())[::2]
    for case in json.loads((DATA / "redesigns/cases.json").read_text()):
        if case["site"] in folders:
            old, new = (_load(DATA / "redesigns" / case["site"] / f"{each}.html.gz") for each in ("old", "new"))
            layout, meant = Layout.of(new), matches(new, case["new_selector"])[0]
            texts = {new.text(meant), old.text(matches(old, case["old_selector"])[0])} - {""}

            def is_right(option: Option, layout: Layout = layout, meant: Any = meant, texts: Any = texts) -> bool:
                return layout.nodes[option[0]] == meant or layout.text(option[0]) in texts

            yield Case(
                "same article", case["site"], case["field"], _past([old], case["old_selector"]), layout, is_right
            )


def _edited(sites: dict[str, Any]) -> Iterator[Case]:
    """One edit, in the old design."""
    for place, folder in enumerate(sorted(path for path in (DATA / "swde").iterdir() if path.is_dir())):
        yield from _edits("edit", folder.name, Site(folder, seed="fitting"))
        if place % 2 == 0:
            yield from _edits("edit, one page", folder.name, Site(folder, seed="one"), 1)
    for site, pages in list(sites.items())[::2]:
        truth = {name: {field: _listed(each) for field, each in _shown(pages[name]).items()} for name in pages}
        yield from _edits("edit, modern", site, Site(DATA / "modern/sites" / site, truth), selectors=2)


def _edits(kind: str, name: str, site: Site, pages: int | None = None, selectors: int | None = None) -> Iterator[Case]:
    old = [_parse(markup_of(page)) for page in site.old]
    for selector, group in islice(groupby(site.cases(), key=lambda case: case.selector), selectors):
        past = _past([page for page in old if matches(page, selector)][:pages] if pages else old, selector)
        for case in group:
            marked = _parse(markup := markup_of(case.page))
            meant = tuple(marked.order.number[node] for node in matches(marked, f"[{MARK}]"))
            layout = Layout.of(_parse(markup.replace(f' {MARK}=""', "")))
            is_right = meant.__eq__ if case.verdict == "moved" else None
            yield Case(kind, name, f"{case.edit} {selector}", past, layout, is_right)


def _restyled(sites: dict[str, Any]) -> Iterator[Case]:
    """Two pages of one site, the second with every name rewritten, and then with a field cut out too."""
    chance = random.Random(0)
    for site, pages in sites.items():
        (old, was), (new, now) = [(_load(DATA / "modern/sites" / site / name), pages[name]) for name in pages][:2]
        new = _renamed(new, None)
        fields = sorted(_shown(was).keys() & _shown(now).keys())
        for place, field in enumerate(chance.sample(fields, min(3, len(fields)))):
            if selector := _selector(old, was[field]):
                yield _case("restyled", site, field, past := _past([old], selector), new, now[field])
                if not place:
                    yield Case("cut", site, field, past, Layout.of(_without(new, now[field])), None)


def _crossed(sites: dict[str, Any]) -> Iterator[Case]:
    """One site's page as the old and another's as the new, which is a total redesign."""
    chance = random.Random(0)
    labelled: defaultdict[str, list[tuple[str, Path, dict[str, Value]]]] = defaultdict(list)
    for site, pages in sites.items():
        for name in list(pages)[:2]:
            labelled[_kind_of(site)].append((site, DATA / "modern/sites" / site / name, _shown(pages[name])))
    for case in json.loads((DATA / "modern/redesigns.json").read_text()):
        if half_of(site := case["site"]) == DEVELOPMENT and _kind_of(site) == "news":
            for side in ("old", "new"):
                path = DATA / "modern/redesigns" / site / f"{side}.html.gz"
                labelled["news"].append((site, path, {case["field"]: case[f"{side}_text"]}))
    for pages in labelled.values():
        for field in sorted({field for *_, values in pages for field in values}):
            having = [each for each in pages if field in each[2]]
            chance.shuffle(having)
            pairs = [pair for turn in range(1, 6) for pair in zip(having, having[turn:] + having[:turn], strict=True)]
            pairs = pairs[: _MOST_PARTNERS * (1 + isinstance(having[0][2][field], list))]
            for place, ((other, old, was), (site, new, now)) in enumerate(pairs):
                if other != site and (selector := _selector(_load(old), was[field])):
                    past, name = _past([_load(old)], selector), f"{field} {other} {selector}"
                    yield _case("crossed", site, name, past, _load(new), now[field])
                    if place % 8 == 0:
                        yield Case("crossed, cut", site, name, past, Layout.of(_without(_load(new), now[field])), None)


def _kind_of(site: str) -> str:
    return site[:4] if site.startswith(("news-", "shop-")) else "recipe"


def _shown(labels: dict[str, Any]) -> dict[str, Value]:
    return {field: labels[field] for field, where in labels["_where"].items() if "element" in where}


def _case(kind: str, site: str, name: str, past: Past, page: Page, value: Value) -> Case:
    layout, wanted = Layout.of(page), _wanted(value)
    return Case(kind, site, name, past, layout, lambda option: values_of(layout, option) == wanted)


def _wanted(value: Value) -> tuple[str, ...]:
    return tuple(map(comparable, _listed(value)))


def _listed(value: Value) -> list[str]:
    return [value] if isinstance(value, str) else value


def _holders(page: Page, value: Value) -> list[int]:
    layout, wanted = Layout.of(page), set(_wanted(value))
    longest = 2 * max(map(len, wanted))
    elements = (each for each in layout.numbers if layout.tag[each][0] != "#" and 0 < layout.size(each) <= longest)
    return [each for each in elements if comparable(layout.text(each)) in wanted]


def _selector(page: Page, value: Value) -> str | None:
    """As a developer might choose: a heading or a named element that is shown."""
    layout, wanted = Layout.of(page), _wanted(value)
    holders = [each for each in _holders(page, value) if is_shown(page, layout.nodes[each])]
    if len(wanted) > 1:
        everything = [each for each in layout.numbers if layout.tag[each][0] != "#" and layout.size(each)]
        options = [each for each in lists_among(layout, everything) if each[0] in holders and len(each) == len(wanted)]
        options = [each for each in options if values_of(layout, each) == wanted]
    else:
        options = [(each,) for each in sorted(holders, key=lambda n: (layout.tag[n] != "h1", not layout.names[n]))]
    found = (selectors_for(layout, option, frozenset()) for option in options[:3])
    return next((selector for each in found for selector in each), None)


def _past(pages: list[Page], selector: str) -> Past:
    return recall(named_probes(selector), set(), [{0}], _Held(pages), Counter())


def _without(page: Page, value: Value) -> Page:
    copy = _parse(page.tree.html(page.tree.root))
    layout, cut = Layout.of(copy), []
    for number in _holders(copy, value):
        if not cut or not layout.holds(cut[-1], number):
            cut.append(number)
    markup = copy.tree.html(copy.tree.root)
    for number in cut:
        markup = markup.replace(copy.tree.html(layout.nodes[number]), "")
    return _parse(markup)


def _renamed(page: Page, selector: str | None) -> Page:
    """Hashes the ids and classes in the selector, or all of them."""
    chosen = selector and set(re.findall(r"[.#]([\w-]+)", selector))

    def hashed(found: re.Match[str]) -> str:
        names = (
            f"x{zlib.crc32(each.encode()):x}" if not chosen or each in chosen else each for each in found[2].split()
        )
        return f' {found[1]}="{" ".join(names)}"'

    return _parse(re.sub(r' (class|id)="([^"]*)"', hashed, page.tree.html(page.tree.root)))


@lru_cache(maxsize=300)
def _load(path: Path) -> Page:
    return dql.parse(gzip.decompress(path.read_bytes()))._page


def _parse(markup: str) -> Page:
    return dql.parse(markup)._page
