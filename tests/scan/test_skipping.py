"""Skipping pages by their bytes changes nothing: every result is compared with that of a scan that parses all."""

import gzip
import random
import re
import zipfile
from html.entities import html5

import pytest

import dql
from dql.dom.encoding import is_utf8
from dql.dom.literals import holds_literal, holds_reference
from dql.dom.lxml_html import LxmlHtmlTree
from dql.dom.lxml_limits import is_read_whole
from dql.objects import plugins
from dql.scan import job, needs
from dql.scan.skipping import Skipper
from dql.selectors import registry

ENGINES = ["browser", "lxml"]
UTF8 = "<!doctype html><meta charset=utf-8>"
PLAIN = UTF8 + "<p id=other class=else>é"
MATCH = "<p id=rare>"
# Each has, or lacks, something that its bytes do not show.
AWKWARD = {
    "upper.html": "<p id=RARE class=FJ_X><input type=Hidden data-Kind=Rare>",
    "decimal.html": UTF8 + "<p id=r&#097re>",
    "hexadecimal.html": UTF8 + "<p id='&#X0072;are'>",
    "upper-reference.html": "<p id=&#82;are>",
    "named.html": UTF8 + "<p class=fj&lowbar;x>",
    "zeros.html": UTF8 + "<p id=r&#0000000000097;re>",
    "ligature.html": UTF8 + "<p class=&fjlig;_x>",
    "overflow.html": UTF8 + "<p id=r&#4294967393;re>",
    "accent.html": UTF8 + "<p id=caf&eacute; title='one\r\ntwo'>",
    "capital.html": UTF8 + "<p id=CAFÉ>",
    "nul.html": UTF8 + "<p id=ra\0re>",
    "implied.html": UTF8 + "<table><tr><td><input checked>",
    "utf-16.html": MATCH.encode("utf-16"),
    "utf-16-unmarked.html": f"<?xml version='1.0'?>{MATCH}".encode("utf-16-le"),
    "utf-16-reference.html": "<p id=r&#97;re>".encode("utf-16"),
    "stateful.html": b"<meta charset=iso-2022-jp><p id=ra\x1b(Bre>",
    "undeclared-stateful.html": b"<p>\x1b$B$3$s\x1b(B",
    "replacement.html": b"<meta charset=iso-2022-kr><p>",
    "damaged.html": UTF8.encode() + b"<p>\xff",
    "cut.html": UTF8.encode() + b"<p>\xc3",
    "guessed.html": "<p>Voilà un café très serré".encode("cp1252"),
    "stale.html": "<meta charset=windows-1252><p>é",
    "malformed.xml": "<a><b></a>",
    "entity.xml": "<!DOCTYPE a [<!ENTITY e 're'>]><a id='ra&e;'/>",
    "feed.html": "<rss><channel><item></channel>",
    "binary.html": bytes(range(32)) * 9,
    "table.html": '{"a": 1}\n{"a": 2}\n',
    "cut.html.gz": gzip.compress(PLAIN.encode())[:-9],
    "packed.html.gz": gzip.compress(MATCH.encode()),
    "empty.html": "",
    "deep.html": "<div>" * 2100,
    "after-the-end.html": "<html><body><p></body></html><p>more",
    "closed-root.html": "<html title='>'/><p>more",
    "closed-head.html": "<html><head></head><head/><p>more",
    "closed-body.html": "<html><body><body/><body/><p>more",
}
SELECTORS = """
    #rare
    .fj_x
    #café
    #CAFÉ
    #\\72 are
    [id=RARE i]
    [type=hidden]
    [data-kind]
    [checked=checked]
    [title="one\\a two"]:not([title*=""])
    tbody
    p:not(#rare)
    #rare, #other
    #rare, td
    :is(#rare, td)
    :where(#rare, .fj_x)
    body:has(#rare)
    body:not(:has(#rare))
    #other.else
""".split("\n")[1:-1]
STATEMENTS = [
    "SELECT doc WITH {#rare}",
    "SELECT {p} WITHOUT {#rare}",
    "SELECT doc WITHOUT {#rare}",
    "SELECT doc WITHOUT {#other}",
    "SELECT COUNT(*) WITH {p} WHERE #rare",
    "SELECT COUNT(*) WITHOUT {p} WHERE #rare",
    "SELECT COUNT(*) WITHOUT {#other} WHERE #rare",
    "SELECT {#rare}, ALL {#rare}@id, COUNT {.fj_x}, EXISTS {#rare}, PAGE {#rare}::number, ::status, ::doc-url",
    "SELECT {#rare}, {#other}",
    "SELECT {#rare}, text",
    "SELECT {#rare}, line",
    "SELECT ALL {p} {#rare}",
    "SELECT doc WHERE NOT EXISTS {#rare}",
    "SELECT {#rare} WHERE p",
    "SELECT @id WHERE #nowhere",
    "SELECT COUNT(*) WHERE XPATH('count(//*[@id=\"rare\"])')",
    "SELECT doc WHERE #rare UNION ALL SELECT doc WHERE #other",
]


@pytest.fixture
def compared(monkeypatch):
    """Runs a function with skipping and without. Gives what it returned, and the names of the pages skipped."""

    def compare(run):
        skipped, stand_in = set(), Skipper.stand_in

        def watched(self, markup):
            # A skipper that has met awkward pages grows wary, which would hide its faults on the next.
            self.__init__(self._need, self._read_options)
            page = stand_in(self, markup)
            skipped.update([markup.document.name] if page else [])
            return page

        with monkeypatch.context() as patch:
            patch.setattr(Skipper, "stand_in", watched)
            found = run()
            patch.setattr(Skipper, "stand_in", lambda *_: None)
            assert found == run()
        return found, skipped

    return compare


def outcome(session, statement):
    try:
        result = session.query(statement)
        return result.rows, [(each.doc, re.sub(" at 0x\\w+", "", each.cause)) for each in result.errors], result.notes
    except dql.Error as error:
        return str(error)


def connect(documents=".", **options):
    session = dql.connect(jobs=1, page_cache=0, **options)
    session.query(f"USE {documents}")
    return session


@pytest.mark.parametrize("engine", ENGINES)
def test_awkward_pages(site, compared, engine):
    site(AWKWARD | {"plain.html": PLAIN, "match.html": MATCH})
    with connect("./*", engine=engine) as session:
        for statement in [f"SELECT node WHERE {each}" for each in SELECTORS] + STATEMENTS:
            found, _ = compared(lambda: outcome(session, statement))  # noqa: B023
            assert not isinstance(found, str), found


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "statement",
    [
        "SELECT text WHERE div #rare > p:contains('x'):first",
        "SELECT COUNT(*) WHERE .rare, [data-kind], a[href^='https://rare']",
        "SELECT COUNT(*) WHERE p:is(#rare, :has(.scarce)):not(.else)",
        "SELECT COUNT(*) WHERE p:after(#rare)",
        "SELECT XPATH('//p') WITH {#rare}",
        "SELECT doc WITHOUT {#rare}",
        "SELECT COUNT {#rare}, {.scarce} {a}@href",
        "SELECT doc WHERE {#rare} IS NULL",
    ],
)
def test_pages_are_skipped(site, compared, engine, statement):
    site({"plain.html": PLAIN, "wide.html": PLAIN.encode("utf-16"), "escapes.html": PLAIN + "&amp;&#39;&#8217;&#970;"})
    with connect(engine=engine) as session:
        assert len(compared(lambda: outcome(session, statement))[1]) == 3


def test_a_skipped_page_keeps_its_note(site, compared):
    names = ["damaged.html", "guessed.html", "stale.html", "undeclared-stateful.html"]
    site({name: AWKWARD[name] for name in names})
    with connect() as session:
        (_, _, notes), skipped = compared(lambda: outcome(session, "SELECT COUNT(*) WHERE #rare"))
    assert len(skipped) == 4
    assert all(any(name in note for note in notes) for name in names)


def test_archives_and_tables(site, compared):
    pages = {"plain.html": PLAIN, "match.html": MATCH, "decimal.html": AWKWARD["decimal.html"]}
    with zipfile.ZipFile(site({}) / "site.zip", "w") as archive:
        for name, page in pages.items():
            archive.writestr(name, page)
    site({"pages.csv": "html,n\n" + "".join(f'"{page}",{n}\n' for n, page in enumerate(pages.values()))})
    with dql.connect(jobs=1) as session:
        for text in ["COUNT {#rare} FROM site.zip", "COUNT {#rare}, ::column(n) FROM PAGES('pages.csv', html)"]:
            (rows, _, _), skipped = compared(lambda: outcome(session, f"SELECT {text}"))  # noqa: B023
            assert (sorted(row[1] for row in rows), len(skipped)) == ([0, 1, 1], 1)


def test_assertions_share_a_scan_and_are_still_diagnosed(site, compared):
    site({"near.html": UTF8 + "<p id=rarer2 class=scarse>", "plain.html": PLAIN, "match.html": "<p class=scarce>"})
    script = "ASSERT COUNT(*) = 1 WHERE .scarce; ASSERT COUNT(*) = 0 WHERE #captcha; ASSERT text = '' WHERE #nowhere"
    with connect() as session:
        report, skipped = compared(lambda: [each.failures for each in session.check(script)])
    assert len(skipped) == 2
    assert "scarse" in report[0][0].cause


@pytest.mark.parametrize("clause", ["WHERE {} #rare", "WITH {{{}}} WITH {{#rare}}", ", {{{} #rare}}"])
def test_what_can_fail_sees_every_page(site, compared, clause, monkeypatch):
    monkeypatch.setattr(registry, "_ALL", dict(registry._BUILT_IN))
    monkeypatch.setattr(plugins, "REGISTERED", {})
    site({"plain.html": PLAIN})

    @dql.pseudo_class("fussy")
    def fussy(node):
        raise ValueError("not this one")

    with connect() as session:
        found, skipped = compared(lambda: outcome(session, "SELECT doc " + clause.format("p:fussy")))
    assert "not this one" in str(found) and not skipped


NAMES = ["rare", "fj_x", "a-1", "x:y.z", "é", "k"]
ENCODINGS = ["utf-8"] * 5 + ["utf-8-sig", "utf-16", "shift_jis", "gb18030", "windows-1252", "iso-2022-jp"]
NOISE = ["é", "日本", "<!-- rare -->", "<table><td>", "</p>", "<svg>", "<template>", "<b>", "</body>", "&amp;", "\r\n"]
NOISE += ["</html>", "<body/>", "<head/>", "<html>", "<frameset>"]


def random_page(rng):
    def spelt(character):
        code, names = ord(character), [f"&{name}" for name, text in html5.items() if text == character]
        ways = [character.upper(), f"&#{code};", f"&#x{code:04X}", f"{character}\0", f"\x1b(B{character}", *names]
        return rng.choice(ways) if rng.random() < 0.15 else character

    def tag():
        name = rng.choice(["id", "class", "title", "data-kind"])
        return f"<{rng.choice(['p', 'div', 'body'])} {name}='{''.join(map(spelt, rng.choice(NAMES)))}'>"

    encoding = rng.choice(ENCODINGS)
    parts = [rng.choice(["", "<!doctype html>"]), rng.choice(["", *[f"<meta charset={encoding}>"] * 3]), "<p>"]
    parts += [tag() if rng.random() < 0.5 else rng.choice(NOISE) for _ in range(rng.randrange(6))]
    return "".join(parts).encode(encoding, "xmlcharrefreplace") + rng.choice([b""] * 9 + [b"\xe9"])


def random_selector(rng, may_nest=True):
    def simple():
        name = rng.choice(NAMES)
        escaped = "".join(each if each.isalpha() else f"\\{ord(each):x} " for each in name)
        operator, flag = rng.choice(["=", "~=", "|=", "^=", "$=", "*="]), rng.choice(["", " i"])
        forms = [f"#{escaped}", f".{escaped}", f"[title{operator}'{name}'{flag}]", "[data-kind]", ":first-child"]
        if may_nest and rng.random() < 0.4:
            return f":{rng.choice(['is', 'not', 'has', 'inside', 'before'])}({random_selector(rng, False)})"
        return rng.choice(forms)

    def option():
        combinator = rng.choice(["  ", " > ", " ~ "])
        return combinator.join(simple() for _ in range(rng.choice([1, 1, 2]) if may_nest else 1))

    return ", ".join(option() for _ in range(rng.choice([1, 1, 2])))


@pytest.mark.parametrize("engine", ENGINES)
def test_random_pages_and_statements(site, compared, engine):
    rng = random.Random(engine)
    site({f"{number}.html": random_page(rng) for number in range(120)})
    forms = ["node WHERE @", "COUNT(*) WITH {@} WHERE @", "COUNT(*) WITHOUT {@} WHERE @", "ALL {@}::node, COUNT {@}"]
    skips = answers = 0
    with connect(engine=engine) as session:
        for _ in range(40):
            first, *rest = rng.choice(forms).split("@")
            statement = f"SELECT {first}" + "".join(random_selector(rng) + each for each in rest)
            found, skipped = compared(lambda: outcome(session, statement))  # noqa: B023
            skips += len(skipped)
            answers += not isinstance(found, str) and bool(found[0])
    assert skips > 500 and answers > 20


def test_the_searches_agree_with_python():
    rng = random.Random(0)
    for _ in range(400):
        literal = "".join(rng.choices("abxz-.[\\1", k=rng.randint(1, 12)))
        data = bytes(rng.choices(b"abxzABXZ-.[{\\1\n\0\xc1", k=rng.randrange(200)))
        at = rng.randint(0, len(data))
        for each in (data, data[:at] + literal.upper().encode() + data[at:], data + literal.encode()):
            assert holds_literal(each, literal) == (literal.encode() in each.lower())
    for name, text in html5.items():
        assert all(holds_reference(f"&{name}".encode(), frozenset(each.lower())) for each in text if each.isascii())


def test_utf8_is_told_as_python_tells_it():
    rng = random.Random(0)
    whole = ("<p>é日本😀" * 9000).encode()
    assert is_utf8(whole) and is_utf8(b"")
    for fault in (b"\xff", b"\xc3", b"\xed\xa0\x80", b"\xc0\x80", b"\xf4\x90\x80\x80"):
        at = whole.find(b"<", rng.randrange(len(whole) - 99))
        assert not is_utf8(whole + fault) and not is_utf8(whole[:at] + fault + whole[at:])


def test_lxml_has_no_remark_on_what_is_read_whole():
    rng, whole = random.Random(0), 0
    names = "html head body frameset p title script table".split()
    forms = [
        "<{}>",
        "<{}>",
        "</{}>",
        "<{}/>",
        "<{} a='>'/>",
        "<{} a=b/>",
        "<{} a=b />",
        "</{} a>",
        "<!--{}",
        "{}",
        "\f",
    ]
    for _ in range(4000):
        page = "".join(rng.choice(forms).format(rng.choice(names)) for _ in range(rng.randrange(8)))
        if is_read_whole(page.encode()):
            whole += 1
            assert not list(LxmlHtmlTree(page).diagnostics()), page
    assert whole > 1000


def test_a_literal_on_every_page_is_seldom_sought(site, monkeypatch):
    site({f"{number:03}.html": MATCH for number in range(100)} | {f"z{number:03}.html": PLAIN for number in range(100)})
    searched, parsed, empty_tree, parse = [], [], Skipper._empty_tree, job.parse
    monkeypatch.setattr(Skipper, "_empty_tree", lambda self, page: searched.append(page) or empty_tree(self, page))
    monkeypatch.setattr(job, "parse", lambda page, options: parsed.append(page) or parse(page, options))
    assert len(dql.query("SELECT text FROM . WHERE #rare", jobs=1)) == 100
    assert sum(page.data == MATCH.encode() for page in searched) < 30 and len(parsed) < 150


def test_explain_says_what_is_sought(site):
    site({"a.html": PLAIN})

    def sought(selector):
        plan = dql.query(f"EXPLAIN SELECT COUNT(*) FROM . WHERE {selector}")
        return [line.partition("may hold ")[2] for (line,) in plan if "skip" in line]

    assert sought("#Rare .x1, [itemprop]") == ["('rare' and 'x1') or 'itemprop'"]
    assert sought("div p a[href]") == sought(", ".join(f"#a{n}" for n in range(needs._MOST_LITERALS + 1))) == []
