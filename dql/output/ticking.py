"""A list of strings to tick, on the terminal."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from prompt_toolkit import Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import HSplit, Layout
from prompt_toolkit.output import create_output
from prompt_toolkit.widgets import CheckboxList, Label

from dql.language.errors import Error
from dql.util.text import clipped, printable

_HELP = "Tick strings at the start and the end of the content. Space ticks, Enter finishes, Ctrl-C gives up."


def tick(strings: Sequence[str]) -> list[str]:
    """It draws on standard error, as standard output may be going to a file."""
    if not strings:
        raise Error("the page has no text to tick")
    boxes = CheckboxList([(text, printable(clipped(text, 200))) for text in dict.fromkeys(strings)])
    keys = KeyBindings()

    @keys.add("enter", eager=True)
    def finish(event: KeyPressEvent) -> None:
        event.app.exit(result=list(boxes.current_values))

    @keys.add("c-c")
    def give_up(event: KeyPressEvent) -> None:
        event.app.exit(exception=KeyboardInterrupt)

    application: Application[list[str]] = Application(
        Layout(HSplit([Label(_HELP), boxes])), key_bindings=keys, full_screen=True, output=create_output(sys.stderr)
    )
    return application.run()
