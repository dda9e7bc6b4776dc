"""The index against parsing, on generated corpora and selectors."""

import json
import random

import pytest

import dql
from dql.index import pack
from dql.objects import plugins
from dql.scan import dispatch
from dql.selectors import registry
from dql.selectors.filters import Filter
from dql.selectors.registry import PseudoClassRule

TAGS = ["div", "p", "A", "svg", "foreignObject", "template", "table", "td", "x-y"]
NAMES = ["a", "A", "b", "é", "É"]
# For each pseudo-class that takes more than selectors. {} stands for a selector.
ARGUMENTS = {
    **dict.fromkeys(["nth-child", "nth-last-child"], ("1", "odd", "1 of {}")),
    **dict.fromkeys(["nth-of-type", "nth-last-of-type", "nth"], ("1", "2")),
    **dict.fromkeys(["contains", "matches", "state"], ("x",)),
    "lang": ["en"],
    "dir": ["ltr"],
    "attr-matches": ["title, 'x'"],
    "tree": ["'text'", "'comment'", "'p'", "'div | text'"],
    "xpath": ["'//text()'", "'//comment()'", "'//p'", "'//node()'"],
}


@pytest.fixture(autouse=True)
def own_rules(monkeypatch):
    """The built-in pseudo-classes, a plugin, and one that makes no promise, as it gives other nodes than it gets."""

    def parents(context, nodes):
        order = context.page.order
        found = (order.nodes[order.parent[order.number[node]]] for node in nodes)
        return order.sorted(filter(context.page.tree.is_element, found))

    monkeypatch.setattr(registry, "_ALL", dict(registry._BUILT_IN))
    monkeypatch.setattr(plugins, "REGISTERED", {})
    dql.pseudo_class("titled")(lambda node: "title" in node.attrs)
    registry.add(PseudoClassRule("parent", "", build=lambda *_: Filter(parents), standard=False))


def pseudo_class(chance, rule, depth=1):
    if not rule.takes:
        return f":{rule.name}"
    inner = rule.takes == "s" and depth and chance.choice([*registry.pseudo_classes().values()])
    inners = [pseudo_class(chance, inner, 0)] if inner and inner.name != "has" else []
    selector = chance.choice([*inners, "p", ".a", ":text-node", ":tree('text')", "p, :comment-node"])
    return f":{rule.name}({chance.choice(['{}'] if rule.takes == 's' else ARGUMENTS[rule.name]).format(selector)})"


def element(chance, depth):
    attributes = [
        f'id="{chance.choice(NAMES)}"' * (chance.random() < 0.35),
        f'class="{chance.choice([" ", chr(9), chr(12), chr(160)]).join(chance.sample(NAMES, chance.randint(0, 2)))}"',
        chance.choice(["", "", "title=x", "TITLE", "viewBox=1", "xmlns=x"]),
    ]
    tag = chance.choice(TAGS)
    inside = "".join(element(chance, depth - 1) for _ in range(chance.randint(0, 3) if depth else 0))
    return f"<{tag} {' '.join(attributes)}>{chance.choice(['', 'x', '<!--c-->'])}{inside}</{tag}>"


def compound(chance, exact):
    parts = [*(f"#{name}" for name in NAMES), *(f".{name}" for name in NAMES), "[title]", "[id]", "[viewBox]"]
    parts += (
        [] if exact else ["[title=x]", ":first-child", ":not(.a)", ":contains(x)", ":last", ":text-node", "[xmlns]"]
    )
    tag = chance.choice([*TAGS, "body", "*"]) if chance.random() < 0.5 else ""
    chosen = chance.sample(parts, chance.choice([0, 1, 1] if tag else [1, 1, 1, 2]))
    return ":text-node" if ":text-node" in chosen else tag + "".join(chosen)  # It takes no tag or attribute.


def selector(chance, exact):
    def option():
        combinators = [" ", " ", " > "] + ([] if exact else [" + ", " ~ "])
        return compound(chance, exact) + "".join(
            chance.choice(combinators) + compound(chance, exact) for _ in range(chance.choice([0, 1, 1, 2]))
        )

    return ", ".join(option() for _ in range(chance.choice([1, 1, 2, 3])))


def statement(chance, exact):
    first, second = selector(chance, exact), selector(chance, exact)
    forms = [
        f"SELECT COUNT(*) WHERE {first}",
        f"SELECT COUNT(*) WITH {{{first}}} WHERE {second}",
        f"SELECT COUNT {{{first}}}, EXISTS {{{second}}}",
        f"SELECT COUNT {{{second}}} WITHOUT {{{first}}}",
    ]
    others = [f"SELECT tag, ::path WHERE {first}", f"SELECT {{{second}}} WITH {{{first}}} LIMIT 9"]
    return chance.choice(forms if exact else forms + others)


@pytest.mark.parametrize(("seed", "engine"), [(1, "browser"), (2, "browser"), (3, "lxml")])
def test_the_index_never_changes_an_answer(site, monkeypatch, seed, engine):
    chance = random.Random(seed)

    def pages(numbers):
        doctypes = ["", "<!doctype html>"]
        return {f"{n:02}.html": chance.choice(doctypes) + element(chance, 4) + element(chance, 3) for n in numbers}

    monkeypatch.setattr(dispatch, "_LARGEST_BATCH", 20_000)
    monkeypatch.setattr(pack, "_MOST_ROWS", 1500)
    site(pages(range(30)))
    options = {"documents": ".", "engine": engine}
    with dql.connect(**options) as indexed, dql.connect(**options, use_index=False) as plain:
        assert indexed.index().documents == 30
        answered = 0
        for round_ in range(120):
            if round_ == 60:
                site(pages([0, 7, 8, 29, 30]))
            exact = round_ % 3 > 0
            text = statement(chance, exact)
            rows = plain.query(text).rows
            assert indexed.query(text).rows == rows, text
            answered += any(any(row[1:]) for row in rows)
            if exact:
                assert f"parse {5 if round_ >= 60 else 0} documents" in indexed.query(f"EXPLAIN {text}")[1][0], text
        assert answered > 50


@pytest.mark.parametrize("engine", ["browser", "lxml"])
def test_no_pseudo_class_changes_an_answer(site, engine):
    """The pages are tiny, so that the index has many to rule out."""
    chance = random.Random(4)
    pieces = ["", "x", "<!--c-->", "<p>x</p>", "<p><!--c--></p>", "<p title=x></p>x", "x<p class=a><a href>x</a></p>"]
    site({f"{n}.html": f"<div lang=en>{piece}</div>" for n, piece in enumerate(pieces)})
    places = ["p > {0}", "div > {0}", "p + {0}", "div {0} + p", "div > {0} > a", "p{0}", "{0}", "p > :is({0})"]
    options = {"documents": ".", "engine": engine, "jobs": 1}
    rules = registry.pseudo_classes()
    assert {name for name, rule in rules.items() if rule.takes not in ("", "s")} == ARGUMENTS.keys()
    with dql.connect(**options) as indexed, dql.connect(**options, use_index=False) as plain:
        indexed.index()
        answered = set()
        for rule in rules.values():
            for _ in range(16 if rule.build else 1):
                text = f"SELECT COUNT(*) WHERE {chance.choice(places).format(pseudo_class(chance, rule))}"
                try:
                    rows = plain.query(text).rows
                except dql.QueryError:  # Such as p:text-node, or what this engine lacks.
                    continue
                assert indexed.query(text).rows == rows, text
                answered |= {rule.name for _, count in rows if count}
        assert answered >= {name for name, rule in rules.items() if not rule.standard}


@pytest.mark.parametrize(
    ("selector", "count", "parsed"),
    [
        ("p > :tree('text')", 1, 2),
        ("p > :is(b, :where(:tree('text')))", 2, 2),
        ("p > :tree('b')", 1, 1),
        ("p > :not(:text-node)", 1, 1),
        (":tree('p') b", 1, 1),
        ("b:has(:text-node)", 0, 1),
        ("b:titled", 1, 1),
        ("b:first-child", 1, 1),
        ("b:parent > b", 1, 3),
    ],
)
def test_narrowing_goes_as_far_as_is_safe(site, selector, count, parsed):
    site({"a.html": "<p>x", "b.html": "<p><b title></b>", "c.html": "<hr>"})
    with dql.connect(documents=".") as session:
        session.index()
        assert session.query(f"SELECT COUNT(*) WHERE {selector} GROUP BY ()").rows == [(count,)]
        assert f"parse {parsed} document" in session.query(f"EXPLAIN SELECT COUNT(*) WHERE {selector}")[1][0]


def test_chromiums_counts_come_from_the_index_on_unrelated_sites(data):
    counts = json.loads((data / "news/chromium-counts.json").read_text())
    shared = ["*", "head > *", "table > tbody > tr", "a a", "div p a[href]", "svg *", "template *", "svg[viewBox]"]
    with dql.connect(documents=data / "news/pages") as session:
        assert session.index().documents == len(counts)
        for each in shared:
            assert "parse 0 documents" in session.query(f"EXPLAIN SELECT COUNT(*) WHERE {each}")[1][0]
            found = {doc.rpartition("/")[2]: n for doc, n in session.query(f"SELECT COUNT(*) WHERE {each}")}
            assert found == {name: recorded[each] for name, recorded in counts.items()}
        by_id = "SELECT COUNT(*) WHERE #content p, #main #content > *, div#footer, .content a"
        assert session.query(by_id).rows == dql.query(by_id, documents=data / "news/pages", use_index=False).rows
