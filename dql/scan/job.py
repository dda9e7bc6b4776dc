"""The one way to do work on pages. This is what workers run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from importlib import import_module
from typing import Any, Generic, NamedTuple, TypeVar

from dql.dom.page import Page, ReadOptions, parse, read_markup
from dql.language.errors import DocumentError, Error
from dql.language.tree import Syntax
from dql.scan.cache import Keeper, Terms
from dql.scan.deadline import Deadline, TooSlow, too_slow
from dql.scan.needs import Need
from dql.scan.skipping import Skipper
from dql.sources.container import Container
from dql.sources.document import Document, Unreadable
from dql.sources.skipped import Skipped
from dql.values.diagnostics import Diagnostics

T = TypeVar("T")


class Job(ABC, Generic[T]):
    """It must pickle. For each batch a copy is started, given every readable page in order, and finished."""

    syntax: tuple[Syntax, ...] = ()  # The selectors and values that it uses, so that workers get their plugins.
    columns: Collection[str] | None = None  # Those that it reads of the rows of PAGES(…). None may be any.
    need: Need | None = None  # For a page that lacks this, it may be given an empty one.

    def start(self, engine: str, diagnostics: Diagnostics) -> None:
        """Raise an Error here, or in `add`, to end the whole scan."""

    @abstractmethod
    def add(self, page: Page) -> Any:
        """Runs under the document's time limit. Any other exception makes just this document unreadable."""

    @abstractmethod
    def finish(self, added: list[Any]) -> T:
        """Given what `add` returned for the pages that it got through."""


class Map(Job[list[T]]):
    def __init__(self, function: Callable[[Page], T], syntax: tuple[Syntax, ...] = ()) -> None:
        self._function, self.syntax = function, syntax

    def add(self, page: Page) -> T:
        return self._function(page)

    def finish(self, added: list[T]) -> list[T]:
        return added


class WorkerDied(Exception):
    """The process ended during a task. The argument is its exit status."""


class Parcel(NamedTuple):
    """A container for a worker to open by itself."""

    container: Container
    place: int
    wanted: set[str] | None  # All its documents, if None.

    @property
    def name(self) -> str:
        return self.container.name

    @property
    def work(self) -> int:
        return self.container.size

    @property
    def progress(self) -> int:
        return self.container.size


class BatchResult(Generic[T]):
    value: T  # What the job finished with.

    def __init__(self) -> None:
        self.names: list[str] = []  # Of the readable documents.
        self.places: list[int] = []
        self.kept: list[str] = []  # Those that the process now has parsed.
        self.errors: list[DocumentError] = []
        self.diagnostics = Diagnostics()
        self.skipped = Skipped()


def warm_up() -> None:
    """Has a new worker load this module and the parser before its first batch."""
    import_module("dql.dom.browser")


def run_batch(
    job: Job[T],
    read_options: ReadOptions,
    plugins: bytes,
    batch: Sequence[Document | Parcel],
    terms: Terms | None = None,
) -> BatchResult[T]:
    """Whatever goes wrong with one document, the others are still read."""
    if plugins:
        from dql.scan.plugins import install_plugins

        install_plugins(plugins)
    job, result, added = copy(job), BatchResult[T](), []
    job.start(read_options.engine, result.diagnostics)
    skipper = None if job.need is None else Skipper(job.need, read_options)
    keeper = Keeper(terms, read_options, result.kept) if terms else None

    def read_page(document: Document) -> Page:
        markup = read_markup(document, read_options)
        if page := (keeper and keeper.same(document, markup.data)) or (skipper and skipper.stand_in(markup)):
            return page
        page = parse(markup, read_options)
        if keeper and markup.document is document:
            keeper.keep(page, markup.data)
        return page

    def add(document: Document) -> Any:
        """The page ends with this call, so the next tree can take its memory."""
        page = (keeper and keeper.unchanged(document)) or read_page(document)
        found = job.add(page)
        result.diagnostics.hear(page)
        return found

    deadline = Deadline(read_options.limits.seconds, read_options.in_worker)
    with deadline.armed():
        for document in _opened(batch, result.skipped):
            try:
                with deadline:
                    found = add(document)
            except Error:
                raise
            except (Exception, TooSlow) as problem:
                result.errors.append(DocumentError(document.name, _cause(problem, read_options)))
            else:
                added.append(found)
                result.names.append(document.name)
                result.places.append(document.place)
    result.value = job.finish(added)
    return result


def _opened(batch: Sequence[Document | Parcel], skipped: Skipped) -> Iterator[Document]:
    for each in batch:
        if isinstance(each, Document):
            yield each
        else:
            documents = skipped.expand(each.container, each.place)
            yield from (document for document in documents if each.wanted is None or document.name in each.wanted)


def _cause(problem: BaseException, read_options: ReadOptions) -> str:
    match problem:
        case Unreadable():
            return str(problem)
        case TooSlow():
            return too_slow(read_options.limits.seconds)
        case MemoryError():
            return "there was not enough memory for it"
    return f"reading it raised {type(problem).__name__}: {problem}"
