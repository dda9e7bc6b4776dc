"""DQL: a SQL-like query language over corpora of HTML."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from dql.api.result import Result as Result
    from dql.api.session import Session as Session
    from dql.api.session import connect as connect
    from dql.api.session import query as query
    from dql.engine.dispatch import Progress as Progress
    from dql.engine.stream import Stream as Stream
    from dql.language.errors import DataError as DataError
    from dql.language.errors import DocumentError as DocumentError
    from dql.language.errors import Error as Error
    from dql.language.errors import QueryError as QueryError

# Names load on first use: `dql --help` and worker processes need few of them.
_EXPORTS = {
    "dql.api.result": "Result",
    "dql.api.session": "Session connect query",
    "dql.engine.dispatch": "Progress",
    "dql.engine.stream": "Stream",
    "dql.language.errors": "DataError DocumentError Error QueryError",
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
