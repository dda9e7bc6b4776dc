"""Tells apart what is typed where a statement, a selector or a spider's selector may stand by itself."""

from __future__ import annotations

import re

from dql.language.css import Argument
from dql.language.keywords import SELECTOR_ENDS, STATEMENTS
from dql.language.syntax import NOWHERE

# No selector starts with WITH or with a bracket, and no XPath with a bracket and then SELECT.
STATEMENT_START = re.compile(rf"(?i)(?:{'|'.join(STATEMENTS)}|WITH)(?![\w\\-])|\((?=[\s(]*(?:SELECT|WITH)\s)")

_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|\\.""", re.DOTALL)
_XPATH = re.compile(r"[^{]*/|[\w-]*\(_*\)|(?:[a-z-]+::)?text\(\)|@[\w-]+$")
_PARSEL_CSS = re.compile(r"(?i)[^{]*::(?:text|attr\(_*\))\s*(?:,|$)")


def outline(text: str, brackets: str = "[(") -> str:
    """The same length, with underscores for strings, escapes, and whatever these kinds of bracket hold."""
    closers = brackets.replace("[", "]").replace("(", ")")
    depth, kept = 0, []
    for character in _LITERAL.sub(lambda found: "_" * len(found[0]), text):
        depth -= depth > 0 and character in closers
        kept.append("_" if depth else character)
        depth += character in brackets
    return "".join(kept)


def spider_call(language: str, query: str) -> str:
    return f"{language}({Argument(NOWHERE, query, True).as_in_a_spider})"


def spider_language(selector: str) -> str | None:
    """CSS or XPATH, for a selector that only a spider could mean, such as `h1::text` or `//h1`."""
    bare = outline(selector.strip())
    if re.match(r"(?i)(css|xpath)\s*\(", bare):
        return None
    if _XPATH.match(bare):
        return "XPATH"
    return "CSS" if _PARSEL_CSS.match(bare) else None


def after_where(typed: str) -> str:
    """What was typed, with a spider's selector at its start put into its call."""
    ends = "|".join(SELECTOR_ENDS)
    own_and = r"(?!and\s+[\w-]*[(/.])" if re.match(r"\s*[\w.-]*[(/]", typed) else ""  # XPath has one too.
    tail = re.search(rf";|(?:^|\s)--|(?<=\S)\s+{own_and}(?i:{ends})\s", outline(typed))
    cut = tail.start() if tail else len(typed)
    language = spider_language(typed[:cut])
    return spider_call(language, typed[:cut].strip()) + typed[cut:] if language else typed
