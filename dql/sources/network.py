"""A run's way to the network, which costs nothing until a URL is named."""

from __future__ import annotations

import weakref
from functools import cached_property
from typing import TYPE_CHECKING

from dql.sources.document import Limits

if TYPE_CHECKING:
    from dql.sources.downloads import Downloads


class Network:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits

    @cached_property
    def downloads(self) -> Downloads:
        from dql.sources.downloads import Downloads

        downloads = Downloads(self.limits)
        self._close = weakref.finalize(self, downloads.close)
        return downloads

    def close(self) -> None:
        if vars(self).pop("downloads", None):
            self._close()
