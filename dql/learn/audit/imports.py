"""The names that import statements bind."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable

from dql.learn.audit.files import File, Project
from dql.learn.audit.values import Frame, Imported, Items, Module, Value, string_of


class Imports:
    """`run` reads a file's top level into its frame."""

    def __init__(self, project: Project, run: Callable[[File, Frame], None]) -> None:
        self._project, self._run = project, run
        self._frames: dict[File, Frame] = {}

    def load(self, file: File) -> Frame:
        """As in Python, its package comes first, and a file in a cycle has only the names that it has got to."""
        if file not in self._frames and (package := self._project.modules.get(file.path.parent)) and package != file:
            self.load(package)
        if file not in self._frames:
            self._frames[file] = Frame("<module>", file.source.name)
            self._run(file, self._frames[file])
        return self._frames[file]

    def bind(self, node: ast.Import | ast.ImportFrom, importer: File, names: dict[str, Value]) -> None:
        for each in node.names:
            module = self._module(node, each, importer)
            if isinstance(node, ast.ImportFrom):
                for name in self._public(module) if each.name == "*" else [each.name]:
                    names[each.asname or name] = self.member(module, name)
            elif each.asname:
                names[each.asname] = module
            elif isinstance(module, Module):
                top, *rest = each.name.split(".")
                names[top] = Module(top, module.path.parents[len(rest) - 1] if rest else module.path)
            elif not isinstance(names.get(top := each.name.partition(".")[0]), Module):
                names[top] = Imported(top)

    def member(self, module: Module | Imported, name: str) -> Value:
        written = module.name if isinstance(module, Module) else module.path
        written += name if written.endswith(".") else f".{name}"
        if isinstance(module, Imported):
            return Imported(written)
        if found := self._names(module).get(name):
            return found
        path = module.path / name
        return (
            Module(written, path)
            if path in self._project.modules or path in self._project.folders
            else Imported(written)
        )

    def users(self) -> dict[File, set[File]]:
        """For each file, itself and those that import it, directly or through others."""
        direct: dict[File, set[File]] = defaultdict(set)
        for file in self._project.files:
            for node in (each for each in file.nodes if isinstance(each, ast.Import | ast.ImportFrom)):
                for alias in node.names:
                    if isinstance(module := self._module(node, alias, file), Module):
                        for path in self._project.modules.keys() & {module.path, module.path / alias.name}:
                            direct[self._project.modules[path]].add(file)
        found = {}
        for file in self._project.files:
            found[file] = reached = latest = {file}
            while latest := {user for each in latest for user in direct[each]} - reached:
                reached |= latest
        return found

    def _module(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, importer: File) -> Module | Imported:
        name = alias.name if isinstance(node, ast.Import) else node.module or ""
        if isinstance(node, ast.ImportFrom) and node.level:
            above = (importer.folder, *importer.folder.parents)
            return Module("." * node.level + name, above[min(node.level, len(above)) - 1].joinpath(*name.split(".")))
        root = self._project.root(importer, name)
        if not root and isinstance(node, ast.ImportFrom):  # A folder needs no __init__.py.
            root = self._project.root(importer, f"{name}.{alias.name}")
        return Module(name, root.joinpath(*name.split("."))) if root else Imported(name)

    def _names(self, module: Module | Imported) -> dict[str, Value]:
        file = self._project.modules.get(module.path) if isinstance(module, Module) else None
        return self.load(file).names if file else {}

    def _public(self, module: Module | Imported) -> list[str]:
        names = self._names(module)
        if isinstance(listed := names.get("__all__"), Items):
            return list(filter(None, map(string_of, listed.items)))
        return [name for name in names if not name.startswith("_")]
