"""The base class of views."""

from __future__ import annotations

from functools import cached_property
from inspect import getattr_static
from typing import Any

from dql.language.errors import Error
from dql.language.printer import script
from dql.objects.field import Field, HasFields
from dql.objects.hypotheses import assertions
from dql.objects.node import Node
from dql.objects.parsing import parse


class View(HasFields):
    """The data that a page, or one node of it, holds. Fields are read on first use, and kept."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
        cls._fields = {name: member for name, member in members.items() if isinstance(member, Field)}
        for name in cls._fields.keys() & {*vars(View), "_node", "_cache", "_fields"}:
            raise Error(f"{cls.__name__}.{name} would hide a part of every View", None, "give the field another name")

    def __init__(self, html: str | bytes | Node, *, url: str | None = None, engine: str | None = None) -> None:
        """`url` is the page's address, for ::url(). `engine` is "browser", the default, or "lxml"."""
        if isinstance(html, Node) and (url or engine):
            raise Error("a Node already has its address and engine", None, "pass them to dql.parse()")
        super().__init__(html if isinstance(html, Node) else parse(html, url=url, engine=engine or "browser"))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._node!r})"

    def refresh(self, html: str | bytes | Node, *, url: str | None = None) -> None:
        """Read from this HTML from now on. The engine stays, as does the address unless one is given."""
        page = self._node._page
        if isinstance(html, Node):
            View.__init__(self, html, url=url)
        else:
            engine = "lxml" if page.tree.dialect == "lxml" else "browser"  # XML is the same on both.
            View.__init__(self, html, url=url or page.document.url, engine=engine)
        for name in list(vars(self)):
            if isinstance(getattr_static(type(self), name, None), cached_property):
                delattr(self, name)

    def to_dict(self) -> dict[str, Any]:
        """Every field, with nested views as dictionaries."""
        return {name: _plain(getattr(self, name)) for name in self._fields}

    @classmethod
    def hypotheses(cls) -> str:
        """A script of assertions, with no FROM, that holds on just the pages where every field can be read."""
        return script(assertions(cls._fields, cls.__name__))


def _plain(value: Any) -> Any:
    if isinstance(value, View):
        return value.to_dict()
    return [_plain(each) for each in value] if isinstance(value, list) else value
