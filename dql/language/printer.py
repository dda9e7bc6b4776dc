"""From a syntax tree to DQL. All the DQL that this program writes comes from here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dql.language import css, syntax
from dql.language.elements import stray_word
from dql.language.errors import Span
from dql.language.keywords import KEYWORDS, RESERVED, is_reserved_tag
from dql.language.syntax import Call, Expression, Item, Literal, Operation, Select
from dql.language.tree import Syntax
from dql.util.text import quoted, sql_string

WIDTH = 120
INDENT = "    "
PATTERN_TESTS = ("LIKE", "ILIKE", "GLOB", "SIMILAR TO")

_TIGHTER = ("OR", "AND", "NOT", "=", "||", "+ -", "* / // %", "^ **", "SIGN", "[] [:] . -> ->>")  # Loosest first.
_PRECEDENCE = {operator: level for level, operators in enumerate(_TIGHTER) for operator in operators.split()}
_ATOMS = ("ROW", "LIST", "CAST", "TRY_CAST", "CASE", "EXTRACT", "TYPED", "INTERVAL", "CONSTANT")
_IN_CAPITALS = frozenset("count min max sum avg coalesce nullif unnest try".split())
_NAME = r"[^\W\d]\w*"


class Line(NamedTuple):
    """`span` is what it prints, which tells where comments go."""

    text: str
    span: Span


def unparse(node: Syntax, *, broken: bool | None = None) -> str:
    """A statement comes without its semicolon, and with a line a clause if it is `broken` or too long for one."""
    if isinstance(node, syntax.Statement):
        return "\n".join(line.text for line in lines_of(node, broken))
    return _text(node)


def script(statements: Iterable[syntax.Statement], *, broken: bool | None = None) -> str:
    return "".join(f"{unparse(each, broken=broken)}{ending(each)}\n" for each in statements)


def ending(statement: syntax.Statement) -> str:
    """The last line of SQL may be a comment."""
    return "\n;" if isinstance(statement, syntax.RawSql) and "--" in statement.text.rpartition("\n")[2] else ";"


def lines_of(statement: syntax.Statement, broken: bool | None = None) -> list[Line]:
    whole = " ".join(line.text.lstrip() for line in _clauses(statement, None))
    fits = len(whole) < WIDTH and "\n" not in whole
    return (
        [Line(whole, statement.span)]
        if broken is False or (fits and not broken)
        else [*_clauses(statement, bool(broken))]
    )


def template(operation: Operation) -> str:
    """Its words, with {} for each operand. DQL's operators are SQL's, so the binder uses this too."""
    how, no, count = operation.operator, "NOT " * operation.negated, len(operation.operands)
    listed = ", ".join(["{}"] * (count - (how == "IN")))
    if how in ("AND", "OR"):
        return f" {how} ".join(["{}"] * count)
    if how.startswith("IS "):
        return f"{{}} IS {no}{how[3:]}" + " {}" * (count - 1)
    if how == "CASE":
        subject, *branches, otherwise = map(syntax.is_omitted, operation.operands)
        cases = " WHEN {} THEN {}" * (len(branches) // 2)
        return f"CASE{' ' * (not subject)}{{}}{cases}{' ELSE ' * (not otherwise)}{{}} END"
    forms = {
        "NOT": "NOT {}",
        "BETWEEN": f"{{}} {no}BETWEEN {{}} AND {{}}",
        "IN": f"{{}} {no}IN ({listed})",
        "IN LIST": f"{{}} {no}IN {{}}",
        "[]": "{}[{}]",
        "[:]": "{}[{}:{}]",
        "ROW": f"({listed})",
        "LIST": f"[{listed}]",
        "EXTRACT": "EXTRACT({} FROM {})",
        "TYPED": f"{operation.word} {{}}",
        "INTERVAL": f"INTERVAL {{}} {operation.word}",
        "CONSTANT": operation.word,
        **dict.fromkeys(["CAST", "TRY_CAST"], f"{how}({{}} AS {operation.word})"),
        **dict.fromkeys(["->", "->>", "."], f"{{}}{how}{{}}"),
    }
    return forms.get(how) or (f"{how}{{}}" if count == 1 else f"{{}} {no}{how} {{}}" + " ESCAPE {}" * (count == 3))


def name(text: str) -> str:
    """A column's or table's."""
    return text if re.fullmatch(_NAME, text) and text.upper() not in RESERVED else quoted(text)


# ---- Statements


def _clauses(statement: syntax.Statement, spread: bool | None) -> Iterator[Line]:
    """`spread` gives each item a line, and False does so only where they are too long. None is for one line."""
    span = statement.span
    opening, end = span._replace(end=span.start), span._replace(start=span.end)
    match statement:
        case Select():
            keyword, items = "SELECT" + " DISTINCT" * statement.distinct, statement.items
            together = f"{keyword} {_listed(items)}"
            if spread is None or (not spread and len(together) < WIDTH):
                yield Line(together, opening.through(items[-1].span))
            else:
                yield Line(keyword, opening)
                yield from _items(items, INDENT, spread)
            yield from _rows(statement, "", spread is not None)
        case syntax.Query():
            yield from _query(statement, spread)
        case syntax.Assert(claim=claim, table=table, at_least=share, title=title):
            yield from _query(statement.heading, spread) if statement.heading else ()
            yield from _condition("ASSERT ", claim, INDENT, spread is not None)
            if table:
                yield Line(f"{INDENT}FROM {_text(table)}", table.span)
            if table and (condition := statement.rows.condition):
                yield from _condition(f"{INDENT}WHERE ", condition, INDENT * 2, spread is not None)
            yield from _rows(statement.rows, INDENT, spread is not None)
            rules = [
                statement.allow_empty and "ALLOW EMPTY",
                statement.skip_errors and "SKIP ERRORS",
                share and f"AT LEAST {_text(share)}%",
                statement.warn and "ELSE WARN",
                title is not None and f"AS {sql_string(title)}",
            ]
            if given := [each for each in rules if isinstance(each, str)]:
                yield Line(INDENT + " ".join(given), end)
        case syntax.Explain(statement=inner) | syntax.CreateTable(select=inner):
            if isinstance(statement, syntax.CreateTable):
                yield Line(f"CREATE {'OR REPLACE ' * statement.overwrite}TABLE {name(statement.name)} AS", opening)
            else:
                yield Line("EXPLAIN", opening)
            yield from _clauses(inner, spread)
        case syntax.Use(documents=documents, engine=engine, base=base, url=url):
            *lines, last = _documents("USE ", documents, "", spread is not None)
            settings = f" ENGINE {engine}" * bool(engine) + (f" BASE {_text(base)}" if base else "")
            settings += f" URL {_text(url)}" if url else ""
            yield from [*lines, last._replace(text=last.text + settings)]
        case syntax.RawSql(text=text):
            yield Line(f"SQL {text}", span)


def _query(query: syntax.Query, spread: bool | None) -> Iterator[Line]:
    for number, table in enumerate(query.tables, 1):
        opening = f"WITH {'RECURSIVE ' * query.is_recursive}" * (number == 1) + name(table.name)
        opening += f"({', '.join(map(name, table.columns))})" * bool(table.columns) + " AS "
        yield from _bracketed(opening, table.query, "," * (number < len(query.tables)), table.span, spread)
    for operator, side in zip(("", *query.operators), query.sides, strict=False):
        if operator:
            yield Line(operator, side.span._replace(end=side.span.start))
        if isinstance(side, syntax.Subquery):
            yield from _bracketed("", side.query, "", side.span, spread)
        else:
            yield from _fitted(side, spread) if isinstance(side, Select) else [Line(_text(side), side.span)]
    if query.ending:
        yield Line(_text(query.ending), query.ending.span)


def _bracketed(opening: str, query: syntax.Query, closing: str, span: Span, spread: bool | None) -> Iterator[Line]:
    whole = f"{opening}({unparse(query, broken=False)}){closing}"
    if spread is None or (not spread and len(whole) < WIDTH and "\n" not in whole):
        yield Line(whole, span)
    else:
        yield Line(opening + "(", span._replace(end=span.start))
        yield from (line._replace(text=INDENT + line.text) for line in _query(query, spread))
        yield Line(")" + closing, span._replace(start=span.end - 1))


def _fitted(select: Select, spread: bool | None) -> list[Line]:
    return lines_of(select, {None: False, False: None, True: True}[spread])


def _rows(select: Select, indent: str, may_break: bool) -> Iterator[Line]:
    if select.documents:
        yield from _documents(f"{indent}FROM ", select.documents, indent, may_break)
    if select.filters:
        yield Line(
            indent + " ".join(map(_text, select.filters)), select.filters[0].span.through(select.filters[-1].span)
        )
    if selectors := select.selectors:
        where = f"{indent}WHERE " + (
            f"{{{selectors}}}" if select.is_braced or _needs_braces(selectors) else str(selectors)
        )
        if not select.condition:
            yield Line(where, selectors.span)
        elif len(joined := f"{where} AND {_text(select.condition)}") < WIDTH or not may_break:
            yield Line(joined, selectors.span.through(select.condition.span))
        else:
            yield Line(where, selectors.span)
            yield from _condition(f"{indent}{INDENT}AND ", select.condition, indent + INDENT, may_break)
    end = select.span._replace(start=select.span.end)
    clauses: dict[str, tuple[Syntax, ...] | None] = {
        "GROUP BY": select.group,
        "HAVING": (select.having,) if select.having else None,
        "QUALIFY": (select.qualify,) if select.qualify else None,
        "ORDER BY": select.order or None,
        "LIMIT": (select.limit,) if select.limit else None,
        "OFFSET": (select.offset,) if select.offset else None,
    }
    for keyword, parts in clauses.items():
        if parts is not None:
            span = parts[0].span.through(parts[-1].span) if parts else end
            yield Line(f"{indent}{keyword} {_listed(parts) or '()'}", span)


def _items(items: tuple[Item, ...], indent: str, spread: bool) -> Iterator[Line]:
    for place, item in enumerate(items, 1):
        value, comma = item.expression, "," * (place < len(items))
        text = f"{indent}{_text(item)}{comma}"
        if isinstance(value, syntax.PageValue) and value.fields and (spread or len(text) > WIDTH):
            yield Line(f"{indent}{_text(value.replace(fields=()))} (", value.hops[0].span)
            yield from _items(value.fields, indent + INDENT, spread)
            yield Line(f"{indent}){_alias(item)}{comma}", item.span._replace(start=item.span.end))
        else:
            yield Line(text, item.span)


def _condition(opening: str, condition: Expression, indent: str, may_break: bool) -> Iterator[Line]:
    text = opening + _text(condition)
    if may_break and len(text) > WIDTH and isinstance(condition, Operation) and condition.operator in ("AND", "OR"):
        for each in condition.operands:
            yield Line(opening + _operand(each, _precedence(condition) + 1), each.span)
            opening = f"{indent}{condition.operator} "
    else:
        yield Line(text, condition.span)


def _documents(opening: str, documents: syntax.Documents, indent: str, may_break: bool) -> Iterator[Line]:
    text, places, span = opening + _text(documents), documents.locations, documents.span
    if may_break and len(places) > 1 and len(text) > WIDTH - 20:
        yield Line(opening + "[", span._replace(end=span.start))
        for number, place in enumerate(places, 1):
            yield Line(f"{indent}{INDENT}{_text(place)}{',' * (number < len(places))}", place.span)
        yield Line(indent + "]", span._replace(start=span.end))
    else:
        yield Line(text, span)


def _needs_braces(selectors: css.Selectors) -> bool:
    tags = (node for node in selectors.walk() if isinstance(node, css.Tag) and not node.is_escaped)
    has_stray_word = any(stray_word(option, in_braces=False) for option in selectors.options)
    return has_stray_word or any(is_reserved_tag(tag.name or "") for tag in tags)


# ---- Their parts


def _text(node: Syntax) -> str:
    match node:
        case Literal(kind=kind, text=text):
            return sql_string(text) if kind == "string" else text
        case syntax.Parameter():
            return f"${node.name}"
        case syntax.Reference():
            return quoted(node.name) if node.quoted else node.name
        case syntax.SqlText():
            return node.text
        case syntax.SqlSelect(parts=parts):
            return "".join(map(_text, parts))
        case syntax.Subquery():
            return unparse(node.query, broken=False)
        case syntax.TypedSelect():
            return node.span.one_line
        case syntax.Window(partition=partition, order=order, frame=frame):
            clauses = [
                partition and f"PARTITION BY {_listed(partition)}",
                order and f"ORDER BY {_listed(order)}",
                frame,
            ]
            return f" OVER ({' '.join(each for each in clauses if each)})"
        case syntax.Star():
            return "*"
        case syntax.Brackets(inner=inner):
            return f"({_text(inner)})"
        case Operation():
            return _operation(node)
        case Call():
            return _call(node)
        case syntax.Lambda(variables=variables, body=body):
            return f"lambda {', '.join(variables)}: {_text(body)}"
        case syntax.PageValue(hops=hops, accessors=accessors, fields=fields):
            gap = " " * bool(hops and accessors and (accessors[0].name.isupper() or accessors[0].quantifier != "first"))
            record = f" ({_listed(fields)})" * bool(fields)
            return " ".join(map(_text, hops)) + gap + "".join(map(_text, accessors)) + record
        case syntax.Hop(selectors=selectors, axis=axis, quantifier=quantifier, until=until):
            words = [word.upper() for word in (quantifier, axis) if word not in ("first", "inside")]
            return " ".join([*words, f"{{{selectors}}}"]) + f" UNTIL {{{until}}}" * bool(until)
        case syntax.Accessor(quantifier=quantifier):
            return f"{quantifier.upper()} " * (quantifier != "first") + _accessor(node)
        case syntax.Converted(inner=inner, accessor=accessor):
            return _operand(inner, len(_TIGHTER) - 1) + _text(accessor)
        case syntax.Expansion(inner=inner):
            return _receiver(inner) + ".*"
        case Item():
            return _text(node.expression) + _alias(node)
        case syntax.SortKey():
            return _text(node.expression) + direction(node)
        case syntax.Filter(selectors=selectors, wanted=wanted):
            return f"{'WITH' if wanted else 'WITHOUT'} {{{selectors}}}"
        case syntax.Documents(locations=places):
            return _text(places[0]) if len(places) == 1 else f"[{_listed(places)}]"
        case syntax.Location(text=text, kind=kind):
            is_plain = re.fullmatch(r"(?!--)[\w./*~?:=&%+#@-]+", text) and text.upper() not in KEYWORDS
            written = f"${text}" if node.is_parameter else text if is_plain else sql_string(text)
            written = f"TABLE {name(text)}" if node.is_table else written
            written = f"PAGES({', '.join([written, *map(name, node.columns)])})" if node.columns else written
            return f"{kind.upper()}({written})" if kind else written
    return str(node)  # Selectors print themselves, as the matchers need their text too.


def direction(key: syntax.SortKey) -> str:
    return " DESC" * key.descending + " NULLS FIRST" * key.nulls_first


def _listed(nodes: Iterable[Syntax]) -> str:
    return ", ".join(map(_text, nodes))


def _alias(item: Item) -> str:
    return "" if item.alias is None else f" AS {name(item.alias)}"


def _precedence(expression: Expression) -> int:
    if not isinstance(expression, Operation) or expression.operator in _ATOMS:
        return len(_TIGHTER)
    is_sign = expression.operator in ("+", "-") and len(expression.operands) == 1
    return _PRECEDENCE.get("SIGN" if is_sign else expression.operator, _PRECEDENCE["="])


def _operand(expression: Expression, level: int) -> str:
    return _text(expression) if _precedence(expression) >= level else f"({_text(expression)})"


def _operation(operation: Operation) -> str:
    how, level, operands = operation.operator, _precedence(operation), operation.operands
    if how in _ATOMS:
        return template(operation).format(*map(_text, operands))
    first, *others = operands
    is_chainable = level not in (_PRECEDENCE["="], _PRECEDENCE["AND"], _PRECEDENCE["OR"])
    texts = [_operand(first, level + (not is_chainable))]
    texts += [_operand(each, 0 if how in ("IN", "[]", "[:]") else level + 1) for each in others]
    if how == "." and isinstance(field := others[0], Literal):
        texts = [_receiver(first), name(field.text)]
    elif how == "[:]":  # Its colon must not join an attribute's name, or the colons of ::text.
        texts[1:] = [
            texts[1] + " " * (texts[1][:1] != "" and not texts[1].isalnum()),
            " " * (texts[2][:1] == ":") + texts[2],
        ]
    elif how in ("->", "->>") and re.search(r"\b(END|NULL|TRUE|FALSE)$", texts[0]):  # A dash would join the word.
        texts[0] += " "
    elif how == "-" and not others and texts[0].startswith("-"):  # Two would open a comment.
        texts[0] = " " + texts[0]
    return template(operation).format(*texts)


def _receiver(expression: Expression) -> str:
    """Before a dot, which a number would take for its own."""
    text = _operand(expression, len(_TIGHTER) - 1)
    return text + " " * bool(re.search(r"(?<![\w$])[0-9]+$", text))


def _call(call: Call) -> str:
    function = call.name.upper() if call.name in _IN_CAPITALS and not call.is_method else call.name
    arguments = [
        f"{keyword} := " * bool(keyword) + _text(each)
        for keyword, each in zip(call.keywords, call.arguments, strict=True)
    ]
    if call.is_method:
        return f"{_receiver(call.arguments[0])}.{function}({', '.join(arguments[1:])})"
    inside = "DISTINCT " * call.distinct + ", ".join(arguments) + f" ORDER BY {_listed(call.order)}" * bool(call.order)
    condition = f" FILTER (WHERE {_text(call.condition)})" if call.condition else ""
    return f"{function}({inside or '*' * (call.name == 'count')}){condition}{_text(call.window) if call.window else ''}"


def _accessor(accessor: syntax.Accessor) -> str:
    match accessor:
        case syntax.Accessor(name="CSS" | "XPATH", arguments=[query]):
            return f"{accessor.name}({query.as_in_a_spider})"
        case syntax.Accessor(name="attr" | "url" | "json", arguments=[css.Argument(quoted=True, text=text)]) if text:
            is_plain = re.fullmatch(r"\w+(?:(?:-+|:)\w+)*", text)
            if accessor.name == "attr":
                return text if accessor.is_bare else "@" + (text if is_plain else quoted(text))
            return f"::{accessor.name}({text if is_plain else sql_string(text)})"
    inside = str(accessor.selectors or _listed(accessor.arguments))
    return "::" * (not accessor.is_bare) + accessor.name + f"({inside})" * bool(inside)
