"""A run's way to the network, which costs nothing until a URL is named."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from dql.language.syntax import Location
from dql.sources.document import Limits

if TYPE_CHECKING:
    from dql.net.downloads import Connection
    from dql.net.remote import Remote


class Network:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits

    def remote(self, locations: Iterable[Location], seen: set[str], addresses: Callable[[str], str] | None) -> Remote:
        from dql.net.remote import Remote

        return Remote(locations, self._connection, seen, addresses)

    @cached_property
    def _connection(self) -> Connection:
        from dql.net.downloads import Connection

        return Connection(self.limits)

    def close(self) -> None:
        if connection := vars(self).pop("_connection", None):
            connection.close()
