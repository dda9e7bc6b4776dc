"""`.python`: a Python prompt inside the shell."""

from __future__ import annotations

import code
import sys
from collections import deque
from contextlib import suppress
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.output import create_output


class Console(code.InteractiveConsole):
    """Keeps its names and history from one visit to the next."""

    def __init__(self) -> None:
        # The built-in exit() would also close standard input.
        self._names: dict[str, Any] = {"__name__": "__console__", "exit": sys.exit, "quit": sys.exit}
        super().__init__(self._names)
        self._prompt: PromptSession[str] = PromptSession(output=create_output(always_prefer_tty=True))
        self._pasted: deque[str] = deque()

    def visit(self, **names: object) -> None:
        self._names.update(names)
        if "" not in sys.path:  # So that Views can be imported from the working folder.
            sys.path.append("")
        print(f"Python, with {', '.join(names)} at hand. Ctrl-D returns.")
        with suppress(SystemExit):
            self.interact("", "")
        self.resetbuffer()
        self._pasted.clear()

    def raw_input(self, prompt: object = "") -> str:
        if not self._pasted:
            self._pasted.extend(self._prompt.prompt(str(prompt)).split("\n"))
        return self._pasted.popleft()
