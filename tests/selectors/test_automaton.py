"""Tree expressions against a backtracking matcher that is too simple to be wrong."""

from hypothesis import given, settings
from hypothesis import strategies as st

import dql

# An expression is ("letter", name, captures, children), ("sequence" | "choice", parts) or ("repeat", part).
expressions = st.recursive(
    st.tuples(st.just("letter"), st.sampled_from(["b", "i", "."]), st.booleans(), st.none()),
    lambda inner: st.one_of(
        st.tuples(st.just("sequence"), st.lists(inner, max_size=3)),
        st.tuples(st.just("choice"), st.lists(inner, min_size=2, max_size=3)),
        st.tuples(st.just("repeat"), inner),
        st.tuples(st.just("repeat"), inner),
        st.tuples(st.just("letter"), st.sampled_from(["b", "."]), st.booleans(), inner),
    ),
    max_leaves=7,
)
forests = st.recursive(
    st.just([]), lambda inner: st.lists(st.tuples(st.sampled_from("bi"), inner), max_size=4), max_leaves=6
)


def numbered(expression, groups):
    """The expression with each capturing letter given its number."""
    match expression:
        case ("letter", name, captures, children):
            groups += [None] * captures
            return "letter", name, captures and len(groups), children and numbered(children, groups)
        case ("repeat", part):
            return "repeat", numbered(part, groups)
    return expression[0], [numbered(part, groups) for part in expression[1]]


def spelt(expression):
    match expression:
        case ("letter", name, group, children):
            letter = name + '<id="(.+)">' * bool(group)
            return f"({letter} -> {spelt(children)})" if children else letter
        case ("repeat", part):
            return f"({spelt(part)})*"
    return "(" + ((" " if expression[0] == "sequence" else " | ").join(map(spelt, expression[1])) or "~") + ")"


def ways(expression, nodes, captures):
    """Each way to match a prefix of the nodes, best first, as what is left and what was captured."""
    match expression:
        case ("letter", name, group, children):
            if nodes and name in (".", nodes[0].tag):
                captures = captures | ({group: nodes[0].attrs["id"]} if group else {})
                inside = ways(children, nodes[0].children, captures) if children else [([], captures)]
                yield from ((nodes[1:], found) for left, found in inside if not left)
        case ("choice", parts):
            for part in parts:
                yield from ways(part, nodes, captures)
        case ("sequence", [first, *others]):
            for left, found in ways(first, nodes, captures):
                yield from ways(("sequence", others), left, found)
        case ("repeat", part):
            for left, found in ways(part, nodes, captures):
                if len(left) < len(nodes):
                    yield from ways(expression, left, found)
            yield nodes, captures
        case _:
            yield nodes, captures


def html(forest, path="n"):
    return " ".join(f"<{tag} id={path}{n}>{html(inner, f'{path}{n}')}</{tag}>" for n, (tag, inner) in enumerate(forest))


@settings(max_examples=400)
@given(expressions, st.lists(forests, min_size=4, max_size=4))
def test_matches_and_captures_equal_the_naive_matcher(children, candidates):
    groups = []
    expression = numbered(("letter", "p", True, children), groups)
    page = dql.parse("".join(f"<p id=p{n}>{html(forest)}</p>" for n, forest in enumerate(candidates)))
    best = (next((found for _, found in ways(expression, [p], {})), None) for p in page.select("p"))
    expected = ["/".join(found.get(n + 1, "") for n in range(len(groups))) for found in best if found]
    template = "/".join(f"\\{n + 1}" for n in range(len(groups)))
    assert page.value(f"ALL {{:tree('{spelt(expression)}')}}::format('{template}')") == expected


def test_nested_repetition_does_not_backtrack():
    page = dql.parse("<ul>" + "<li>" * 3000)
    assert page.first("ul:tree('ul -> (li* li*)* b')") is None
    assert page.first("ul:tree('ul -> (li* li*)*')").tag == "ul"
