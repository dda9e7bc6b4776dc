"""How much of real scrapers' source `dql audit` follows, and whether it matches what BeautifulSoup matches.

`python -m benchmarks.audit_source [--list] [--sites N]`. The packages are downloaded and read, and never imported.
"""

from __future__ import annotations

import argparse
import ast
import re
import subprocess
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup, Tag

import dql
from benchmarks.corpora import DATA, built
from benchmarks.drift_edits import page_text
from dql.checks.engines.matches import nodes_of
from dql.dom.page import Page
from dql.dom.strings import StringNode
from dql.language.errors import Source
from dql.learn.audit.calls import SelectorCall
from dql.learn.audit.reading import read_calls

RECIPES, OLD_RECIPES, COURTS = "recipe-scrapers==15.14.0", "recipe-scrapers==14.52.0", "juriscraper==4.0.1"
_SOUP_METHODS = r"select(_one)?|find(All|_all)?(_(next|previous|parent)s?(_siblings?)?)?"
_METHODS = {RECIPES: _SOUP_METHODS, OLD_RECIPES: _SOUP_METHODS, COURTS: r"xpath|cssselect"}


def sources(requirement: str) -> list[Source]:
    def build(folder: Path) -> None:
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary", ":all:"]
        subprocess.run([*download, "-d", str(folder), requirement], check=True)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extractall(folder)

    folder = built(requirement.replace("==", "-"), build)
    return [Source(path.read_text("utf-8"), str(path.relative_to(folder))) for path in sorted(folder.rglob("*.py"))]


def calls_by_file(files: list[Source], is_apart: bool) -> dict[Source, list[SelectorCall]]:
    found: dict[Source, list[SelectorCall]] = {source: [] for source in files}
    for together in [[source] for source in files] if is_apart else [files]:
        for call in read_calls(*together):
            found[call.span.source].append(call)
    return found


def constant_calls(source: Source, methods: str) -> Iterator[tuple[int, int]]:
    """Where the first argument starts, in each call whose arguments are all literals. It shares no code with DQL."""
    lines = source.text.split("\n")
    for node in ast.walk(ast.parse(source.text)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and not _is_of_a_string(node):
            arguments = [*node.args, *(each.value for each in node.keywords)]
            if re.fullmatch(methods, node.func.attr) and arguments and all(map(_is_literal, arguments)):
                first = [*node.args, *node.keywords][0]
                yield first.lineno, len(lines[first.lineno - 1].encode()[: first.col_offset].decode()) + 1


def _is_of_a_string(call: ast.Call) -> bool:
    """As in `title.find(" Recipe")`, whose argument is no tag's name."""
    match call:
        case ast.Call(ast.Attribute(attr="find"), [ast.Constant(str(text)), *_]):
            return not re.fullmatch(r"[\w:-]*", text)
    return False


def _is_literal(node: ast.expr) -> bool:
    try:
        _literal(node)
    except ValueError:
        return False
    return True


def _literal(node: ast.expr) -> object:
    match node:
        case ast.Call(ast.Attribute(ast.Name("re"), "compile"), arguments, keywords):
            return re.compile(*map(_literal, arguments), **{each.arg: _literal(each.value) for each in keywords})
        case ast.Attribute(ast.Name("re"), flag):
            return re.RegexFlag[flag]
        case ast.Dict(keys, values):
            return dict(zip(map(_literal, keys), map(_literal, values), strict=True))
    return ast.literal_eval(node)


def coverage(requirement: str, files: dict[Source, list[SelectorCall]], is_listed: bool) -> None:
    """A call counts as judged only if it is in every scope that it is reached from."""
    counts: Counter[str] = Counter()
    for source, calls in files.items():
        for place in constant_calls(source, _METHODS[requirement]):
            reasons = [call.skipped for call in calls if (call.span.line, call.span.column) == place]
            outcome = (
                "unlisted" if not reasons else "skipped" if all(reasons) else "partly" if any(reasons) else "judged"
            )
            counts[outcome] += 1
            if is_listed and outcome != "judged":
                print(f"  {source.name}:{place[0]} {outcome}: {max(reasons, default='')}")
    share = counts["judged"] / counts.total()
    print(f"{requirement}: {counts['judged']} of {counts.total()} judged ({share:.1%}); {dict(counts)}")


def replayed(call: SelectorCall, calls: list[SelectorCall], soup: BeautifulSoup) -> list[Tag]:
    """What BeautifulSoup gives for the calls that `scope` and `selector` spell. ValueError if they hold variables."""
    dialects = {each.selector: each.dialect for each in calls} | {call.selector: call.dialect}
    labels = [*filter(None, re.split(r" → (?!\[[-\d:]+\])", call.scope)), call.selector]
    if len(labels) != len(call.probe.hops):
        raise ValueError(call.scope)
    nodes = [soup]
    for place, (label, hop) in enumerate(zip(labels, call.probe.hops, strict=True), 1):
        part = slice(1 if hop.quantifier == "first" and place < len(labels) else None)
        if label not in dialects and (index := re.fullmatch(r"(?s)(.*) → \[(-?\d*)(:(-?\d*))?\]", label)):
            label, start = index[1], int(index[2] or 0)
            part = slice(start, int(index[4]) if index[4] else None if index[3] else start + 1 or None)
        nodes = [found for node in nodes for found in _run(label, dialects.get(label), node)[part]]
    return nodes


def _run(label: str, dialect: str | None, node: Tag) -> list[Tag]:
    if dialect == "select":
        return node.select(label)
    if dialect == "tag":
        return node.find_all(label)
    if label == "parent":
        return [node.parent]
    if label in ("children", "next_siblings", "previous_siblings", "descendants"):
        return [each for each in getattr(node, label) if each.name]
    if dialect is None:
        raise ValueError(label)
    call = ast.parse(label if dialect == "move" else f"find_all({label.removeprefix('find_all()')})").body[0].value
    named = {each.arg: _literal(each.value) for each in call.keywords}
    found = getattr(node, call.func.id)(*map(_literal, call.args), **named)
    return found if isinstance(found, list) else [] if found is None else [found]


def _theirs(nodes: list[Tag]) -> list[object]:
    return [_node(each.name, each.attrs, "") if each.name else _node(None, {}, str(each)) for each in nodes]


def _ours(call: SelectorCall, page: Page) -> list[object]:
    return [
        _node(None, {}, each.text)
        if type(each) is StringNode
        else _node(page.tree.tag(each), page.tree.attributes(each), "")
        for each in nodes_of(call.probe, page)
    ]


def _node(tag: str | None, attributes: dict, text: str) -> object:
    """Without the parsers' habits: a bare attribute's value, and white space."""
    values = {name: "".join("".join(value).split()) for name, value in attributes.items()}
    return tag, {name: value for name, value in values.items() if value not in ("", name)}, "".join(text.split())


def agreement(files: dict[Source, list[SelectorCall]], folder: str, glob: str, sites: int | None, listed: bool) -> None:
    """recipe-scrapers parses with html.parser. Where that differs, the same calls on lxml's tree tell why."""
    counts: Counter[str] = Counter()
    for site in sorted((DATA / "modern" / folder).iterdir())[:sites]:
        host = re.compile(rf"""def host\([^)]*\):\s+return ["'](www\.)?{re.escape(site.name)}["']""")
        calls = [call for source, found in files.items() if host.search(source.text) for call in found if call.probe]
        counts["sites"] += bool(calls)
        for path in sorted(site.glob(glob))[:2] if calls else ():
            text = page_text(path)
            page, soup = dql.parse(text, engine="lxml")._page, BeautifulSoup(text, "html.parser")
            for call in calls:
                try:
                    theirs = _theirs(replayed(call, calls, soup))
                except ValueError:
                    counts["not replayed"] += 1
                    continue
                ours = _ours(call, page)
                if ours == theirs:
                    counts["equal" if ours else "both empty"] += 1
                    continue
                is_tree = ours == _theirs(replayed(call, calls, BeautifulSoup(text, "lxml")))
                counts[outcome := "the trees differ" if is_tree else "different"] += 1
                if listed:
                    where = f"{call.span.source.name}:{call.span.line}"
                    print(f"  {where} on {path.name}: {outcome}, {len(ours)} for {len(theirs)}: {call.selector}")
    print(f"modern/{folder}: {dict(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="name each call that is skipped, or that differs")
    parser.add_argument("--sites", type=int, help="compare matches on only this many sites")
    parser.add_argument("--apart", action="store_true", help="read each file by itself, so that no import is followed")
    options = parser.parse_args()
    read = {name: calls_by_file(sources(name), options.apart) for name in _METHODS}
    for name, files in read.items():
        coverage(name, files, options.list)
    for name, folder, glob in ((RECIPES, "sites", "*.gz"), (OLD_RECIPES, "redesigns", "old.*")):
        agreement(read[name], folder, glob, options.sites, options.list)


if __name__ == "__main__":
    main()
