"""Several output files, which appear together or not at all, and replace nothing."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from dql.language.errors import Error
from dql.util.text import os_cause


def write_new_files(folder: str, files: Mapping[str, str]) -> None:
    target = Path(os.path.realpath(folder))
    if taken := [name for name in files if os.path.lexists(target / name)]:
        raise Error(f"{os.path.join(folder, taken[0])} exists already", None, "remove it, or choose another folder")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        is_new = not target.exists()
        with tempfile.TemporaryDirectory(prefix=".dql-", dir=target.parent if is_new else target) as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            for name, text in files.items():
                (draft / name).write_text(text, "utf-8", "surrogateescape")
            if is_new:
                draft.rename(target)
                return
            with ExitStack() as undo:
                for name in files:
                    undo.callback((draft / name).rename(target / name).unlink)
                undo.pop_all()
    except OSError as error:
        raise Error(f"cannot write {folder}: {os_cause(error)}") from None
