"""The entry point: picks the command, and turns whatever ends it into an exit status."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from dql.cli import messages
from dql.cli.query import COMMANDS, query
from dql.language.errors import Error


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that clean-ups run.
    gc.set_threshold(50_000)  # Imports and rows make many objects and few cycles.
    status = run(sys.argv[1:])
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
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python would try again to flush standard output as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 0
        messages.error(Error(str(error)))
    return 2
