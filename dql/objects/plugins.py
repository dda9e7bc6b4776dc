"""Users' own pseudo-classes, pseudo-elements and text rules."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from dql.dom.page import Page
from dql.dom.tree import RawNode
from dql.language import css
from dql.language.errors import Error, PluginError, Span
from dql.language.syntax import Accessor
from dql.objects.compiled import matcher_for, reader_for
from dql.objects.node import Node
from dql.selectors import registry as class_registry
from dql.selectors.filters import Filter, Needs, keep
from dql.selectors.registry import ANY_NUMBER, PseudoClassRule
from dql.values import custom
from dql.values import registry as element_registry
from dql.values.plain import TEXT_RULES, TextRule
from dql.values.reader import CompileContext, Reader

Function = TypeVar("Function", bound=Callable[..., Any])

PSEUDO_CLASS, PSEUDO_ELEMENT, TEXT_RULE = "pseudo-class :", "pseudo-element ::", "text rule for "

REGISTERED: dict[tuple[str, str], Plugin] = {}
ON_CHANGE: list[Callable[[], None]] = [matcher_for.cache_clear, reader_for.cache_clear]


class Plugin(NamedTuple):
    kind: str
    name: str
    function: Callable[..., Any]
    file: str  # Pickling a function by value drops its file's name.

    def call(
        self, page: Page, node: RawNode, arguments: Iterable[Any], then: Callable[[Any], Any], span: Span | None
    ) -> Any:
        try:
            return then(self.function(Node(page, node), *arguments))
        except (Exception, SystemExit) as error:
            line = page.tree.line(node)
            where = page.document.name + (f", line {line}" if line else "")
            raise failure(f"the {self.kind}{self.name} failed on {where}", error, span, self.file) from error


def pseudo_class(name: str) -> Callable[[Function], Function]:
    """Make `f(node, *args) -> bool` the pseudo-class `:name`."""
    return _decorator(PSEUDO_CLASS, name)


def pseudo_element(name: str) -> Callable[[Function], Function]:
    """Make `f(node, *args) -> value` the pseudo-element `::name`."""
    return _decorator(PSEUDO_ELEMENT, name)


def text_rule(*tags: str) -> Callable[[Function], Function]:
    """Make `f(node, text) -> str` say what ::plain shows for these tags, given the text inside."""
    return _decorator(TEXT_RULE, *tags)


def _decorator(kind: str, *names: str) -> Callable[[Function], Function]:
    for name in names:
        if not isinstance(name, str) or not re.fullmatch(
            r"[a-zA-Z_][\w:-]*" if kind == TEXT_RULE else r"[a-zA-Z_][\w-]*", name
        ):
            raise Error(f"{name!r} cannot name a plugin", None, 'give the name first: @dql.pseudo_class("external")')

    def decorate(function: Function) -> Function:
        for name in names:
            register(
                Plugin(kind, name.lower(), function, getattr(getattr(function, "__code__", None), "co_filename", ""))
            )
        return function

    return decorate


def register(plugin: Plugin) -> None:
    """A later plugin replaces one of the same name, as when a notebook's cell runs again."""
    if plugin.kind == TEXT_RULE:
        TEXT_RULES[plugin.name] = TEXT_RULES.get(plugin.name, TextRule())._replace(
            rewrite=lambda page, node, text: plugin.call(page, node, [text], _text, None)
        )
    elif plugin.kind == PSEUDO_CLASS:
        # It narrows, as the function is only asked about elements that the selector reaches.
        test = lambda part, _: _filter(plugin, part)  # noqa: E731
        class_registry.add(PseudoClassRule(plugin.name, *_description(plugin), test, standard=False, narrows=True))
    else:
        summary, takes, words = _description(plugin)
        build = lambda accessor, context: _reader(plugin, accessor, context)  # noqa: E731
        element_registry.add(element_registry.PseudoElementRule(plugin.name, summary, build, takes, words))
    REGISTERED[plugin[:2]] = plugin
    for changed in ON_CHANGE:
        changed()


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file for the plugins that it registers."""
    import importlib.util
    from importlib.machinery import SourceFileLoader

    import cloudpickle

    loader = SourceFileLoader("dql_plugin_" + re.sub(r"\W", "_", os.path.abspath(path)), os.path.abspath(path))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec
    sys.modules[loader.name] = module = importlib.util.module_from_spec(spec)
    sys.path.append(os.path.dirname(loader.path))  # It may import its neighbours, as a script may.
    try:
        exec(compile(loader.get_data(loader.path), loader.path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise failure(f"cannot load the plugin {os.fspath(path)}", error) from error
    cloudpickle.register_pickle_by_value(module)


def failure(what: str, error: BaseException, span: Span | None = None, file: str = "") -> PluginError:
    """An exception in a user's code, with the line of that code instead of a traceback."""
    import linecache
    import sysconfig
    import traceback

    libraries = (
        os.path.dirname(os.path.dirname(__file__)),
        sysconfig.get_path("stdlib"),
        sysconfig.get_path("purelib"),
        "<frozen",
    )
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(libraries)]
    hints = []
    for frame in frames[-1:]:
        file = file if file and frame.filename.startswith("<") else frame.filename
        hints.append(f"at {file}:{frame.lineno}: {linecache.getline(file, frame.lineno or 0).strip()}".rstrip(": "))
    if isinstance(error, Error):
        return PluginError(f"{what}: {error.message}", span, *hints, *error.hints)
    return PluginError(f"{what}: {type(error).__name__}: {error}", span, *hints)


def _description(plugin: Plugin) -> tuple[str, str, tuple[int, int]]:
    """The summary, the arguments as help shows them, and how many there may be."""
    import inspect

    parameters = list(inspect.signature(plugin.function).parameters.values())[1:]
    taken = [each for each in parameters if each.kind < each.KEYWORD_ONLY]
    is_open = any(each.kind == each.VAR_POSITIONAL for each in taken)
    fewest = sum(each.default is each.empty and each.kind != each.VAR_POSITIONAL for each in taken)
    summary = (inspect.getdoc(plugin.function) or "From a plugin.").partition("\n")[0]
    return summary, ", ".join(f"<{each.name}>" for each in taken), (fewest, ANY_NUMBER if is_open else len(taken))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"it returned {value!r:.60}, not text")
    return value


def _filter(plugin: Plugin, part: css.PseudoClass) -> Filter:
    arguments = [argument.value for argument in part.arguments or ()]

    def test(page: Page, node: RawNode) -> object:
        return page.remember((test, node), lambda: plugin.call(page, node, arguments, bool, part.span))

    return keep(test)._replace(needs=Needs.REACH)


def _reader(plugin: Plugin, accessor: Accessor, context: CompileContext) -> Reader:
    arguments = [argument.value for argument in accessor.arguments]
    type_ = custom.declared_type(plugin.function) or context.plugin_types.get(accessor)
    seen = context.diagnostics.plugin_types

    def finish(value: Any) -> Any:
        if not context.in_scan:
            return value
        if type_:
            return custom.coerced(value, type_)
        return seen.setdefault(accessor, set()).add(custom.type_of(value))  # This scan is only for the type.

    return Reader(lambda page, node: plugin.call(page, node, arguments, finish, accessor.span), type_ or "VARCHAR")


def is_untyped(accessor: Accessor) -> bool:
    plugin = REGISTERED.get((PSEUDO_ELEMENT, accessor.name))
    return plugin is not None and custom.declared_type(plugin.function) is None
