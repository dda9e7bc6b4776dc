"""The archives of one set, as the place where their revisits look for originals."""

from __future__ import annotations

import os
import pickle
import zlib
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from dql.sources.archives.capture import Capture
from dql.sources.document import Document

if TYPE_CHECKING:
    from dql.sources.archives.originals import Originals, Walk


class Crawl:
    """It costs nothing until a page's revisit is met."""

    def __init__(self, archives: list[Walk] | bytes, is_portable: bool) -> None:
        self._archives = archives  # Packed, on a cluster's worker.
        self.is_portable = is_portable

    def resolve(self, revisit: Capture, archive: int) -> Document | str:
        from dql.sources.archives.revisits import needs_original, revisited

        return revisited(revisit, self._originals.find(revisit, archive) if needs_original(revisit) else None)

    @cached_property
    def _originals(self) -> Originals:
        from dql.sources.archives.originals import Originals

        archives = self._archives
        return Originals(pickle.loads(zlib.decompress(archives)) if isinstance(archives, bytes) else archives)

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, self._packed

    @cached_property
    def _packed(self) -> tuple[bytes, bytes]:
        """It travels with each of its archives, so it is packed once. The token tells it from an earlier run's."""
        archives = self._archives
        return archives if isinstance(archives, bytes) else zlib.compress(pickle.dumps(archives)), os.urandom(16)


@lru_cache(maxsize=1)
def _received(archives: bytes, token: bytes) -> Crawl:
    """A worker's tasks share one, or each would read the whole set."""
    crawl = Crawl(archives, is_portable=True)
    vars(crawl)["_packed"] = archives, token
    return crawl
