"""Lets a registry name a function without loading it, since a query uses few of them."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any


class Late:
    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = f"dql.{module}", name

    def load(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(self._module), self._name)
        return function

    def __call__(self, *arguments: Any) -> Any:
        return self.load()(*arguments)
