"""`.pick`: from ticked strings to a query."""

from __future__ import annotations

from contextlib import closing

import dql
from dql.interactive.learnt import summary
from dql.output.ticking import tick
from dql.repl.shell import Shell


def pick(shell: Shell, page: str) -> None:
    session = shell.session
    page = page or _first_page(session)
    strings = tick([each.text for each in dql.page_strings(None, page, session=session)])
    learnt = dql.learn_essence(None, page, strings, session=session)
    for line in summary(learnt).splitlines():
        shell.display.say(line)
    shell.draft = " ".join(line.strip() for line in learnt.query.splitlines()) + ";"


def _first_page(session: dql.Session) -> str:
    with closing(session.stream("SELECT doc LIMIT 1", keep_last=False)) as streams:
        rows = dql.Result(next(streams)).rows
    if not rows:
        raise dql.Error("no document could be read")
    return str(rows[0][0])
