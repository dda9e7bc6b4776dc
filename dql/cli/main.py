"""The entry point: picks the command, and turns whatever ends it into an exit status."""

from __future__ import annotations

import gc
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from dql.cli import messages, streams
from dql.cli.query import COMMANDS, query
from dql.language.errors import Error
from dql.util.interruption import interrupt


def main() -> NoReturn:
    streams.prepare()
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        interrupt()
        raise KeyboardInterrupt  # So that clean-ups run.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    gc.set_threshold(50_000)  # Imports and rows make many objects and few cycles.
    try:
        status = run(sys.argv[1:])
    except BaseException:  # A compiled library may pass the interruption on as an error of its own.
        if not received:
            raise
    if received:
        status = 128 + received[0]
    gc.freeze()  # Spares the interpreter a last sweep.
    sys.exit(status)


def run(arguments: list[str]) -> int:
    command, name = query, "dql"
    try:
        if arguments and arguments[0] in COMMANDS:
            command = getattr(import_module(f"dql.cli.{arguments[0]}"), arguments[0])
            name = f"dql {arguments.pop(0)}"
        with command.make_context(
            name, arguments, help_option_names=["-h", "--help"], max_content_width=100
        ) as context:
            status: int = command.invoke(context)
        sys.stdout.flush()
        return status
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as mistake:
        messages.error(Error(mistake.format_message(), None, f"see {name} --help"))
    except Error as error:
        messages.error(error)
    except OSError as error:
        streams.discard(1)  # Or Python would try again to flush standard output as it exits.
        messages.error(Error(str(error)))
    return 2
