"""A WARC record that stands for a page or an asset: a response, a resource or a revisit."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from dql.sources.document import Document
from dql.sources.responses import Response


class Capture(NamedTuple):
    fields: dict[str, str]  # The record's own headers.
    headers: dict[str, str]  # The HTTP response's.
    response: Response
    body: bytes = b""  # If it was asked for.
    problem: str | None = None  # Why the body cannot be had.

    @property
    def is_revisit(self) -> bool:
        """Whether it leaves its body to another record."""
        return self.response.status == 304 or self.fields["warc-type"].lower() == "revisit"

    def entry(self) -> Document | str:
        return self.response.damaged(self.problem) if self.problem else self.response.entry(self.body)


WantsBody = Callable[[Capture], bool]


def address(field: str) -> str:
    return field.strip("<>").replace(" ", "%20")
