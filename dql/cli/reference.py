"""`dql reference`."""

from __future__ import annotations

import textwrap
from itertools import groupby

import click

import dql
from dql.api.reference import reference_entries
from dql.cli.options import plugin_option

_PREFACE = """# Reference

`dql reference --markdown` writes this page. [The language](language.md#values) and
[Selectors](selectors.md) explain the entries."""


@click.command()
@click.argument("word", default="")
@click.option("--markdown", is_flag=True, help="As a page of the manual.")
@plugin_option
def reference(word: str, markdown: bool) -> int:
    """List the pseudo-classes and values, or those that mention WORD."""
    entries = [entry for entry in reference_entries() if word.lower() in f"{entry.usage} {entry.summary}".lower()]
    if not entries:
        raise dql.Error(f"no pseudo-class or value mentions {word}")
    sections = []
    for section, members in groupby(entries, lambda entry: entry.section):
        rows = [([each.usage for each in alike], text) for text, alike in groupby(members, lambda each: each.summary)]
        sections.append((_table if markdown else _listing)(section, rows))
    print("\n\n".join([_PREFACE] * markdown + sections))
    return 0


def _table(section: str, rows: list[tuple[list[str], str]]) -> str:
    cells = [(", ".join(f"`{usage}`" for usage in usages), text.replace("<", "\\<")) for usages, text in rows]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells]
    return "\n".join([f"## {section}", "", "| Form | Means |", "|---|---|", *lines])


def _listing(section: str, rows: list[tuple[list[str], str]]) -> str:
    lines = [section]
    for usages, text in rows:
        forms = " ".join(usages)
        if len(forms) > 26:
            lines += textwrap.wrap(forms, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
            forms = ""
        lines.append(f"  {forms:27}{text}")
    return "\n".join(lines)
