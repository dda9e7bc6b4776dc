"""The fields of DQL's own Views."""

from __future__ import annotations

import re
from functools import partial

from dql.learn.audit.calls import Callback
from dql.learn.audit.ledger import Ledger, Site
from dql.learn.audit.steps import Step, Unfollowed, css_step
from dql.learn.audit.values import Class, Nodes, Unknown, Value, ViewField, not_given, options, string_of

FIELD_KINDS = ("one", "optional", "many", "exists")
_MOST_FIELDS = 10_000


def read_views(classes: list[Class], fields: list[ViewField], ledger: Ledger) -> None:
    """A View reads the page unless it is nested in another, or is only the base of others."""
    inner = {each.value for each in fields} | {base for each in classes for base in each.lineage[1:]}
    pages = [(each, Nodes("view", "browser", Callback(each.file, each.name))) for each in classes if each not in inner]
    waiting: list[tuple[Class, Value]] = [*pages]
    seen: list[ViewField] = []
    while waiting and len(seen) < _MOST_FIELDS:
        view, scope = waiting.pop(0)
        for field in view.all_members().values():
            if isinstance(field, ViewField):
                seen.append(field)
                found = _enter(field, scope, view.name, ledger)
                waiting += [(field.value, found)] if isinstance(field.value, Class) else []
    for field in set(fields) - set(seen):
        _enter(field, Unknown("it is no field of a View that is followed"), "", ledger)


def _enter(field: ViewField, scope: Value, name: str, ledger: Ledger) -> Value:
    span, text = field.span, string_of(options(field.selector)[0]) if len(options(field.selector)) == 1 else None
    site = Site(span, span.one_line if text is None else text, "view", Callback(span.source.name, name))
    found = ledger.enter(
        site, scope, partial(_step, text, not_given(field.selector)), is_single=field.kind in ("one", "optional")
    )
    if read := re.match(r"\s*(?:@|::(?:attr|url)\(\s*['\"]?)([\w-]+)", string_of(field.value) or ""):
        ledger.use(found, reading=f"@{read[1]}")
    return found


def _step(selector: str | None, reason: str, scope: Nodes) -> Step:
    if selector is None:
        raise Unfollowed(reason or "the selector is only known at run time")
    return css_step(selector, scope.engine)
