"""`dql learn`."""

from __future__ import annotations

import json
import sys
from typing import Any

import click

import dql
from dql.api.files import read_script
from dql.cli import messages
from dql.cli.options import documents_argument, open_session, reading_options
from dql.interactive.learnt import summary
from dql.language.errors import Error


class _Command(click.Command):
    """Lets --field and --essence take every word up to the next option, which click cannot."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name for each in self.get_params(ctx) for name in each.opts if name.startswith("-")}
        spread, taking = [], ""
        for word in args:
            if word.partition("=")[0] in options or (word.startswith("--") and word[2:3].isalpha()):
                taking = word if word in ("--field", "--essence") else ""
                spread += {"--field": [], "--essence": ["--essence="]}.get(word, [word])
            elif taking == "--essence" or (taking and ("=" in word or args[args.index(word) - 1] == taking)):
                spread.append(f"{taking}={word}")
            else:
                spread.append(word)
        return super().parse_args(ctx, spread)


def _fields(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    values: dict[str, list[str]] = {}
    for each in given:
        name, equals, value = each.partition("=")
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not {each!r}")
        values.setdefault(name, []).append(value)
    return {name: listed if len(listed) > 1 else listed[0] for name, listed in values.items()}


@click.command(cls=_Command)
@documents_argument
@click.option("--page", metavar="P", help="The page that the values are on: its path or its file name.")
@click.option(
    "--field",
    "fields",
    metavar="NAME=VALUE...",
    multiple=True,
    callback=_fields,
    help="A column, and its value on that page. A repeated name makes a list.",
)
@click.option(
    "--node",
    "nodes",
    metavar="NAME=SELECTOR",
    multiple=True,
    callback=_fields,
    help="A column, and the node on that page that holds its value.",
)
@click.option("--records", is_flag=True, help="The values are those of one item that repeats; give a row an item.")
@click.option(
    "--essence", metavar="[STRING]...", multiple=True, help="Strings in the page's content; with none, tick them."
)
@click.option("--examples", metavar="F.json", help='Values on several pages: {"page": {"field": "value"}}.')
@reading_options
def learn(
    page: str | None,
    fields: dict[str, Any],
    nodes: dict[str, Any],
    records: bool,
    essence: tuple[str, ...],
    examples: str | None,
    **options: Any,
) -> int:
    """Print a script that reads from every page what you see on one.

    \b
      dql learn ./shop --page 1.html --field name='Brass cleat' --field price=12.50 > shop.dql
      dql learn ./news --page 1.html --essence 'The first words' 'the last words'

    Coverage, confidence and the pages most worth labelling next, go to standard error.
    """
    fields = _with_nodes(fields, nodes)
    if sum(map(bool, (fields, essence, examples))) != 1:
        raise click.UsageError("give one of --field NAME=VALUE (or --node), --essence STRING and --examples F.json")
    if bool(page) == bool(examples):
        raise click.UsageError("--examples names its own pages" if page else "say which page with --page P")
    if records and essence:
        raise click.UsageError("--records goes with --field or --examples")
    with open_session(options) as session:
        if page and essence:
            strings = list(filter(None, essence)) or _ticked(page, session)
            learnt = dql.learn_essence(None, page, strings, session=session)
        else:
            labels = _read(examples) if examples else {str(page): fields}
            learnt = (dql.learn_records if records else dql.learn_fields)(None, labels, session=session)
    print(learnt.script, end="", flush=True)
    print(summary(learnt), file=sys.stderr)
    messages.notes_and_errors(learnt.notes, [*learnt.errors, *learnt.refused.values()])
    return 2 if learnt.errors or learnt.refused else 0


def _with_nodes(fields: dict[str, Any], nodes: dict[str, Any]) -> dict[str, Any]:
    """A name that both options give is that value in that node."""
    merged = dict(fields)
    for name, selectors in nodes.items():
        if isinstance(selectors, str) and isinstance(fields.get(name, ""), str):
            merged[name] = {"node": selectors} | ({"text": fields[name]} if name in fields else {})
        elif name in fields:
            raise click.UsageError(f"give the items of {name} either by --field or by --node")
        else:
            merged[name] = [{"node": each} for each in selectors]
    return merged


def _read(path: str) -> Any:
    text = read_script(path)
    try:
        return json.loads(text, parse_float=str, parse_int=str)  # 12.50 must keep its 0.
    except (ValueError, RecursionError) as problem:
        raise Error(f"{path} is not JSON: {problem}") from None


def _ticked(page: str, session: dql.Session) -> list[str]:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise click.UsageError("give --essence some strings; ticking them needs a terminal")
    from dql.output.ticking import tick

    return tick([each.text for each in dql.page_strings(None, page, session=session)])
