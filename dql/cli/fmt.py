"""`dql fmt`."""

from __future__ import annotations

import sys

import click

from dql.api.files import read_script, script_files
from dql.cli import messages
from dql.language.errors import Error
from dql.language.formatter import formatted
from dql.output.files import whole_file


@click.command()
@click.argument("files", metavar="FILES_OR_FOLDERS...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing, and name the files that would change.")
def fmt(files: tuple[str, ...], check: bool) -> int:
    """Rewrite scripts in one layout, keeping their comments. - reads standard input and writes standard output.

    Exit status: 0 fine, 1 --check found a file to change, 2 an error. A file with an error is left as it is.
    """
    status = 0
    for path in [*map(str, script_files(each for each in files if each != "-")), *["-"] * ("-" in files)]:
        try:
            before = read_script(path)
            after = formatted(before, "query" if path == "-" else path)
            after = after.replace("\n", "\r\n") if "\r\n" in before else after
            after = "\ufeff" * before.startswith("\ufeff") + after
            if check and after != before:
                messages.note(f"{'standard input' if path == '-' else path} would change")
                status = max(status, 1)
            elif path == "-" and not check:
                sys.stdout.write(after)
            elif after != before:
                with whole_file(path) as file:
                    file.write(after)
        except Error as error:
            messages.error(error)
            status = 2
    return status
