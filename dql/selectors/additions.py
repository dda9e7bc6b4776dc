"""DQL's pseudo-classes for text, position and kind of node."""

from __future__ import annotations

import re
from collections.abc import Callable

from dql.dom.tree import COMMENT, TEXT
from dql.language import css
from dql.language.errors import QueryError
from dql.selectors.filters import Context, Filter, Needs, Nodes, keep
from dql.selectors.logical import an_plus_b
from dql.selectors.regex import compile_regex
from dql.selectors.registry import FORMULA
from dql.selectors.step import ELEMENT, ELEMENTS


def _words(part: css.PseudoClass) -> tuple[css.Argument, ...]:
    return part.arguments or ()


def contains(part: css.PseudoClass, _: object) -> Filter:
    # ::text has collapsed its white space, so a pasted no-break space must become a space here too.
    wanted = re.sub(r"\s+", " ", _words(part)[0].text)
    return keep(lambda page, node: wanted in page.text(node))


def matches(part: css.PseudoClass, _: object) -> Filter:
    found = _finder(_words(part)[0])
    return keep(lambda page, node: found(page.text(node)))


def attribute_matches(part: css.PseudoClass, _: object) -> Filter:
    name, found = _words(part)[0].text.removeprefix("@"), _finder(_words(part)[1])
    return keep(lambda page, node: (value := page.tree.attribute(node, name)) is not None and found(value))


def _finder(pattern: css.Argument) -> Callable[[str], bool]:
    search = compile_regex(pattern.text, pattern.span).search
    recent = [("", search("") is not None)]

    def found(text: str) -> bool:
        seen, answer = recent[0]  # Nested wrappers all have the same text.
        if text != seen:
            recent[0] = _, answer = text, search(text) is not None
        return answer

    return found


def tree(part: css.PseudoClass, _: object) -> Filter:
    from dql.selectors.automaton import tree_pattern  # Late, as it loads Lark.

    pattern = tree_pattern(_words(part)[0])
    kinds = frozenset(tag if tag in (TEXT, COMMENT) else ELEMENT for tag in pattern.top_tags)
    test = Filter(lambda context, nodes: pattern.matching(context.page, nodes))
    return test if kinds == ELEMENTS else test._replace(kinds=kinds)


def position(part: css.PseudoClass, _: object) -> Filter:
    wanted = {"first": 1, "last": -1}.get(part.name) or _words(part)[0].replace(quoted=False).value
    if isinstance(wanted, str) and re.fullmatch(FORMULA, formula := re.sub(r" ?([+-]) ?", r"\1", wanted.lower())):
        is_wanted = an_plus_b(formula)
        return Filter(lambda _, nodes: [node for n, node in enumerate(nodes, 1) if is_wanted(n)], Needs.POSITION)
    if not isinstance(wanted, int) or wanted == 0:
        hint = "the first is :nth(1) and the last is :nth(-1); all but the first three are :nth(n+4)"
        raise QueryError(":nth() takes a whole number other than 0, or a formula such as 2n+1", part.span, hint)
    index = wanted - 1 if wanted > 0 else wanted
    return Filter(lambda _, nodes: [nodes[index]] if -len(nodes) <= index < len(nodes) else [], Needs.POSITION)


def node_kind(part: css.PseudoClass, _: object) -> Filter:
    kind = TEXT if part.name == "text-node" else COMMENT
    return keep(lambda page, node: page.tree.tag(node) == kind)._replace(kinds=frozenset([kind]))


def scope(_: css.PseudoClass, __: object) -> Filter:
    def run(context: Context, nodes: Nodes) -> Nodes:
        tree = context.page.tree
        wanted = tree.root if context.scope is tree.document else context.scope
        return [node for node in nodes if node == wanted]

    return Filter(run, Needs.SCOPE)
