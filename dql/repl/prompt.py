"""The line editor: prompt_toolkit, given DQL's colours, completions and idea of a finished entry."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, ThreadedCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout.processors import HighlightMatchingBracketProcessor
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.output import create_output
from prompt_toolkit.styles import Style

from dql.repl.completion import Knowledge, suggest
from dql.repl.history import open_history
from dql.repl.tokens import Scanner
from dql.util.text import clipped, printable

# The terminal's own palette, so that it suits light and dark themes alike.
_COLOURS = {
    "bold ansiblue": "keyword command reader",
    "ansigreen": "string unclosed path",
    "ansicyan": "tag id class attribute",
    "ansimagenta": "pseudo value expansion parameter",
    "ansiyellow": "number",
    "italic ansibrightblack": "comment block",
}
_STYLE = {f"dql-{kind}": colour for colour, kinds in _COLOURS.items() for kind in kinds.split()} | {"prompt": "bold"}


def make_prompt(knowledge: Callable[[], Knowledge], toolbar: Callable[[], str]) -> PromptSession[str]:
    commands = knowledge().commands
    return PromptSession(
        "dql> ",
        multiline=True,
        prompt_continuation="  …> ",
        key_bindings=_keys(commands),
        lexer=_Colours(commands),
        style=Style.from_dict(_STYLE),
        input_processors=[HighlightMatchingBracketProcessor("[](){}")],
        completer=ThreadedCompleter(_Completions(knowledge)),
        history=open_history(),
        auto_suggest=AutoSuggestFromHistory(),
        enable_open_in_editor=True,
        enable_suspend=True,
        tempfile_suffix=".dql",
        bottom_toolbar=toolbar,
        refresh_interval=0.5,  # The toolbar follows the index.
        output=create_output(always_prefer_tty=True),
    )


def list_folder(folder: str) -> list[str]:
    try:
        with os.scandir(os.path.expanduser(folder or ".")) as entries:
            return [entry.name + "/" * entry.is_dir() for entry in entries]
    except (OSError, ValueError):
        return []


def _keys(commands: Collection[str]) -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=has_focus("DEFAULT_BUFFER"))
    def run_or_continue(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif all(entry.is_finished for entry in Scanner(buffer.text, commands).entries):
            buffer.validate_and_handle()
        else:
            buffer.newline()

    return keys


class _Colours(Lexer):
    def __init__(self, commands: Collection[str]) -> None:
        self._commands = commands

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        tokens = Scanner(document.text, self._commands).tokens
        lines = list(split_lines([(f"class:dql-{token.kind}", token.text) for token in tokens]))
        return lambda number: lines[number] if number < len(lines) else []


class _Completions(Completer):
    def __init__(self, knowledge: Callable[[], Knowledge]) -> None:
        self._knowledge = knowledge

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor
        for each in suggest(before, self._knowledge()):
            # Unasked, a menu opens only on a word that has been begun and is not yet whole.
            if complete_event.completion_requested or (each.replaces and not before.endswith(each.text)):
                label = clipped(printable(each.label or each.text), 40)
                yield Completion(each.text, -each.replaces, label, clipped(printable(each.help), 70))
