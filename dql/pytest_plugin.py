"""Collects test_*.dql for pytest, a test an assertion. Nothing else of DQL loads until one is found."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import dql
from dql.api.files import assertions_in

if TYPE_CHECKING:
    from dql import Outcome, Session

_OUTCOMES = pytest.StashKey["dict[str, list[Outcome] | dql.Error]"]()


class HypothesisWarning(UserWarning):
    """An assertion with ELSE WARN missed."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("dql")
    group.addoption("--dql-from", action="append", metavar="DOCS", help="The default documents; wins over USE.")
    group.addoption("--dql-param", action="append", default=[], metavar="NAME=VALUE", help="Bind $NAME.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ScriptFile | None:
    if file_path.suffix == ".dql" and (file_path.name.startswith("test_") or parent.session.isinitpath(file_path)):
        return ScriptFile.from_parent(parent, path=file_path)
    return None


@pytest.fixture(name="dql")
def dql_session(request: pytest.FixtureRequest) -> Iterator[Session]:
    """A fresh DQL session, with `query` and `check`."""
    with _connect(request.config) as session:
        yield session


class ScriptFile(pytest.File):
    def collect(self) -> Iterator[Assertion]:
        from dql.reports.names import distinct

        try:
            headings = assertions_in(os.path.relpath(self.path), **_parameters(self.config))
        except dql.Error as error:
            raise self.CollectError(f"error: {error}") from None
        if not headings:
            raise self.CollectError("error: this file holds no ASSERT")
        names = distinct([name.replace("::", ":") for name, _ in headings])  # A test's id splits at ::.
        for place, (name, heading) in enumerate(zip(names, headings, strict=True)):
            yield Assertion.from_parent(self, name=name, place=place, line=heading.line)


class Assertion(pytest.Item):
    def __init__(self, *, place: int, line: int, **node: Any) -> None:
        super().__init__(**node)
        self._place = place
        self._line = line

    def runtest(self) -> None:
        if _OUTCOMES not in self.config.stash:
            paths = dict.fromkeys(item.path for item in self.session.items if isinstance(item, Assertion))
            self.config.stash[_OUTCOMES] = _check(self.config, list(map(os.path.relpath, paths)))
        outcomes = self.config.stash[_OUTCOMES][str(self.path)]
        if isinstance(outcomes, dql.Error):
            pytest.fail(f"error: {outcomes}", pytrace=False)
        outcome = outcomes[self._place]
        shown = dql.Report([outcome]).text(with_tally=False).rstrip()
        if outcome.status == "warn":
            warnings.warn_explicit(shown, HypothesisWarning, str(self.path), self._line)
        elif outcome.status != "pass":
            pytest.fail(shown, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name


def _check(config: pytest.Config, paths: list[str]) -> dict[str, list[Outcome] | dql.Error]:
    """All files in one run, so that they share scans. If one is broken, each runs by itself."""
    try:
        with _connect(config) as session:
            report = session.check_files(paths, _parameters(config))
    except dql.Error as error:
        if len(paths) == 1:
            return {os.path.abspath(paths[0]): error}
        return {file: found for path in paths for file, found in _check(config, [path]).items()}
    return {os.path.abspath(path): [each for each in report if each.span.source.name == path] for path in paths}


def _connect(config: pytest.Config) -> Session:
    return dql.connect(documents=config.getoption("dql_from"))


def _parameters(config: pytest.Config) -> dict[str, str]:
    return {name: value for name, _, value in (each.partition("=") for each in config.getoption("dql_param"))}
