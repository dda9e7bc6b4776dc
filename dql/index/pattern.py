"""The part of a selector that the index can see: tags, ids, classes, attributes, descendants and children."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from dql.dom.tree import Label
from dql.language import css
from dql.selectors.compile import kinds_matched
from dql.selectors.registry import pseudo_classes
from dql.selectors.step import ELEMENTS
from dql.util.text import ascii_lower

# Names whose matching is the same, plain comparison on every engine.
_PLAIN_NAME = re.compile(r"(?!xmlns$)[a-z_][a-z0-9_-]*")

State = tuple[int, int]  # The steps that may match a child, and those that may match any descendant. A bit each.


class _Step(NamedTuple):
    is_child: bool
    tag: str | None
    ids: tuple[str, ...]
    classes: tuple[str, ...]
    attributes: tuple[str, ...]


class Pattern:
    """If `is_exact`, it matches what the selector does. If not, at least it matches wherever the selector does."""

    def __init__(self, selectors: css.Selectors, dialect: str) -> None:
        self.is_exact = True
        self._spaces = re.compile("[ \t\n\r\f]" if dialect == "browser" else "[ \t\n\r]")
        self._steps: list[_Step] = []
        self._first = self._last = 0
        for option in selectors.options:
            self._first |= 1 << len(self._steps)
            self._steps += self._seen(option, dialect) or [_Step(False, None, (), (), ())]
            self._last |= 1 << len(self._steps) - 1
        self._children = sum(1 << n for n, step in enumerate(self._steps) if step.is_child) & ~self._first
        self.ids = {name for step in self._steps for name in step.ids}
        self.start: State = (0, self._first)

    def _seen(self, selector: css.Selector, dialect: str) -> list[_Step]:
        trusted = list(takewhile(_narrows, selector.compounds))
        kept: list[css.Compound] = []
        for compound in trusted:
            if compound.combinator in "+~" or (not kept and compound.combinator == ">"):
                self.is_exact = False  # Siblings have the same ancestors, so this one takes the other's place.
                compound = compound.replace(combinator=kept.pop().combinator if kept else " ")
            kept.append(compound)
        self.is_exact &= len(trusted) == len(selector.compounds)
        # The index holds only elements. The earlier compounds have children, so they are elements.
        if kept and not _is_element(trusted[-1], dialect):
            self.is_exact = False
            kept.pop()
        return list(map(self._step, kept))

    def _step(self, compound: css.Compound) -> _Step:
        tag, ids, classes, attributes = None, [], [], []
        for part in compound.parts:
            match part:
                case css.Tag(name=None, namespace=None):
                    pass
                case css.Tag(name=str(name), namespace=None) if _PLAIN_NAME.fullmatch(ascii_lower(name)):
                    tag = ascii_lower(name)
                case css.Id():
                    ids.append(part.name)
                case css.Class() if not any(map(str.isspace, part.name)):
                    classes.append(part.name)
                case css.Attribute(namespace=None) if _PLAIN_NAME.fullmatch(ascii_lower(part.name)):
                    attributes.append(ascii_lower(part.name))
                    self.is_exact &= not part.operator
                case _:
                    self.is_exact = False
        return _Step(compound.combinator == ">", tag, tuple(ids), tuple(classes), tuple(attributes))

    def fits(self, labels: Sequence[Label], quirks: bool) -> list[int]:
        """For each label, the steps that it satisfies, ids apart. Tags and attributes are in lower case."""
        fitting = [0] * len(labels)
        fold = ascii_lower if quirks else str
        for number, step in enumerate(self._steps):
            places: Sequence[int] = range(len(labels))
            if step.tag:
                places = [place for place in places if labels[place][0] == step.tag]
            for name in step.attributes:
                places = [place for place in places if name in labels[place][2]]
            for name in map(fold, step.classes):
                classes = ((place, fold(labels[place][1] or "")) for place in places)
                places = [place for place, text in classes if name in text and name in self._spaces.split(text)]
            for place in places:
                fitting[place] |= 1 << number
        return fitting

    def allowed_by(self, id_: str | None, quirks: bool) -> int:
        """The steps that an element with this id may match."""
        fold = ascii_lower if quirks else str
        has = None if id_ is None else fold(id_)
        return sum(1 << n for n, step in enumerate(self._steps) if all(fold(name) == has for name in step.ids))

    def enter(self, state: State, fitting: int) -> tuple[State, bool]:
        """The state for an element's children, and whether the element matches."""
        matched = (state[0] | state[1]) & fitting
        following = (matched & ~self._last) << 1
        return (following & self._children, state[1] | following & ~self._children), bool(matched & self._last)


def _narrows(compound: css.Compound) -> bool:
    """A spider's selector can give a row on any page, as count(…) does, so the index says nothing of it."""
    rules = pseudo_classes()
    names = (part.name for part in compound.walk() if isinstance(part, css.PseudoClass))
    return all(name not in css.SPIDER_CALLS and rules[name].narrows for name in names)


def _is_element(compound: css.Compound, dialect: str) -> bool:
    """Only a pseudo-class can open a compound to text or comments, and the matcher knows when one does."""
    is_plain = not any(isinstance(part, css.PseudoClass) for part in compound.parts)
    return is_plain or kinds_matched(compound, dialect) == ELEMENTS
