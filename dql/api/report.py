"""What `Session.check` returns."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from typing import TextIO

from dql.checks.outcome import Outcome
from dql.checks.reports import machine, text
from dql.language.errors import DocumentError, Error
from dql.output.screen import Screen


class CheckFailed(Error, AssertionError):
    """Some assertion did not pass. `report` has them all."""

    def __init__(self, report: Report) -> None:
        super().__init__(text.tally(report))
        self.args = (report,)
        self.report = report

    def __str__(self) -> str:
        missed = Report([outcome for outcome in self.report if outcome.status in ("fail", "error")])
        return f"{self.message}\n{missed.text(with_tally=False)}".rstrip()


class Report:
    def __init__(self, assertions: list[Outcome]) -> None:
        self.assertions = assertions
        self.errors: list[DocumentError] = []
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.assertions)

    def __bool__(self) -> bool:
        """So that `assert session.check(…)` means what it says."""
        return self.exit_status == 0

    def __repr__(self) -> str:
        return self.text()

    @property
    def exit_status(self) -> int:
        statuses = {outcome.status for outcome in self}
        return 2 if "error" in statuses or self.errors else int("fail" in statuses)

    def raise_for_failures(self) -> None:
        __tracebackhide__ = True
        if not self:
            raise CheckFailed(self)

    def write(self, file: TextIO, with_tally: bool = True) -> None:
        """As text, in colour if the file is a terminal."""
        screen = Screen(file)
        for outcome in self:
            text.write_outcome(outcome, screen)
        if with_tally:
            screen.print("\n" + text.tally(self))

    def text(self, with_tally: bool = True) -> str:
        self.write(written := io.StringIO(), with_tally)
        return written.getvalue()

    def json(self) -> str:
        notes = list(dict.fromkeys(self.notes))
        return json.dumps({"assertions": [machine.as_data(outcome) for outcome in self], "notes": notes}) + "\n"

    def jsonl(self) -> str:
        return "".join(json.dumps(machine.as_data(outcome)) + "\n" for outcome in self)

    def junit(self) -> str:
        return machine.junit(self.assertions)

    def github(self) -> str:
        return "".join(line + "\n" for line in machine.github(self.assertions))

    def html(self) -> str:
        """The grid and the source excerpts need `for_report=True` in the check."""
        from dql.checks.reports.page import html_report

        return html_report(self.assertions, self.notes)
