"""What was typed, kept across runs, less the credentials of URLs, in a file that only its owner can read."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from dql.output import messages
from dql.util.credentials import masked
from dql.util.text import os_cause


class _ForgivingHistory(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):  # A full disk must not cost the statement.
            super().store_string(masked(string))


def open_history() -> History:
    path = Path(os.environ.get("DQL_HISTORY") or user_state_path("dql") / "history")
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except OSError as error:
        messages.note(f"history will not be kept: {path}: {os_cause(error)}")
        return InMemoryHistory()
    return _ForgivingHistory(path)
