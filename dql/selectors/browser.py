"""Selectors as Chromium answers them. Every departure of turbohtml's matcher is mended here."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dql.language import css
from dql.language.errors import QueryError
from dql.selectors.dialect import Dialect
from dql.selectors.filters import NOTHING, Filter, keep
from dql.selectors.registry import NEVER
from dql.util.text import ascii_lower

_LOGICAL = ("is", "where", "not", "has")
STRUCTURAL = frozenset(
    """root first-child last-child only-child first-of-type last-of-type only-of-type nth-child nth-last-child
    nth-of-type nth-last-of-type""".split()
)


class BrowserDialect(Dialect):
    def is_native(self, part: css.Simple) -> bool:
        if isinstance(part, css.Tag):
            return part.namespace != ""
        if isinstance(part, css.Attribute):
            from dql.selectors.html.attributes import is_ordinary

            return part.flag != "s" and is_ordinary(part)
        if not isinstance(part, css.PseudoClass):
            return True
        if part.name not in STRUCTURAL and part.name not in _LOGICAL:
            return False
        if part.name == "has" and part.selectors and any(len(each.compounds) > 2 for each in part.selectors.options):
            return False  # turbohtml takes time quadratic in the depth.
        return part.selectors is None or self.all_native(part.selectors)

    def query(self, options: Sequence[Sequence[css.Compound]], scoped: bool) -> str:
        return ", ".join(
            (":scope " if scoped or option[0].combinator != " " else "") + css.spell(option) for option in options
        )

    def filter(self, part: css.Simple) -> Filter:
        from dql.selectors.html import attributes, language  # Late, as most selectors are native.

        if isinstance(part, css.Attribute):
            if part.flag == "s":
                raise QueryError("Chromium refuses the flag s", part.span, f"try: {part.replace(flag='')}")
            return attributes.attribute_filter(part)
        # The parser gives every element a namespace, so |x has no match.
        if not isinstance(part, css.PseudoClass):
            return NOTHING
        word = _only_word(part) if part.arguments else ""
        if part.name in NEVER or part.name == "state":
            return NOTHING
        if part.name == "lang":
            return keep(lambda page, node: language.is_in_language(page, node, word))
        if part.name == "dir":
            return keep(lambda page, node: language.direction(page, node) == word)
        from dql.selectors.html.states import STATES  # Late, as few queries ask about forms.

        return keep(STATES[part.name])


def _only_word(part: css.PseudoClass) -> str:
    assert part.arguments
    word = part.arguments[0]
    is_name = re.fullmatch(r"(?!-?[0-9]|-$)(?:[\w-]|[^\x00-\x7f]|\\[0-9a-fA-F]{1,6} ?|\\.)+", word.text)
    if not is_name or (word.quoted and not word.span.text.startswith("$")):
        hint = f"try: :{part.name}({word.text})" if is_name else "write letters, digits and hyphens, a letter first"
        raise QueryError(f"Chromium takes one unquoted name in :{part.name}()", word.span, hint)
    return ascii_lower(css.unescape(word.text))
