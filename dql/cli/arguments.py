"""Says which argument of a command an error is about."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from dql.language.errors import Error


@contextmanager
def naming_arguments(arguments: Mapping[str, Sequence[str]]) -> Iterator[None]:
    """`arguments` has the documents that each was given."""
    try:
        yield
    except Error as error:
        text = error.span.source.text if error.span and error.span.source.name == "documents" else None
        if name := next((name for name, values in arguments.items() if text in values), None):
            raise Error(f"{name}: {error.message}", None, *error.hints) from None
        raise
