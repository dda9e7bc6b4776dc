"""`dql.untemplate` and `dql.suggest`: what a corpus tells with no labels."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from dql.api.session import Path, Session, _documents
from dql.language.errors import DocumentError, Error
from dql.language.syntax import Location
from dql.learn.templates.discovery import PageType, discover
from dql.learn.templates.holes import items
from dql.learn.templates.hypotheses import hypotheses, known_type
from dql.learn.templates.scripts import comment, summary, use
from dql.learn.templates.skeleton import skeleton
from dql.output.folders import write_new_files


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


@dataclass(frozen=True)
class Templates:
    """The page types, largest first, and the pages that belong to none."""

    templates: list[Template]
    strays: list[str]
    errors: list[DocumentError]
    notes: list[str]
    _locations: tuple[Location, ...] = field(repr=False)
    _engine: str = field(repr=False)

    def json(self) -> str:
        errors = [{"doc": error.doc, "error": error.cause} for error in self.errors]
        return json.dumps({"templates": list(map(asdict, self.templates)), "strays": self.strays, "errors": errors})

    def script(self) -> str:
        """A query for each type, under its skeleton as a comment."""
        sections = []
        for each in self.templates:
            drawing = "".join(f"{comment('  ' + line)}\n" for line in each.skeleton.split("\n")[:-1])
            sections.append(f"{_heading(each.name, each.pages)}\n{drawing}{self._statements(each, None)}")
        if self.strays:
            sections.append("\n".join(map(comment, ["Set aside:", *(f"  {name}" for name in self.strays)])) + "\n")
        return "\n".join(sections)

    def save(self, folder: Path) -> list[str]:
        """Write each type's query and skeleton, and the list of strays. Returns the files' names."""
        folder, files = os.fspath(folder), {}
        for each in self.templates:
            files[f"{each.name}.dql"] = f"{_heading(each.name, each.pages)}\n{self._statements(each, folder)}"
            files[f"{each.name}.skeleton.txt"] = each.skeleton
        if self.strays:
            files["strays.txt"] = "".join(comment(name).removeprefix("-- ") + "\n" for name in self.strays)
        write_new_files(folder, files)
        return list(files)

    def _statements(self, template: Template, folder: str | None) -> str:
        if not template.guard_is_exact and all(map(os.path.isfile, template.pages)):
            listed = [self._locations[0].replace(text=name) for name in template.pages]
            return f"{use(listed, self._engine, folder)}\n{template.query};\n"
        caveat = "" if template.guard_is_exact else comment("This also reads some pages of other types.")
        lines = [caveat, use(self._locations, self._engine, folder), template.query, template.guard]
        return "\n".join(filter(None, lines)) + ";\n"


@dataclass(frozen=True)
class Suggestions:
    """`script` holds USE and the `assertions`, by page type."""

    script: str
    assertions: list[str]
    strays: list[str]
    errors: list[DocumentError]
    notes: list[str]


def untemplate(documents: Path | Iterable[Path], **options: Any) -> Templates:
    """Sort pages into types, and find each one's template and arguments. `options` are `connect`'s."""
    documents = _listed(documents)
    with Session(**options) as session:
        pages = session._pages(documents)
        found = discover(pages)
        templates = [_template(_name(number), each) for number, each in enumerate(found.types)]
        errors, locations = list(pages.errors.values()), _documents(documents).locations
        return Templates(
            templates, found.strays, errors, pages.corpus.leftovers.notes(), locations, pages.loading.engine
        )


def suggest(documents: Path | Iterable[Path], *, most: int = 40, **options: Any) -> Suggestions:
    """About `most` assertions that every page bears out. `options` are `connect`'s."""
    if not isinstance(most, int) or most < 1:
        raise Error(f"most must be a whole number above 0, not {most!r}")
    documents = _listed(documents)
    with Session(**options) as session:
        pages = session._pages(documents)
        found = discover(pages)
        by_type = hypotheses(pages, found.types, most)
        errors, notes = list(pages.errors.values()), pages.corpus.leftovers.notes()
    assertions = [statement for statements in by_type for statement in statements]
    if not assertions:
        return Suggestions("", [], found.strays, errors, notes)
    sections = [use(_documents(documents).locations, pages.loading.engine)]
    for number, (each, statements) in enumerate(zip(found.types, by_type, strict=True)):
        sections += ["\n".join([_heading(_name(number), each.pages), *statements])] if statements else []
    if overall := known_type(found):
        assertions.append(overall)
        sections.append(f"{comment(f'Set aside, {summary(found.strays)}')}\n{overall}" if found.strays else overall)
    return Suggestions("\n\n".join(sections) + "\n", assertions, found.strays, errors, notes)


def _listed(documents: Path | Iterable[Path]) -> list[Path]:
    return [documents] if isinstance(documents, str | os.PathLike) else list(documents)


def _name(number: int) -> str:
    return f"type-{number + 1}"


def _heading(name: str, pages: list[str]) -> str:
    return comment(f"{name}, {summary(pages)}")


def _template(name: str, found: PageType) -> Template:
    columns, query = [hole.name for hole in found.holes], f"SELECT\n{items(found.holes, '    ')}"
    drawing = skeleton(found.template, found.holes)
    return Template(name, found.pages, columns, query, str(found.guard), found.guard.is_exact, drawing)
