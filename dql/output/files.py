"""Output files, which appear whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from dql.language.errors import Error
from dql.util.text import os_cause


@contextmanager
def whole_file(path: str) -> Iterator[TextIO]:
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A device or pipe cannot be replaced.
            with open(path, "w", encoding="utf-8", newline="") as file:
                yield file
            return
        if os.path.exists(target) and not os.access(target, os.W_OK):
            raise Error(f"cannot write {path}: permission denied")
        # Until it is complete the file has no name, so not even a kill leaves part of it behind.
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=folder) as draft:
            yield draft
            draft.seek(0)
            _put_in_place(draft, os.path.join(folder, f".{name[:100]}.{os.getpid()}.tmp"), target)
    except BrokenPipeError:  # The command knows whether that matters.
        raise
    except OSError as error:
        raise Error(f"cannot write {path}: {os_cause(error)}") from None


def nothing_read(path: str) -> Error:
    """To raise in place of writing a result that no document is behind."""
    return Error(f"no document could be read, so {path} is left as it was")


def refuse_replacing(output: str, inputs: Iterable[str | None]) -> None:
    for each in filter(None, inputs):
        if os.path.realpath(each) == os.path.realpath(output):
            raise Error(f"this command uses {each}, and writing it would destroy it", None, "write to another file")


def _put_in_place(draft: TextIO, beside: str, target: str) -> None:
    try:
        with open(beside, "xb") as copy:
            if os.path.exists(target):
                shutil.copymode(target, beside)
            shutil.copyfileobj(draft.buffer, copy, 1 << 20)
        os.replace(beside, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(beside)
