"""Looping over values, and taking items from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from dql.language.bare import outline
from dql.learn.audit.steps import Step, Unfollowed, spider_step
from dql.learn.audit.values import (
    NONE,
    Bag,
    Constant,
    Items,
    Nodes,
    Outside,
    Pick,
    Slice,
    Table,
    Text,
    Unknown,
    Value,
    either,
    for_each,
    lacking,
    options,
)


def moved(nodes: Nodes, step: Step, is_single: bool = False) -> Nodes:
    if is_single:
        return replace(nodes, steps=(*nodes.steps, step.first()), origin=None, pick=None)
    return replace(nodes, steps=(*nodes.steps, step), spread=nodes.spread + 1, origin=None, pick=None, is_sliced=False)


def element(collection: Value) -> Value:
    """What a loop's variable holds."""
    return for_each(collection, _element)


def _element(collection: Value) -> Value:
    match collection:
        case Nodes(spread=0, library="lxml" | "soup"):
            return _one(children(collection))
        case Nodes():
            return _one(collection)
        case Items(items):
            return either(items)
        case Table(pairs):
            return either(key for key, _ in pairs)
        case Bag(item):
            return item
        case Outside(name):
            return Outside(f"an item of {name.removesuffix('()')}", collection.lacks)
        case Unknown() | Text():
            return collection
    return Unknown(lacks=lacking(collection))


def children(nodes: Nodes) -> Nodes:
    """Tags only. BeautifulSoup counts text too, so there a position among them is not followed."""
    step = spider_step("XPATH", "self::*" if nodes.library == "soup" and not nodes.steps else "*")
    step = step._replace(label="children")
    return moved(nodes, step._replace(xpath="") if nodes.library == "soup" else step)


def _one(nodes: Nodes) -> Value:
    is_text = nodes.library == "strings" or (nodes.library == "lxml" and nodes.steps[-1].gives_strings)
    return Text() if is_text else replace(nodes, spread=0)


def picked(nodes: Nodes, index: int) -> Nodes:
    """The list, marked with the one that the code takes from it."""
    return replace(nodes, pick=Pick(index, nodes.spread)) if nodes.spread and not nodes.is_sliced else nodes


def item(collection: Value, key: Value) -> Value:
    index = key.value if isinstance(key, Constant) else None
    match collection:
        case Nodes():
            return _among_nodes(collection, index)
        case Items(items) if isinstance(index, Slice):
            return Items(items[index.start : index.stop : index.step])
        case Items(items) if isinstance(index, int) and -len(items) <= index < len(items):
            return items[index]
        case Table(pairs):
            is_known = all(isinstance(each, Constant) for each in options(key))
            return either([value for each, value in pairs if is_known and each in options(key)] or [Unknown()])
        case Bag() if isinstance(index, Slice):  # As with an `if` in a loop, each candidate counts.
            return collection
        case Bag(Text()) | Text() | Constant():
            return Text()
        case Bag() | Items():
            return Unknown("it is picked from a list at run time")
        case Outside(name):
            return Unknown(f"it is a part of {name}, which comes from outside the files given", lacking(collection))
        case Unknown():
            return collection
    return Unknown(lacks=lacking(collection))


def _among_nodes(nodes: Nodes, index: object) -> Value:
    nodes = nodes if nodes.spread else children(nodes)
    if not isinstance(index, int | Slice):
        return Unknown(f"it is picked from {nodes.steps[-1].label} at run time")
    if index == Slice(step=-1):
        return Bag(_one(nodes))
    try:
        *before, last = _gathered(nodes)
        if isinstance(index, Slice):
            label = f"[{index.start or ''}:{'' if index.stop is None else index.stop}"
            label += f":{index.step}]" if index.step else "]"
            return replace(nodes, steps=(*before, last.where(_range(index), label)), spread=1, is_sliced=True)
        if index or not last.xpath:
            last = last.where(f"position() = {position(index)} + 1", f"[{index}]")
    except Unfollowed as reason:
        return Unknown(str(reason))
    return _one(replace(picked(nodes, index), steps=(*before, last.first())))


def _gathered(nodes: Nodes) -> tuple[Step, ...]:
    """Its steps, with those that the list is gathered over made into one."""
    whole, *rest = nodes.steps[-nodes.spread :]
    for step in rest:
        if not (whole.xpath and step.xpath) or step.xpath.lstrip()[0] in "/(" or "|" in outline(step.xpath):
            raise Unfollowed(f"a position among the matches of {whole.label} and then {step.label} is not followed")
        whole = spider_step("XPATH", f"({whole.xpath})/{step.xpath}")._replace(label=f"{whole.label} → {step.label}")
    return (*nodes.steps[: -nodes.spread], whole)


def position(index: int) -> str:
    """As XPath: how many matches come before it."""
    return str(index) if index >= 0 else f"last() - {-index}"


def _range(part: Slice) -> str:
    start, step = part.start or 0, part.step or 1
    if step < 0 or (step > 1 and start < 0):
        raise Unfollowed("a slice that counts backwards is not followed")
    tests = [f"position() > {position(start)}"]
    if part.stop is not None:
        tests.append(f"position() <= {position(part.stop)}")
    if step > 1:
        tests.append(f"(position() - {start + 1}) mod {step} = 0")
    return " and ".join(tests)


def from_builtin(name: str, given: tuple[Value, ...], take: Callable[[Value, Value], Value]) -> Value | None:
    """What the builtins that pass items along give. `take` indexes a list."""
    match name, given:
        case "list" | "tuple" | "iter", [Nodes(spread=0) as node]:
            return children(node)
        case "list" | "tuple" | "iter", [Nodes() | Items() as whole]:
            return whole
        case "list" | "set", []:
            return Items(())
        case "list" | "tuple" | "iter" | "set" | "sorted" | "reversed", [whole]:
            return Bag(element(whole))
        case "filter", [_, whole]:
            return Bag(element(whole))
        case "enumerate", [whole, *_]:
            return Bag(Items((Unknown(), element(whole))))
        case "zip" | "zip_longest", _ if given and all(isinstance(each, Items) for each in given):
            columns = [each.items for each in given if isinstance(each, Items)]
            return Items(tuple(map(Items, zip(*columns, strict=False))))
        case "zip" | "zip_longest", _:
            return Bag(Items(tuple(map(element, given))))
        case "chain", _:
            return Bag(either(map(element, given)))
        case "next", [Bag(each), *default]:  # As with an `if` in a loop, each candidate counts.
            return either([each, *default])
        case "next", [whole, *default]:
            return either([for_each(whole, lambda each: take(each, Constant(0))), *default, NONE])
    return None
