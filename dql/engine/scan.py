"""The per-document work: parse a page once, match it, and read values. This is what workers run."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from dql.dom.page import Loading, Page, load
from dql.dom.tree import RawNode
from dql.engine.deadline import Deadline, TooSlow, too_slow
from dql.engine.plan import FIXED_TYPES, FLAT_TYPES, Extraction
from dql.engine.shipping import install_plugins
from dql.language.css import Selectors
from dql.language.errors import Error, QueryError
from dql.selectors.compile import compile_selectors
from dql.sources.container import Container
from dql.sources.document import Document, Unreadable
from dql.sources.leftovers import Leftovers
from dql.values.compile import compile_value
from dql.values.reader import Setting
from dql.values.remarks import Remarks

T = TypeVar("T")

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str, skipkeys=True).encode


def _to_json(value: Any) -> str:
    return _encode(value).encode(errors="replace").decode()  # JSON can spell half a surrogate pair; Arrow cannot.


class Scan(NamedTuple):
    extractions: tuple[Extraction, ...]
    loading: Loading
    plugins: bytes = b""
    inspect: Callable[[Page], Any] | None = None  # Runs on each page, in place of the extractions.
    gather: Callable[[], Any] | None = None  # Or this makes, for each batch, something to `add` the pages to.
    selectors: Selectors | None = None  # What that uses, for the sake of plugins.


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


class Yield:
    """What one extraction got from a batch."""

    def __init__(self, extraction: Extraction) -> None:
        self.counts: list[int | None] = []  # For each readable document; None if WITH or WITHOUT dropped it.
        self.columns: list[list[Any]] = [[] for _ in extraction.values]
        self.size = 0  # Characters of text in the columns.
        self.errors_read: list[str] = []  # The error responses that have rows.


class Harvest:
    """What a scan got from a batch of documents."""

    def __init__(self, scan: Scan) -> None:
        self.names: list[str] = []
        self.failures: list[tuple[str, str]] = []
        self.yields = [Yield(extraction) for extraction in scan.extractions]
        self.places: list[int] = []
        self.gathered: Any = None
        self.findings: list[Any] = []
        self.remarks = Remarks()
        self.leftovers = Leftovers()


class _Extractor:
    def __init__(self, extraction: Extraction, setting: Setting) -> None:
        self._extraction, dialect = extraction, setting.dialect
        setting = setting._replace(in_scan=True, selectors=extraction.selectors, plugin_types=extraction.plugin_types)
        self._filters = [(compile_selectors(each.selectors, dialect), each.wanted) for each in extraction.filters]
        self._matcher = extraction.selectors and compile_selectors(extraction.selectors, dialect)
        self._readers = [compile_value(value, setting) for value in extraction.values]

    def extract(self, page: Page) -> tuple[int | None, list[list[Any]]]:
        nodes = self._rows(page)
        columns = [[read(page, node) for node in nodes or ()] for read, _ in self._readers]
        return None if nodes is None else len(nodes), columns

    def _rows(self, page: Page) -> Sequence[RawNode] | None:
        """None where the statement leaves the document out."""
        extraction, source, document = self._extraction, page.document, page.tree.document
        if source.error and not (extraction.reads_errors if source.is_error_response else not extraction.is_judged):
            return None
        for matcher, wanted in self._filters:
            if (matcher.first(page, document) is not None) != wanted:
                return None
        nodes = self._matcher.all(page, document) if self._matcher else [document]
        return None if source.error and extraction.is_judged and not nodes else nodes

    def finish(self, taken: Yield) -> None:
        for column, reader in zip(taken.columns, self._readers, strict=True):
            if reader.type not in FLAT_TYPES:
                column[:] = [None if value is None else _to_json(value) for value in column]
            if reader.type not in FIXED_TYPES:
                taken.size += sum(map(len, filter(None, column)))


def _extractors(scan: Scan, remarks: Remarks, dialect: str) -> list[_Extractor]:
    try:
        return [_Extractor(extraction, Setting(dialect, remarks)) for extraction in scan.extractions]
    except QueryError as refusal:
        if dialect == scan.loading.engine:
            raise
        culprit = refusal.span.text if refusal.span else "the query"
        raise Unreadable(f"{culprit} cannot run on this kind of document: {refusal.message}") from None


def warm_up() -> None:
    """Has a new worker load this module and the parser before its first batch."""
    import_module("dql.dom.browser")


def scan_batch(scan: Scan, batch: Sequence[Document | Parcel]) -> Harvest:
    if scan.plugins:
        install_plugins(scan.plugins)
    harvest = Harvest(scan)
    extractors_for = cache(partial(_extractors, scan, harvest.remarks))
    if scan.gather:
        harvest.gathered = scan.gather()

    def read(document: Document) -> list[tuple[int | None, list[list[Any]]]]:
        """The page ends with this call, so the next tree can take its memory."""
        page = load(document, scan.loading)
        if scan.gather:
            harvest.gathered.add(page)
        elif scan.inspect:
            harvest.findings.append((document.name, scan.inspect(page)))
        else:
            extracted = [extractor.extract(page) for extractor in extractors_for(page.tree.dialect)]
            harvest.remarks.hear(page)
            return extracted
        return []

    for document, extracted in _survivors(_opened(batch, harvest.leftovers), read, scan.loading, harvest.failures):
        harvest.places.append(document.place)
        harvest.names.append(document.name)
        for taken, (count, columns) in zip(harvest.yields, extracted, strict=False):
            taken.counts.append(count)
            if count and document.is_error_response:
                taken.errors_read.append(document.name)
            for column, values in zip(taken.columns, columns, strict=True):
                column += values
    for extractor, taken in zip(extractors_for(scan.loading.engine), harvest.yields, strict=True):
        extractor.finish(taken)
    return harvest


def _opened(batch: Sequence[Document | Parcel], leftovers: Leftovers) -> Iterator[Document]:
    for each in batch:
        if isinstance(each, Document):
            yield each
        else:
            documents = leftovers.expand(each.container, each.place)
            yield from (document for document in documents if each.wanted is None or document.name in each.wanted)


def _survivors(
    documents: Iterator[Document], read: Callable[[Document], T], loading: Loading, failures: list[tuple[str, str]]
) -> Iterator[tuple[Document, T]]:
    """Whatever goes wrong with one document, the others are still read."""
    deadline = Deadline(loading.limits.seconds, loading.in_worker)
    with deadline.armed():
        for document in documents:
            try:
                with deadline:
                    result = read(document)
            except Error:
                raise
            except (Exception, TooSlow) as problem:
                failures.append((document.name, _cause(problem, loading)))
            else:
                yield document, result


def _cause(problem: BaseException, loading: Loading) -> str:
    match problem:
        case Unreadable():
            return str(problem)
        case TooSlow():
            return too_slow(loading.limits.seconds)
        case MemoryError():
            return "there was not enough memory for it"
    return f"reading it raised {type(problem).__name__}: {problem}"
