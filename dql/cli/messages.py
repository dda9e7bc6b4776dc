"""What a command says beside its results."""

from __future__ import annotations

from collections.abc import Iterable

from dql.language.errors import Error
from dql.output.messages import error as error
from dql.output.messages import note as note


def notes_and_errors(notes: Iterable[str], errors: Iterable[Error]) -> None:
    for text in notes:
        note(text)
    for problem in errors:
        error(problem)
