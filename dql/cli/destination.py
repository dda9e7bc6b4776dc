"""Where a command's results go, and in which format."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TextIO

import click

from dql.output.formats import format_of


class Destination:
    """`output` is what -o gave."""

    def __init__(self, output: str | None, format_: str | None) -> None:
        self.path = None if output == "-" else output
        self.paths = [] if self.path is None else [self.path]
        self.is_terminal = output is None and sys.stdout.isatty()
        self.format = format_ or self._default_format()

    def _default_format(self) -> str:
        if self.path is None:
            return "table" if self.is_terminal else "jsonl"
        if found := format_of(self.path):
            return found
        raise click.UsageError(f"the name {self.path} does not say which format to write; add --format")

    def open(self, inputs: Iterable[str | None]) -> AbstractContextManager[TextIO]:
        return nullcontext(sys.stdout) if self.path is None else output_file(self.path, inputs)

    def keep_earlier(self) -> None:
        """No document could be read. Inside `open`, this ends the command before its file is replaced."""
        if self.path is not None:
            from dql.output.files import nothing_read

            raise nothing_read(self.path)


def output_file(path: str, inputs: Iterable[str | None]) -> AbstractContextManager[TextIO]:
    """It may be none of the command's `inputs` or plugins. The session guards the documents."""
    from dql.output.files import refuse_replacing, whole_file

    refuse_replacing(path, [*inputs, *click.get_current_context().meta.get("plugins", ())])
    return whole_file(path)
