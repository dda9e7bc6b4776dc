"""The formats that programs read."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator
from typing import BinaryIO, TextIO

from dql.database import Database, reported_at
from dql.execution.results import Rows
from dql.language.lowering import is_number
from dql.output.cells import Cells, as_text, text_batches, texts
from dql.planner.sql import is_number_type
from dql.util.text import plural, printable, quoted

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_MARKS = r"\\`*\[\]<>|&~$"
_MARKDOWN = re.compile(rf"[{_MARKS}]|(?<![^\W_])_|_(?![^\W_])")
_MAYBE_MARKDOWN = re.compile(f"[{_MARKS}_]")  # Several times as fast, and most cells have none.


def write_jsonl(stream: Rows, file: TextIO) -> None:
    for objects in _json_batches(stream):
        file.write("\n".join(objects) + "\n")
        file.flush()


def write_json(stream: Rows, file: TextIO) -> None:
    opening = "[\n"
    for objects in _json_batches(stream):
        file.write(opening + ",\n".join(objects))
        opening = ",\n"
    file.write("\n]\n" if opening == ",\n" else "[]\n")


def _json_batches(stream: Rows) -> Iterator[list[str]]:
    fields = ", ".join(f"{quoted(name)} := #{n}" for n, name in enumerate(stream.columns, 1))
    has_floats = any("DOUBLE" in type_ or "FLOAT" in type_ or "JSON" in type_ for type_ in stream.types)
    for batch in texts(stream, f"CAST(to_json(struct_pack({fields})) AS VARCHAR)"):
        yield list(map(_finite, batch)) if has_floats else batch


def _finite(text: str) -> str:
    """JSON has no NaN or Infinity."""
    if "NaN" not in text and "Infinity" not in text:
        return text
    return json.dumps(json.loads(text, parse_constant=lambda _: None), ensure_ascii=False, separators=(",", ":"))


def write_delimited(stream: Rows, file: TextIO, delimiter: str, exact: bool) -> None:
    writer = csv.writer(_UnixLines(file), delimiter=delimiter)
    texts = [] if exact else [n for n, type_ in enumerate(stream.types) if not is_number_type(type_)]
    guarded = 0

    def guard(row: Cells) -> list[str | None]:
        nonlocal guarded
        cells = list(row)
        for n, cell in enumerate(row):
            if cell and FORMULA.match(cell) and not is_number(cell):
                cells[n] = "'" + cell
                guarded += 1
        return cells

    heading = [tuple(stream.columns) if exact else guard(tuple(stream.columns))]
    for batch in text_batches(stream):
        risky = {place for n in texts for place, row in enumerate(batch) if FORMULA.match(row[n] or "")}
        writer.writerows([*heading, *(guard(row) if place in risky else row for place, row in enumerate(batch))])
        heading = []
    writer.writerows(heading)
    if guarded:
        cells = plural(guarded, "cell")
        stream.notes.append(f"put ' before {cells} that a spreadsheet would run as a formula; --exact turns this off")


class _UnixLines:
    """Ends rows with LF. The writer itself keeps CRLF, as only then does it quote a cell that holds a CR."""

    def __init__(self, file: TextIO) -> None:
        self._write = file.write

    def write(self, row: str) -> int:
        return self._write(row[:-2] + "\n")


def write_markdown(stream: Rows, file: TextIO) -> None:
    def line(cells: Cells) -> str:
        return "| " + " | ".join([_markdown_cell(cell) if cell else "" for cell in cells]) + " |\n"

    rule = "".join("| --: " if is_number_type(type_) else "| --- " for type_ in stream.types) + "|\n"
    heading = line(tuple(stream.columns)) + rule
    for batch in text_batches(stream):
        file.write(heading + "".join(map(line, batch)))
        heading = ""
    file.write(heading)


def _markdown_cell(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", text) if _MAYBE_MARKDOWN.search(text) else text
    return escaped if escaped.isprintable() else printable(re.sub(r"\r\n?|\n", "<br>", escaped), _entity)


def _entity(character: str) -> str:
    return f"&#{ord(character)};"


def write_raw(stream: Rows, file: TextIO) -> None:
    cells = ", ".join(f"coalesce({cell}, '')" for cell in as_text(stream)[stream.shape.implied_doc :])
    for batch in texts(stream, f"concat_ws(chr(9), {cells})"):
        file.write("\n".join(batch) + "\n")
        file.flush()


def write_parquet(stream: Rows, file: BinaryIO) -> None:
    """DuckDB writes a file from one query, so batches become parts, and the parts the file."""
    import shutil
    import tempfile

    # Parquet has no HUGEINT, which SUM gives, and DuckDB would round it to a double.
    columns = ", ".join(
        f"{f'CAST(#{n} AS DECIMAL(38))' if type_ == 'HUGEINT' else f'#{n}'} AS {quoted(name)}"
        for n, (name, type_) in enumerate(zip(stream.columns, stream.types, strict=True), 1)
    )
    with tempfile.TemporaryDirectory(prefix="dql-") as folder, reported_at(None):
        parts: list[str] = []
        for batch in stream.batches:
            parts.append(f"{folder}/{len(parts)}.parquet")
            batch.project(columns).to_parquet(parts[-1])
        if len(parts) > 1:
            with Database().connection as connection:
                connection.execute("SET threads = 1")  # More would buffer row groups to keep their order.
                connection.read_parquet(parts).to_parquet(whole := f"{folder}/whole.parquet")
            parts = [whole]
        with open(parts[0], "rb") as written:
            shutil.copyfileobj(written, file)
