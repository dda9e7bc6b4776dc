"""::meta(): what a page's <meta> elements say."""

from __future__ import annotations

from dql.dom.page import Page
from dql.language.syntax import Accessor
from dql.values.reader import CompileContext, Many, whole_page


def read_meta(accessor: Accessor, _: CompileContext) -> Many:
    name = accessor.arguments[0].text.strip().lower()
    return Many(lambda page, _: meta_contents(page).get(name, ()), shared=whole_page)


def meta_contents(page: Page) -> dict[str, list[str]]:
    return page.remember(_contents, lambda: _contents(page))


def _contents(page: Page) -> dict[str, list[str]]:
    attribute = page.tree.attribute
    contents: dict[str, list[str]] = {}
    for node in page.tree.having("content", "meta"):
        if (content := attribute(node, "content")) and not content.isspace():
            names = (attribute(node, "property") or "").lower().split()
            if name := (attribute(node, "name") or "").strip():
                names.append(name.lower())
            for name in names if len(names) < 2 else dict.fromkeys(names):
                contents.setdefault(name, []).append(content)
    return contents
