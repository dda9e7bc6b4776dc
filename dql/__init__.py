"""DQL: a SQL-like query language over corpora of HTML."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from dql.api.audit import Audit as Audit
    from dql.api.audit import audit as audit
    from dql.api.diff import Diff as Diff
    from dql.api.diff import diff as diff
    from dql.api.drift import Drift as Drift
    from dql.api.drift import drift as drift
    from dql.api.engines import Differences as Differences
    from dql.api.engines import compare_engines as compare_engines
    from dql.api.learning import PageString as PageString
    from dql.api.learning import learn_essence as learn_essence
    from dql.api.learning import learn_fields as learn_fields
    from dql.api.learning import learn_records as learn_records
    from dql.api.learning import page_strings as page_strings
    from dql.api.learning import rank_selectors as rank_selectors
    from dql.api.learning import smallest_subtree as smallest_subtree
    from dql.api.report import CheckFailed as CheckFailed
    from dql.api.report import Report as Report
    from dql.api.result import Result as Result
    from dql.api.session import Session as Session
    from dql.api.session import connect as connect
    from dql.api.session import query as query
    from dql.api.suggest import Suggestions as Suggestions
    from dql.api.suggest import suggest as suggest
    from dql.api.templates import Template as Template
    from dql.api.templates import Templates as Templates
    from dql.api.templates import untemplate as untemplate
    from dql.checks.outcome import Failure as Failure
    from dql.checks.outcome import Outcome as Outcome
    from dql.execution.indexing import Indexed as Indexed
    from dql.execution.results import Stream as Stream
    from dql.interactive.confined import ConfinedSession as ConfinedSession
    from dql.language.errors import DataError as DataError
    from dql.language.errors import DocumentError as DocumentError
    from dql.language.errors import Error as Error
    from dql.language.errors import PluginError as PluginError
    from dql.language.errors import QueryError as QueryError
    from dql.learn.examples.induction import Learnt as Learnt
    from dql.learn.examples.induction import LearntField as LearntField
    from dql.learn.examples.ranking import RankedSelector as RankedSelector
    from dql.net.collect.fetch import Fetched as Fetched
    from dql.net.collect.fetch import fetch as fetch
    from dql.objects.declare import exists as exists
    from dql.objects.declare import many as many
    from dql.objects.declare import one as one
    from dql.objects.declare import optional as optional
    from dql.objects.node import Node as Node
    from dql.objects.node import Nodes as Nodes
    from dql.objects.parsing import parse as parse
    from dql.objects.plugins import load_plugin as load_plugin
    from dql.objects.plugins import pseudo_class as pseudo_class
    from dql.objects.plugins import pseudo_element as pseudo_element
    from dql.objects.plugins import text_rule as text_rule
    from dql.objects.view import View as View
    from dql.scan.dispatch import Progress as Progress

# Names load on first use: `dql --help` and worker processes need few of them.
_EXPORTS = {
    "dql.api.audit": "Audit audit",
    "dql.api.diff": "Diff diff",
    "dql.api.drift": "Drift drift",
    "dql.api.engines": "Differences compare_engines",
    "dql.api.learning": "PageString learn_essence learn_fields learn_records page_strings rank_selectors"
    " smallest_subtree",
    "dql.learn.examples.induction": "Learnt LearntField",
    "dql.learn.examples.ranking": "RankedSelector",
    "dql.interactive.confined": "ConfinedSession",
    "dql.api.report": "CheckFailed Report",
    "dql.checks.outcome": "Failure Outcome",
    "dql.api.suggest": "Suggestions suggest",
    "dql.api.templates": "Template Templates untemplate",
    "dql.execution.indexing": "Indexed",
    "dql.api.result": "Result",
    "dql.api.session": "Session connect query",
    "dql.net.collect.fetch": "Fetched fetch",
    "dql.scan.dispatch": "Progress",
    "dql.execution.results": "Stream",
    "dql.language.errors": "DataError DocumentError Error PluginError QueryError",
    "dql.objects.node": "Node Nodes",
    "dql.objects.parsing": "parse",
    "dql.objects.plugins": "load_plugin pseudo_class pseudo_element text_rule",
    "dql.objects.declare": "exists many one optional",
    "dql.objects.view": "View",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'dql' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
