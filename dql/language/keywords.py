"""The words of the grammar, for the parser's checks, the printer, and the shell. A test holds the two together."""

STATEMENTS = ("SELECT", "ASSERT", "USE", "EXPLAIN", "CREATE", "SQL")
CLAUSES = ("FROM", "WITH", "WITHOUT", "WHERE", "GROUP BY", "HAVING", "QUALIFY", "ORDER BY", "LIMIT", "OFFSET")
VERDICT_RULES = ("ALLOW EMPTY", "SKIP ERRORS", "AT LEAST", "ELSE WARN", "AS")
OPERAND_STARTS = (
    *("DISTINCT", "ALL", "COUNT", "EXISTS", "CLOSEST", "PREVIOUS", "NEXT", "PAGE"),
    *("CASE", "WHEN", "CAST", "TRY_CAST", "NOT", "NULL", "TRUE", "FALSE"),
)
OPERATORS = ("AS", "AND", "OR", "IS", "IN", "NOT", "LIKE", "ILIKE", "BETWEEN", "WHEN", "THEN", "ELSE", "END")

CLAUSE_STARTS = tuple(clause.split()[0] for clause in CLAUSES)
# OFFSET and SKIP end one too, but only before what they take.
SELECTOR_ENDS = frozenset("AND GROUP HAVING QUALIFY ORDER LIMIT ALLOW AT ELSE AS".split())
# No element has these names, so after WHERE they are SQL that would quietly match nothing.
NO_TAGS = frozenset("OR NOT IS IN LIKE ILIKE BETWEEN TRUE FALSE FROM WITH WITHOUT WHERE ASSERT".split())
NO_TAGS_IN_CAPITALS = frozenset("UNION JOIN DESC ASC GROUPBY ORDERBY NULL EXISTS".split())
# A column of such a name needs quotes.
RESERVED = frozenset(
    [
        *CLAUSE_STARTS,
        *OPERATORS,
        *SELECTOR_ENDS,
        *NO_TAGS,
        *"SELECT ALL ASC DESC BY CASE DISTINCT ESCAPE GLOB NULL".split(),
    ]
)
KEYWORDS = RESERVED.union(
    STATEMENTS,
    OPERAND_STARTS,
    " ".join(VERDICT_RULES).split(),
    "TABLE ENGINE BASE URL UNTIL OVER PARTITION REPLACE NULLS FIRST LAST LAMBDA".split(),
)


def is_reserved_tag(name: str) -> bool:
    """Whether it needs braces after WHERE."""
    word = name.upper()
    return word in (*SELECTOR_ENDS, *NO_TAGS, "SKIP") or name in (*NO_TAGS_IN_CAPITALS, *STATEMENTS)
