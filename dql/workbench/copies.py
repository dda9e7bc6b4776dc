"""What the Copy buttons give."""

from __future__ import annotations

import dql
from dql.language import printer, syntax
from dql.language.parser import parse
from dql.workbench.spread import Spread
from dql.workbench.typed import Typed
from dql.workbench.view_source import view_source


def copies(session: dql.ConfinedSession, typed: Typed, spread: Spread) -> dict[str, dict[str, str]]:
    """For each form, its `text`, or the `reason` that there is none."""

    def script(*statements: syntax.Statement) -> dict[str, str]:
        return {"text": printer.script([session.use, *statements])}

    written = parse(typed.text).statements[0]
    assertions = [written] if isinstance(written, syntax.Assert) else spread.assertions()
    try:
        view = {"text": view_source(typed.select, spread.documents_by_count)}
    except dql.Error as error:
        view = {"reason": error.message}
    no_assertion = {"reason": "nothing was found to assert"}
    return {"query": script(written), "assert": script(*assertions) if assertions else no_assertion, "view": view}
