"""`dql.untemplate`: what a corpus tells with no labels."""

from __future__ import annotations

import json
import os
import textwrap
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from dql.api.options import Path
from dql.api.session import Session
from dql.api.workspace import named_documents, rereadable
from dql.language import printer
from dql.language.errors import DocumentError, Error
from dql.language.parser import parse
from dql.language.syntax import NOWHERE, Documents, Select
from dql.language.writing import comment, relocated, use
from dql.learn.templates.discovery import PageType, discover
from dql.learn.templates.drafting import Draft, drafts
from dql.output.folders import write_new_files
from dql.util.text import plural

LOW_CONFIDENCE = 0.9


@dataclass(frozen=True)
class Template:
    """One page type. `query` has no FROM. `guard` holds the WITH and WITHOUT clauses that pick out such pages."""

    name: str
    pages: list[str]
    columns: list[str]
    query: str
    guard: str
    guard_is_exact: bool  # It admits no other page of the corpus.
    skeleton: str
    confidence: dict[str, float]  # For each column, the chance that it is right on another page of the type.
    has_more: bool  # More varies than `most` columns could hold.


@dataclass(frozen=True)
class Templates:
    """The page types, largest first, and the pages that belong to none."""

    templates: list[Template]
    strays: list[str]
    errors: list[DocumentError]
    notes: list[str]
    _documents: Documents = field(repr=False)
    _engine: str = field(repr=False)

    def json(self) -> str:
        errors = [{"doc": error.doc, "error": error.cause} for error in self.errors]
        return json.dumps({"templates": list(map(asdict, self.templates)), "strays": self.strays, "errors": errors})

    def script(self) -> str:
        """A query for each type, under its skeleton as a comment."""
        sections = []
        for each in self.templates:
            drawing = "".join(f"{comment('  ' + line)}\n" for line in each.skeleton.split("\n")[:-1])
            sections.append(f"{type_heading(each.name, each.pages)}{drawing}{self._statements(each)}")
        if self.strays:
            sections.append("\n".join(map(comment, ["Set aside:", *(f"  {name}" for name in self.strays)])) + "\n")
        return "\n".join(sections)

    def save(self, folder: Path) -> list[str]:
        """Write each type's query and skeleton, and the list of strays. Returns the files' names."""
        folder, files = os.fspath(folder), {}
        for each in self.templates:
            files[f"{each.name}.dql"] = type_heading(each.name, each.pages) + self._statements(each, folder)
            files[f"{each.name}.skeleton.txt"] = each.skeleton
        if self.strays:
            files["strays.txt"] = "".join(comment(name).removeprefix("-- ") + "\n" for name in self.strays)
        write_new_files(folder, files)
        return list(files)

    def _statements(self, template: Template, folder: str = "") -> str:
        [select], documents, caveat = parse(f"{template.query} {template.guard}").statements, self._documents, ""
        are_files = not any(each.held for each in documents.locations) and all(map(os.path.isfile, template.pages))
        if not template.guard_is_exact and are_files:
            listed = (documents.locations[0].replace(text=name) for name in template.pages)
            select, documents = select.replace(filters=()), documents.replace(locations=tuple(listed))
        elif not template.guard_is_exact:
            caveat = comment("This also reads some pages of other types.") + "\n"
        if low := [f"{name} ({chance:.0%})" for name, chance in template.confidence.items() if chance < LOW_CONFIDENCE]:
            warning = f"Low confidence, so check these on other pages: {', '.join(low)}"
            caveat += "".join(comment(line) + "\n" for line in textwrap.wrap(warning, 110))
        if template.has_more:
            caveat += comment("More varies on these pages. --all gives a column for each part.") + "\n"
        opening = printer.script([use(relocated(documents, folder=folder), self._engine)])
        return caveat + opening + printer.script([select], broken=True)


def untemplate(documents: Path | Iterable[Path], *, most: int | None = 25, **options: Any) -> Templates:
    """Sort pages into types, and give each a query of `most` columns, or with None all. `options` are `connect`'s."""
    if most is not None and (not isinstance(most, int) or most < 1):
        raise Error(f"most must be a whole number above 0, or None for all the columns, not {most!r}")
    documents = rereadable(documents)
    with Session(**options) as session:
        pages = session._runner(documents)
        found = discover(pages)
        drafted = list(zip(found.types, drafts(pages, found.types, most), strict=True))
        kept = [(each, draft) for each, draft in drafted if draft]
        templates = [_template(type_name(number), *each) for number, each in enumerate(kept)]
        strays = found.strays + [name for each, draft in drafted if not draft for name in each.pages]
        errors, listed = pages.log.errors, named_documents(documents)
        return Templates(templates, strays, errors, pages.log.notes, listed, pages.read_options.engine)


def type_name(number: int) -> str:
    return f"type-{number + 1}"


def type_heading(name: str, pages: list[str], most: int = 3) -> str:
    more = f" and {len(pages) - most:,} more" * (len(pages) > most)
    return comment(f"{name}, {plural(len(pages), 'page')}: {', '.join(pages[:most])}{more}") + "\n"


def _template(name: str, found: PageType, draft: Draft) -> Template:
    query = printer.unparse(Select(NOWHERE, tuple(draft.items)), broken=True)
    guard, is_exact = " ".join(map(printer.unparse, found.guard.filters)), found.guard.is_exact
    columns = list(draft.confidence)
    return Template(
        name, found.pages, columns, query, guard, is_exact, draft.skeleton, draft.confidence, draft.has_more
    )
