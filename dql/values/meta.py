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
    tree = page.tree
    contents: dict[str, list[str]] = {}
    for node in tree.having("content"):
        if tree.tag(node) == "meta" and (content := tree.attribute(node, "content") or "").strip():
            names = [tree.attribute(node, "name") or "", *(tree.attribute(node, "property") or "").split()]
            for name in {name.strip().lower() for name in names} - {""}:
                contents.setdefault(name, []).append(content)
    return contents
