"""Collects test_*.dql for pytest, a test an assertion. Nothing else of DQL loads until one is found."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import dql

if TYPE_CHECKING:
    from dql import Session

# For each file, its assertions' statuses and reports, or the error that kept it from running.
Verdicts = dict[str, list[list[str]] | str]
_VERDICTS = pytest.StashKey[Verdicts]()
_SHARED = pytest.StashKey[str]()
_LONGEST_WAIT = 7 * 24 * 3600  # In seconds. SQLite cannot be told to wait for ever.


class HypothesisWarning(UserWarning):
    """An assertion with ELSE WARN missed."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("dql")
    group.addoption("--dql-from", action="append", metavar="DOCS", help="The default documents; wins over USE.")
    group.addoption("--dql-param", action="append", default=[], metavar="NAME=VALUE", help="Bind $NAME.")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Gives pytest-xdist's workers a folder in which to share one run."""
    if _SHARED not in node.config.stash:
        import tempfile

        folder = tempfile.TemporaryDirectory(prefix="dql-", ignore_cleanup_errors=True)
        node.config.add_cleanup(folder.cleanup)
        node.config.stash[_SHARED] = folder.name
    node.workerinput["dql_folder"] = node.config.stash[_SHARED]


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
        from dql.api.files import assertions_in
        from dql.util.names import distinct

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
        if _VERDICTS not in self.config.stash:
            paths = dict.fromkeys(item.path for item in self.session.items if isinstance(item, Assertion))
            relative = list(map(os.path.relpath, paths))
            self.config.stash[_VERDICTS] = _once(self.config, lambda: _check(self.config, relative))
        verdicts = self.config.stash[_VERDICTS][str(self.path)]
        if isinstance(verdicts, str):
            pytest.fail(f"error: {verdicts}", pytrace=False)
        status, shown = verdicts[self._place]
        if status == "warn":
            warnings.warn_explicit(shown, HypothesisWarning, str(self.path), self._line)
        elif status != "pass":
            pytest.fail(shown, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name


def _once(config: pytest.Config, run: Callable[[], Verdicts]) -> Verdicts:
    """The first worker to ask makes the run, and the others wait for it. One on another machine makes its own."""
    folder = getattr(config, "workerinput", {}).get("dql_folder", "")
    if not os.path.isdir(folder):
        return run()
    import json
    import sqlite3

    # SQLite's lock works on any system, and is given up if its holder dies.
    with closing(sqlite3.connect(os.path.join(folder, "run"), timeout=_LONGEST_WAIT)) as shared, shared:
        shared.execute("BEGIN EXCLUSIVE")
        shared.execute("CREATE TABLE IF NOT EXISTS run (verdicts TEXT)")
        if not shared.execute("SELECT 1 FROM run").fetchall():
            shared.execute("INSERT INTO run VALUES (?)", [json.dumps(run())])
        verdicts: Verdicts = json.loads(shared.execute("SELECT verdicts FROM run").fetchone()[0])
    return verdicts


def _check(config: pytest.Config, paths: list[str]) -> Verdicts:
    """All files in one run, so that they share scans. If one is broken, each runs by itself."""
    try:
        with _connect(config) as session:
            report = session.check_files(paths, _parameters(config))
    except dql.Error as error:
        if len(paths) == 1:
            return {os.path.abspath(paths[0]): str(error)}
        return {file: found for path in paths for file, found in _check(config, [path]).items()}
    return {
        os.path.abspath(path): [
            [each.status, dql.Report([each]).text(with_tally=False).rstrip()]
            for each in report
            if each.span.source.name == path
        ]
        for path in paths
    }


def _connect(config: pytest.Config) -> Session:
    return dql.connect(documents=config.getoption("dql_from"))


def _parameters(config: pytest.Config) -> dict[str, str]:
    return {name: value for name, _, value in (each.partition("=") for each in config.getoption("dql_param"))}
