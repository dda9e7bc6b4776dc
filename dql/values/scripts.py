"""::js(): the data that a page's scripts give to a name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language.errors import QueryError
from dql.language.parser import parse_selector
from dql.language.syntax import Accessor
from dql.selectors.compile import compile_selectors
from dql.values.js_names import find_literals, parse_name
from dql.values.reader import CompileContext, Many, Read

# Lazy loaders and consent managers give code types of their own, so only markup is passed over.
_MARKUP = re.compile(r"html|xml|te?mpl|handlebars|mustache|jsrender", re.IGNORECASE)


def read_js(accessor: Accessor, context: CompileContext, source: Read | None = None) -> Many:
    written = accessor.arguments[0]
    name = parse_name(written.text.strip())
    if name is None:
        hint = "give only the name, as in ::js('window.state') or ::js('dataLayer.push')"
        raise QueryError(f"{written} is no name in JavaScript", written.span, hint)
    scripts = compile_selectors(parse_selector("script"), context.dialect)

    def literals(page: Page, texts: Iterable[str | None]) -> list[Any]:
        found = [find_literals(text, name) for text in texts if text]
        context.diagnostics.malformed_json += [page.document.name for each in found for _ in each.malformed]
        if any(each.given or each.malformed for each in found):
            return [value for each in found for value in each.given]
        return [value for each in found for value in each.properties]

    def in_scripts(page: Page, node: RawNode) -> list[Any]:
        tree = page.tree
        nodes = [node] if tree.tag(node) == "script" else scripts.all(page, node)
        code = (each for each in nodes if not _MARKUP.search(tree.attribute(each, "type") or ""))
        return literals(page, map(tree.raw_text, code))

    if source:
        return Many(lambda page, node: literals(page, [source(page, node)]), "JSON")
    return Many(lambda page, node: page.remember(("js", name, node), lambda: in_scripts(page, node)), "JSON")
