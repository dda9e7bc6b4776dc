"""Aggregation, which is per document unless GROUP BY says otherwise."""

from __future__ import annotations

from dql.language.errors import QueryError
from dql.planner.sql import AGGREGATE, DOCUMENT, ROW, Sql


class Grouping:
    def __init__(self, keys: list[Sql] | None, documents: str) -> None:
        self._documents = documents  # The scan's table of them.
        self.per_document = keys is None or any(key.text == "doc" for key in keys)
        self.keys: dict[str, Sql] = {}  # By text; the nth is the column kn.
        for key in keys or ():
            if AGGREGATE in key.uses:
                raise QueryError("an aggregate cannot be grouped by", key.span, "to filter groups, use HAVING")
            if key.text != "doc":
                self.keys.setdefault(key.text, key)

    def admit(self, item: Sql) -> None:
        """Within a document, what is selected beside an aggregate joins the grouping."""
        if not self.per_document or ROW not in item.uses or item.text in self.keys:
            return
        if AGGREGATE not in item.uses and not item.has_free_variables and not item.text.startswith("lambda "):
            self.keys[item.text] = item
        else:
            for operand in item.operands:
                self.admit(operand)

    def lift(self, sql: Sql) -> Sql:
        """The same expression over the groups."""
        if sql.text in self.keys:
            return Sql.column(sql.span, f"k{list(self.keys).index(sql.text)}", sql.type, AGGREGATE)
        if ROW not in sql.uses and (self.per_document or DOCUMENT not in sql.uses):
            return sql
        if sql.operands:
            return sql.with_operands(map(self.lift, sql.operands))
        text = sql.span.one_line
        raise QueryError(
            f"{text} differs within a group",
            sql.span,
            f"add it to {'the items' if self.per_document else 'GROUP BY'}, or aggregate it: any_value({text})",
        )

    def counted(self, aggregates: dict[str, str]) -> str:
        """The groups where every aggregate is COUNT(*), from each document's count alone."""
        if self.per_document and not self.keys:
            return f"SELECT d, doc, d AS r{''.join(f', n AS {name}' for name in aggregates)} FROM {self._documents}"
        sums = dict.fromkeys(aggregates, "CAST(coalesce(sum(n), 0) AS BIGINT)")
        return self.sql(f"(SELECT d, doc, d AS r, n FROM {self._documents} WHERE n > 0)", sums)

    def sql(self, source: str, aggregates: dict[str, str]) -> str:
        """The groups of `source`, each with the d and r of its first row."""
        computed = "".join(f", {text} AS {name}" for name, text in aggregates.items())
        keys = [f"k{n}" for n in range(len(self.keys))]
        if keys:
            keyed = ", ".join(f"{text} AS {name}" for name, text in zip(keys, self.keys, strict=True))
            source = f"(SELECT *, {keyed} FROM {source})"
        if not self.per_document:
            grouped = f" GROUP BY {', '.join(keys)}" if keys else ""
            return f"SELECT {', '.join(['min(d) AS d', 'min(r) AS r', *keys])}{computed} FROM {source}{grouped}"
        listed = ", ".join(["d", "doc", *keys])
        return (
            f"SELECT {listed}, min(r) AS r{computed} FROM {source} GROUP BY {listed}\n"
            "  UNION ALL BY NAME\n"
            f"  SELECT * FROM (SELECT d, doc FROM {self._documents} ANTI JOIN {source} USING (d)),"
            f" (SELECT min(r) AS r{computed} FROM {source} WHERE false)"
        )
