"""A result as Jupyter shows it."""

from __future__ import annotations

from html import escape

from dql.execution.results import Rows
from dql.output.cells import text_batches
from dql.util.text import clipped, printable


def html_table(stream: Rows, diagnostics: list[str]) -> str:
    heading = "".join(f"<th>{_text(name)}</th>" for name in stream.columns)
    rows = (
        "".join("<td><i>NULL</i></td>" if cell is None else f"<td>{_text(cell)}</td>" for cell in row)
        for batch in text_batches(stream)
        for row in batch
    )
    # The classes keep MathJax from reading two prices in dollars as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{heading}</tr></thead>'
        f"<tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table>"
        + "".join(f"<p>{_text(remark)}</p>" for remark in diagnostics)
    )


def _text(text: str) -> str:
    return escape(printable(clipped(text, 300)))
