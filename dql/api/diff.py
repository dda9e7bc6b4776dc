"""`dql.diff`: how one select's rows differ between two sets of documents, or from a saved result."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from dql.api.options import Path
from dql.api.result import Result
from dql.api.retargeting import Answer, OneSelect
from dql.database import Database
from dql.execution.comparable import Columns, from_json, height, is_filled, text_of
from dql.execution.differences import SHAPE, Key, Side, differences
from dql.execution.results import Rows
from dql.language.errors import Error
from dql.output.formats import format_of
from dql.output.snapshots import Snapshot, columns_of
from dql.scan.log import Log
from dql.sources.relative import SetNames
from dql.sources.urls import is_url
from dql.util.interruption import interruptible
from dql.util.text import clipped, nearest, printable

Documents = Path | Iterable[Path]


class Fill(NamedTuple):
    filled: int  # The rows whose value is not NULL, blank or an empty list.
    total: int


class FillRate(NamedTuple):
    """A side is None if it lacks the column."""

    column: str
    old: Fill | None
    new: Fill | None


class Diff(Result):
    """A row for each row or column that was added or removed, and for each value that changed."""

    def __init__(self, rows: Rows, fill_rates: list[FillRate]) -> None:
        super().__init__(rows)
        self.fill_rates = fill_rates

    @property
    def is_same(self) -> bool:
        """Whether nothing differs and every document was read."""
        return not len(self) and not self.errors


def diff(
    query: str,
    old: Documents,
    new: Documents,
    key: str | Iterable[str] = (),
    *,
    path: Path | None = None,
    parameters: Mapping[str, Any] | None = None,
    **options: Any,
) -> Diff:
    """Compare the rows of `query`, which came from `path`. `old` may be a saved result. `options` are `connect`'s."""
    select, log = OneSelect(query, parameters or {}, path), Log()
    wanted = [key] if isinstance(key, str) else list(key)
    snapshot = _snapshot(old)
    with interruptible(), closing(Database()) as database:
        with _unless_saved(old, "a saved result cannot be compressed, so unpack it first"):
            before = None if snapshot else select.run(old, options, log)
        with _unless_saved(new, "only OLD may be a saved result; NEW is the pages to run the select on"):
            after = select.run(new, options, log)
        if snapshot:
            earlier, later = snapshot.beside(after.result.stream())
            _require_shared_columns(snapshot, earlier, later)
        else:
            assert before
            earlier, later = columns_of(before.result.stream()), columns_of(after.result.stream())
        if not height(earlier) and not height(later):
            raise _nothing_to_compare("neither side has any rows", log)
        docs = _document_columns(earlier, later, after.names)
        _name_below_sets(docs, earlier, later, before, after)
        sides = Side(before.title if before else str(old), earlier), Side(after.title, later)
        found = differences(*sides, _key(wanted, docs, *sides), database)
        if not len(found) and _has_no_values(later, docs, after.result):
            raise _nothing_to_compare("the select finds no value on either side", log)
        rates = [FillRate(name, _fill(earlier, name), _fill(later, name)) for name in later | earlier]
        return Diff(Rows(SHAPE, [found], log), [rate for rate in rates if rate.column not in docs])


def _snapshot(old: Documents) -> Snapshot | None:
    if not isinstance(old, str | os.PathLike):
        return None
    path = os.path.expanduser(old)
    is_pattern = "*" in path and not os.path.lexists(path)
    return Snapshot(path) if format_of(path) and not (os.path.isdir(path) or is_url(path) or is_pattern) else None


@contextmanager
def _unless_saved(documents: Documents, rule: str) -> Iterator[None]:
    """A file of rows is tried as pages first, since the script may read it with PAGES(…)."""
    try:
        yield
    except Error as error:
        if isinstance(documents, str | os.PathLike) and error.message.endswith(", not a page"):
            path = os.path.expanduser(documents)
            if os.path.isfile(path) and (format_of(path) or format_of(os.path.splitext(path)[0])):
                raise Error(f"{error.message}: {rule}", None, *error.hints) from None
        raise


def _require_shared_columns(snapshot: Snapshot, earlier: Columns, later: Columns) -> None:
    if earlier.keys().isdisjoint(later):
        hints = [f"it has: {_listed(earlier)}", f"the select has: {_listed(later)}"]
        raise Error(f"{snapshot.path} has none of the select's columns", None, *hints)


def _listed(columns: Columns) -> str:
    return printable(clipped(", ".join(columns), 200))


def _nothing_to_compare(reason: str, log: Log) -> Error:
    hints = [*(error.message for error in log.errors[:3]), *map(printable, log.notes)]
    advice = "check its selectors; to require that nothing matches, use ASSERT COUNT(*) = 0"
    return Error(f"{reason}, so there is nothing to compare", None, *hints, advice)


def _has_no_values(columns: Columns, docs: list[str], result: Result) -> bool:
    """As when no selector matches: there are rows, but only of NULLs, empty lists and counts of 0."""
    others = [
        (values, ("[]", "{}", "0") if type_ in ("BIGINT", "HUGEINT") else ("[]", "{}"))
        for (name, values), type_ in zip(columns.items(), result.types, strict=True)
        if name not in docs
    ]
    return bool(others) and all(not value or value.normal in empty for values, empty in others for value in values)


def _document_columns(earlier: Columns, later: Columns, names: SetNames) -> list[str]:
    """Told by their values, as `doc AS page` and joins rename them. `doc` itself comes first."""
    found = []
    for name, values in later.items():
        if name not in earlier or not (any(values) or name.lower() == "doc"):
            continue
        if all((text := text_of(value)) and text in names for value in set(values) if value):
            found.append(name)
    return sorted(found, key=lambda name: name.lower() != "doc")


def _name_below_sets(docs: list[str], earlier: Columns, later: Columns, before: Answer | None, after: Answer) -> None:
    old, new = (
        {text for name in docs for value in set(columns[name]) if (text := text_of(value))}
        for columns in (earlier, later)
    )
    new_names = {name: after.names.below(name) for name in new}
    if after.names.is_one_page(new) and (before.names.is_one_page(old) if before else len(old) == 1):
        old_names = dict(zip(old, new_names.values(), strict=True))  # Two pages are a pair, whatever their names.
    else:
        old_names = {name: before.names.below(name) for name in old} if before else after.names.guess_below(old, new)
    for columns, names in ((earlier, old_names), (later, new_names)):
        renamed = {from_json(name): from_json(below) for name, below in names.items()}
        for name in docs:
            columns[name] = [value and renamed.get(value, value) for value in columns[name]]


def _key(wanted: list[str], docs: list[str], old: Side, new: Side) -> Key:
    if wanted:
        names = [part for name in wanted for part in ([name] if name in new.columns else name.split(","))]
        return Key(list(dict.fromkeys(_key_column(name.strip(), old, new) for name in names)))
    if not docs and max(height(old.columns), height(new.columns)) > 1:
        subject = f"{old.name} has" if "doc" in new.columns.keys() - old.columns.keys() else "these rows have"
        hint = f"name the columns that tell rows apart with --key; there are: {_listed(new.columns)}"
        raise Error(f"{subject} no doc, so there is no default key", None, hint)
    return Key(docs[:1], with_place=True)


def _key_column(name: str, old: Side, new: Side) -> str:
    name = name if name in new.columns else next((each for each in new.columns if each.lower() == name.lower()), name)
    for subject, columns in (("the select", new.columns), (old.name, old.columns)):
        if name not in columns:
            guesses = [f"did you mean {printable(guess)}?"] if (guess := nearest(name, columns)) else []
            raise Error(f"{subject} has no column {name} for a key", None, *guesses, f"it has: {_listed(columns)}")
    return name


def _fill(columns: Columns, name: str) -> Fill | None:
    return Fill(sum(map(is_filled, columns[name])), height(columns)) if name in columns else None
