"""What the Copy buttons give."""

from __future__ import annotations

import os
import re
from typing import Literal

import dql
from dql.language import printer, syntax, writing
from dql.language.parser import parse
from dql.workbench.assertions import assertions_source
from dql.workbench.typed import Typed, Unwritable
from dql.workbench.view_source import view_source

Form = Literal["query", "assert", "view"]
_CHECKS = "checks"  # The folder that the tutorial keeps assertions in.


def copy(session: dql.ConfinedSession, typed: Typed, form: Form) -> dict[str, str]:
    """Its `text`, or the `reason` that there is none. An ASSERT or a View takes a scan, so call it in `superseding`."""
    use = session.use.replace(documents=writing.portable(session.use.documents))
    written = parse(typed.text).statements[0]
    if form == "query":
        return {"text": printer.script([use, written])}
    try:
        if form == "view":
            return {"text": view_source(session, _rows(typed))}
        written = written.statement if isinstance(written, syntax.Explain) else written
        checks = printer.script([written]) if typed.assertion else assertions_source(session, typed.select)
    except Unwritable as error:
        return {"reason": error.message}
    heading = writing.comment(f"{_CHECKS}/test_{_name(use.documents)}.dql")
    moved = use.replace(documents=writing.relocated(use.documents, folder=_CHECKS))
    return {"text": f"{heading}\n{printer.script([moved])}\n{checks}"}


def _rows(typed: Typed) -> syntax.Select:
    """For an ASSERT, a View reads the matches that it judges."""
    if not typed.assertion:
        return typed.select
    if not typed.select.selectors:
        raise Unwritable("an ASSERT with no WHERE selects nothing for a View to read")
    return writing.over_rows(typed.assertion.rows, syntax.built_in(typed.select.span, "text"))


def _name(documents: syntax.Documents) -> str:
    """That of the first folder or archive."""
    path = re.split(r"[^/]*[*?\[]", documents.locations[0].text)[0]
    return re.sub(r"\W+", "_", os.path.basename(os.path.normpath(path)).partition(".")[0]).strip("_") or "pages"
