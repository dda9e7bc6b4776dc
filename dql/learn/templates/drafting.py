"""Drafts each type's query and skeleton, on all cores."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from dql.dom.page import Page, ReadOptions, load
from dql.language.syntax import Item, PageValue, call
from dql.learn.templates.columns import choose_columns
from dql.learn.templates.discovery import PageType
from dql.learn.templates.skeleton import skeleton
from dql.learn.templates.template import induce
from dql.scan.runner import Runner
from dql.sources.document import Document
from dql.values.compile import compile_value
from dql.values.diagnostics import Diagnostics
from dql.values.fallible import Refusal
from dql.values.reader import CompileContext


class Draft(NamedTuple):
    items: list[Item]
    confidence: dict[str, float]
    skeleton: str
    has_more: bool  # There are holes that `most` left out.


def drafts(pages: Runner, types: list[PageType], most: int | None) -> list[Draft | None]:
    """None where nothing that varies can be read.

    The runner deals out pages, so a type is drafted by the worker that is dealt the first page of its sample.
    """
    names = {name for each in types for name in each.sample}
    documents = {each.name: each for each in pages.corpus.only(names)} if names else {}
    if pages.dispatcher.cluster_address:
        documents = {name: each.carried() for name, each in documents.items()}
    samples = [[name for name in each.sample if name in documents] for each in types]
    fellows = {first: [documents[name] for name in others] for first, *others in filter(None, samples)}
    drafted = dict(pages.map(partial(_draft, fellows, pages.read_options, most), names))
    found = [drafted.get(sample[0]) if sample else None for sample in samples]
    return [draft and _checked(pages, each, draft) for each, draft in zip(types, found, strict=True)]


def _draft(fellows: dict[str, list[Document]], options: ReadOptions, most: int | None, page: Page) -> Draft | None:
    if not (others := fellows.get(page.document.name)):
        return None
    template = induce([page, *(load(each, options) for each in others)])
    columns, has_more = choose_columns(template, most)
    if not columns:
        return None
    confidence = {each.name: round(each.confidence, 2) for each in columns}
    return Draft([each.item for each in columns], confidence, skeleton(template, columns), has_more)


def _checked(pages: Runner, page_type: PageType, draft: Draft) -> Draft:
    """::label() fails on a page that has its label twice. If one beyond the sample does, it gives NULL there."""
    labelled = [item for item in draft.items if _reads_labels(item)]
    others = set(page_type.pages) - set(page_type.sample) if labelled else set()
    refused = {name for _, names in pages.map(partial(_refused, labelled), others) for name in names}
    return draft._replace(items=[_tolerant(item) if item.alias in refused else item for item in draft.items])


def _reads_labels(item: Item) -> bool:
    value = item.expression
    return isinstance(value, PageValue) and (
        any(each.name == "label" for each in value.accessors) or any(map(_reads_labels, value.fields))
    )


def _refused(items: list[Item], page: Page) -> list[str | None]:
    names, context = [], CompileContext(page.tree.dialect, Diagnostics())
    for item in items:
        assert isinstance(item.expression, PageValue)
        try:
            compile_value(item.expression, context).read(page, page.tree.document)
        except Refusal:
            names.append(item.alias)
    return names


def _tolerant(item: Item) -> Item:
    value = item.expression
    if isinstance(value, PageValue) and value.fields:
        return item.replace(expression=value.replace(fields=tuple(map(_tolerant, value.fields))))
    return item.replace(expression=call("TRY", value)) if _reads_labels(item) else item
