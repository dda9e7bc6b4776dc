"""Queries and selectors learnt from examples.

`documents` is what FROM takes, or None for the session's default. A page is named by any path to it, or by the
end of its name. Pass an open `session` to keep its options and workers from one call to the next.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from dql.api.options import Path
from dql.api.session import Session
from dql.api.workspace import named_documents, rereadable
from dql.dom.describe import css_path
from dql.dom.page import Page
from dql.dom.text import collapse
from dql.language import writing
from dql.language.errors import Error
from dql.language.printer import unparse
from dql.learn.examples import essence, induction, subtrees
from dql.learn.examples.given import Label, checked
from dql.learn.examples.induction import Learnt
from dql.learn.examples.ranking import RankedSelector, selectors_for
from dql.learn.examples.sample import SIZE, Sample
from dql.learn.features.places import text_nodes
from dql.learn.matching import matches
from dql.sources.urls import is_url
from dql.util.credentials import public

Documents = Path | Iterable[Path] | None
Example = str | Mapping[str, str]  # A text; or a node, perhaps with a text or an attribute.
Examples = Mapping[str, Mapping[str, Example | Sequence[Example] | None]]


class PageString(NamedTuple):
    """A node's ::text and ::path."""

    text: str
    path: str


def learn_fields(documents: Documents, examples: Examples, *, session: Session | None = None) -> Learnt:
    """A query with a row a page, from `{page: {field: value}}`. None says that the page has no such value."""
    labels = _labels(examples)
    with sampled(documents, labels, session) as (sample, use):
        return induction.from_examples(sample, list(labels.items()), False, use)


def learn_records(documents: Documents, examples: Examples, *, session: Session | None = None) -> Learnt:
    """A query with a row a repeated item, from the values of one such item on each page of `examples`."""
    labels = _labels(examples)
    with sampled(documents, labels, session) as (sample, use):
        return induction.from_examples(sample, list(labels.items()), True, use)


def learn_essence(
    documents: Documents, page: Path, strings: Iterable[str], *, session: Session | None = None
) -> Learnt:
    """A query for each page's counterpart of the smallest subtree of `page` that holds these strings."""
    with sampled(documents, [page], session) as (sample, use):
        seen = _only(sample)
        return essence.from_subtrees(sample, {seen: subtrees.smallest_subtree(seen, _strings(strings))}, use)


def smallest_subtree(
    documents: Documents, page: Path, strings: Iterable[str], *, session: Session | None = None
) -> PageString:
    """The smallest element of the page that holds all these strings."""
    with sampled(documents, [page], session, 0) as (sample, _):
        seen = _only(sample)
        node = subtrees.smallest_subtree(seen, _strings(strings))
        return PageString(seen.text(node), css_path(seen, node))


def page_strings(documents: Documents, page: Path, *, session: Session | None = None) -> list[PageString]:
    """The page's text nodes in order, less those that are blank or in the head, a script or a style."""
    with sampled(documents, [page], session, 0) as (sample, _):
        seen = _only(sample)
        unseen = set(matches(seen, "html > head :text-node"))
        return [PageString(seen.text(node), css_path(seen, node)) for node in text_nodes(seen) if node not in unseen]


def rank_selectors(
    documents: Documents, page: Path, path: str, *, most: int = 5, session: Session | None = None
) -> list[RankedSelector]:
    """Selectors for the node of `page` at this ::path, those that hold best on the other pages first."""
    with sampled(documents, [page], session) as (sample, _):
        seen = _only(sample)
        if not (found := matches(seen, path)):
            raise Error(f"nothing on {seen.document.name} matches {path}")
        return selectors_for(sample, seen, found[:1], max(most, 1))


@contextmanager
def sampled(
    documents: Documents, named: Iterable[Path], session: Session | None, size: int = SIZE
) -> Iterator[tuple[Sample, str]]:
    """The sample, and the USE that names its corpus."""
    documents = None if documents is None else rereadable(documents)
    with nullcontext(session) if session else Session() as opened, opened._lock:
        pages, scope = opened._runner(documents), opened._workspace.scope
        listed = scope.documents if documents is None else named_documents(documents)
        assert listed is not None  # Or there would be no pages.
        use = unparse(writing.use(writing.relocated(listed, scope.folder), scope.engine))
        yield Sample(pages, map(_page_name, named), size), use


def _page_name(page: Path) -> str:
    """A document's name has no credentials, though the URL that it came from may."""
    return public(name) if is_url(name := os.fspath(page)) else name


def _labels(examples: Examples) -> dict[str, dict[str, Label]]:
    return {_page_name(page): fields for page, fields in checked(examples).items()}


def _only(sample: Sample) -> Page:
    return next(iter(sample.named.values()))


def _strings(given: Iterable[str]) -> list[str]:
    if not (strings := list(filter(None, map(collapse, [given] if isinstance(given, str) else given)))):
        raise Error("there are no strings to look for", None, "give a few from the start and the end of the content")
    return strings
