"""Moves that name no selector, such as `.parent` and `itersiblings()`."""

from __future__ import annotations

import ast
import re
from dataclasses import replace

from dql.learn.audit import lists
from dql.learn.audit.steps import Step, spider_step
from dql.learn.audit.values import (
    Arguments,
    Constant,
    Nodes,
    Unknown,
    Value,
    string_of,
)

MOVES = {
    "parent": "parent::*",
    "getparent": "parent::*",
    "getnext": "following-sibling::*[1]",
    "getprevious": "preceding-sibling::*[1]",
}


WALKS = {
    "iter": "descendant-or-self",
    "iterdescendants": "descendant",
    "iterchildren": "child",
    "getchildren": "child",
    "itersiblings": "following-sibling",
    "iterancestors": "ancestor",
}


def walk_step(method: str, given: Arguments) -> Step | None:
    name, is_back = string_of(given.get(0, "tag") or Constant("*")), given.named.get("preceding", Constant(False))
    if given.positional[1:] or given.named.keys() - {"tag", "preceding"} or not isinstance(is_back, Constant):
        return None
    if not re.fullmatch(r"\*|[a-z][a-z0-9]*", name or ""):
        return None
    axis = "preceding-sibling" if is_back.value else WALKS[method]
    step = spider_step("XPATH", f"{axis}::{name}")._replace(label=ast.unparse(given.call).rpartition(".")[2])
    return step._replace(xpath="") if axis in ("preceding-sibling", "ancestor") else step


def is_text(nodes: Nodes) -> bool:
    return bool(nodes.steps) and nodes.steps[-1].gives_strings


def moved_by(nodes: Nodes, xpath: str, label: str) -> Value:
    """A hop cannot start at text, so a move from text becomes part of the step that found it."""
    if not is_text(nodes):
        return lists.moved(nodes, spider_step("XPATH", xpath)._replace(label=label), is_single=True)
    *before, last = nodes.steps
    if not last.xpath:
        return Unknown(f"it comes from .{label} of a string")
    step = spider_step("XPATH", f"({last.xpath}){'[1]' * (last.hop.quantifier == 'first')}/{xpath}")
    return replace(nodes, steps=(*before, step._replace(label=f"{last.label} → {label}")), origin=None, pick=None)
