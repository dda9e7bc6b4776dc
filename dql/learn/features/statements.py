"""What a page states for machines, in its <meta> elements and its schema.org data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from dql.dom.page import Page
from dql.dom.text import collapse
from dql.language.css import Argument
from dql.language.syntax import NOWHERE, Accessor, Converted, Expression, PageValue, literal, operation
from dql.learn.features.texts import folded
from dql.values.diagnostics import Diagnostics
from dql.values.json_texts import texts_of
from dql.values.meta import meta_contents
from dql.values.schema import SYNTAXES

JsonPath = tuple[str | int, ...]

_DEEPEST = 4
_MOST_OBJECTS = 2000
_ASIDES = frozenset("publisher isPartOf breadcrumb potentialAction comment review mainEntityOfPage".split())
_SITE_TYPES = frozenset(
    "WebSite BreadcrumbList ListItem SiteNavigationElement Comment Review Rating ImageObject Organization".split()
)


class Key(NamedTuple):
    """Where a value is stated. It means the same on every page, of any site."""

    source: str  # meta or schema
    name: str  # The meta's, or the object's type.
    path: JsonPath = ()

    def __str__(self) -> str:
        return ".".join([self.name, *map(str, self.path)])

    @property
    def is_aside(self) -> bool:
        """Whether it is about the site or its readers, and not the page's subject."""
        return self.name in _SITE_TYPES or self.name == "og:site_name" or not _ASIDES.isdisjoint(self.path)

    @property
    def expression(self) -> Expression:
        """The list of its texts, in DQL."""
        name = (Argument(NOWHERE, self.name, True),)
        if self.source == "meta":
            return PageValue(NOWHERE, (), (Accessor(NOWHERE, "meta", name, quantifier="all"),))
        part = part_at(PageValue(NOWHERE, (), (Accessor(NOWHERE, "schema", name),)), self.path)
        return Converted(NOWHERE, part, Accessor(NOWHERE, "texts"))


def part_at(value: Expression, path: JsonPath) -> Expression:
    """A step that starts with $ is a path of DuckDB's."""
    for step in path:
        value = operation("[]" if isinstance(step, int) else "->" if step[:2] == "$[" else ".", value, literal(step))
    return value


def statements(page: Page) -> dict[Key, list[str]]:
    """The texts under each key, as its `expression` reads them. Of several objects of one type, the first counts."""

    def read() -> dict[Key, list[str]]:
        found = {Key("meta", name): list(map(collapse, texts)) for name, texts in meta_contents(page).items()}
        for name, item in _first_objects(page).items():
            found |= {Key("schema", name, path): texts for path, texts in _properties(item, ()) if texts}
        return found

    return page.remember(statements, read)


def keys_stating(page: Page, text: str) -> list[Key]:
    """Those that have this text, as an item or as a whole, whatever its case, spacing and typography."""

    def index() -> dict[str, list[Key]]:
        keys: dict[str, list[Key]] = {}
        for key, texts in statements(page).items():
            for each in {folded(each) for each in (*texts, ",".join(texts), "".join(texts))} - {""}:
                keys.setdefault(each, []).append(key)
        return keys

    return page.remember(keys_stating, index).get(folded(text), [])


def is_stated(page: Page, text: str) -> bool:
    """Whether the page says this of its subject."""
    return text != "0" and any(not key.is_aside for key in keys_stating(page, text))


def subject_types(keys: Iterable[Key]) -> Counter[str]:
    """How much is said of each type of object. That which says most is the subject, unless it is the page itself."""
    own = (key for key in keys if key.source == "schema" and len(key.path) == 1 and not key.is_aside)
    return Counter(key.name for key in own if key.name != "WebPage")


def _first_objects(page: Page) -> dict[str, dict[str, Any]]:
    objects: dict[str, dict[str, Any]] = {}
    for syntax in SYNTAXES:
        data = page.remember(syntax, partial(syntax, page, Diagnostics()))
        for item, _ in zip(data.objects(None), range(_MOST_OBJECTS), strict=False):
            for written in item["@type"] if isinstance(item["@type"], list) else [item["@type"]]:
                if isinstance(written, str) and (name := re.split("[/:#]", written)[-1]).isidentifier():
                    objects.setdefault(name, item)
    return objects


def _properties(value: Any, path: JsonPath) -> Iterator[tuple[JsonPath, list[str]]]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield from _properties(value[0], (*path, 0))
    elif isinstance(value, dict) and len(path) < _DEEPEST:
        for name, part in value.items():
            if name.isidentifier() and name.isascii():
                yield (*path, name), texts_of(part)
                if name not in _ASIDES:
                    yield from _properties(part, (*path, name))
