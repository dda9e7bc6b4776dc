"""What a series of clicks learns, without the browser."""

from contextlib import ExitStack
from datetime import date
from itertools import permutations

import pytest

import dql
from dql.interactive import lessons, picking
from dql.interactive.revision import Written
from dql.learn.matching import matches


class Clicks:
    def __init__(self, session, repeats):
        self.session, self.repeats, self.fields, self.written = session, repeats, [], Written({})

    def click(self, *selectors, doc="0.html", kind=None):
        """Gives the last one's lesson."""
        page = self.session.sanitized(doc).page
        for selector in selectors:
            node = matches(page, selector)[0]
            element, text = (node, None) if page.tree.is_element(node) else (page.tree.parent(node), node)
            offers = picking.offered(page, element, text, self.written.where)
            offer = next(each for each in offers if kind in (None, each["kind"]))
            key = f"f{len(self.fields)}"
            field = lessons.Field(key, key, [(doc, offer["value"])], True, False)
            self.written, taught = lessons.learnt(self.session, [*self.fields, field], self.repeats, self.written)
            stands_apart = "problem" in taught[key] or "isOfPage" in taught[key]
            self.fields.append(field._replace(is_changed=False, stands_apart=stands_apart))
        return taught[key]

    def rows(self):
        return [row[1:] for row in self.session.query(self.written.query).rows]


@pytest.fixture
def clicks(site):
    with ExitStack() as stack:

        def start(pages, repeats):
            site({f"{n}.html": page for n, page in enumerate(pages)})
            return Clicks(stack.enter_context(dql.ConfinedSession(["."], jobs=1)), repeats)

        yield start


def listing(page, before=""):
    def item(n):
        tags = "".join(f"<li class=tag>t{tag}" for tag in range(n + 1))
        heading = f"<h2><a class=story href=/{n}>Story {page}{n}</a> <a href=/site>site.example</a></h2>"
        return f"<article class=post>{heading}<p class=by>Author {n}</p><ul>{tags}</ul></article>"

    return f"<h1>Page {page}</h1><main>{before}{''.join(map(item, range(3)))}</main>"


STORIES = [f"Story {page}{n}" for page in range(2) for n in range(3)]


def test_the_first_field_takes_only_its_like(clicks):
    (user := clicks(map(listing, range(2)), True)).click("article:nth(2) h2 a")
    assert user.rows() == [(each,) for each in STORIES]


def test_cells_side_by_side_are_one_record_and_stripes_are_no_kind(clicks):
    rows = "".join(f"<tr class={['odd', 'even'][n % 2]}><td><b>a{n}</b><td><b>b{n}</b>" for n in range(5))
    page = f"<table id=log><tr><th>A<th>B{rows}</table><table class=x><tr class=even><td><b>x</b><td><b>y</b></table>"
    (user := clicks([page], True)).click("b:contains('a1')", "b:contains('b1')")
    assert user.rows() == [(f"a{n}", f"b{n}") for n in range(5)]


def test_a_listing_takes_a_value_of_the_page_and_a_list_with_one_item(clicks):
    (user := clicks(map(listing, range(2)), True)).click(".story", ".by", "h1")
    user.click(".tag", kind="all of these")
    assert user.rows()[4] == ("Story 11", "Author 1", "Page 1", ["t0", "t1"])


@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_records_outlive_a_change_to_the_page_that_they_were_picked_on(clicks, site, is_deleted):
    (user := clicks(map(listing, range(2)), True)).click(".story", ".by")
    folder = site({"0.html": listing(0, "<div><p>New<p>notice</div>")})
    if is_deleted:
        (folder / "0.html").unlink()
    user.click(".tag", doc="1.html" if is_deleted else "0.html")
    assert (user.written.where, user.rows()[-1]) == (".post", ("Story 12", "Author 2", "t0"))


@pytest.mark.parametrize("clicked", ["b:contains('Level')", ":text-node:contains('Ages')"])
def test_a_labelled_value_is_not_read_by_position(clicks, clicked):
    levels = ["<br><b>Level</b>: Ages 12", "", "", "<br><b>Level</b>: Ages 7", ""]
    pages = [f"<div class=details><b>Pages</b>: {n}00{level}</div>" for n, level in enumerate(levels, 1)]
    (user := clicks(pages, False)).click(clicked)
    assert user.rows() == [("Ages 12",), (None,), (None,), ("Ages 7",), (None,)]


def test_a_cell_is_read_by_its_heading(clicks):
    columns = [("AB", "12"), ("AC", "34"), ("BA", "56"), ("AC", "78")]
    pages = [f"<table class=stats><tr><th>{a}<th>{b}<tr><td>.{x}<td>.{y}</table>" for (a, b), (x, y) in columns]
    (user := clicks(pages, False)).click("td:last")
    assert user.rows() == [(".2",), (None,), (".5",), (None,)]


@pytest.mark.parametrize(("kind", "expected"), [("text", ["4", "800 g", "1 pinch"]), ("number", [4, 800, 1])])
def test_a_text_that_is_a_number_is_converted_only_on_request(clicks, kind, expected):
    amounts = ["4", "800 g", "1 pinch", "2 cups", "30 ml", "5 leaves"]
    items = "".join(f"<li><b>{amount}</b> <i>thing {n}</i>" for n, amount in enumerate(amounts))
    (user := clicks([f"<ul>{items}</ul>"], True)).click("b", kind=kind)
    assert [value for (value,) in user.rows()[:3]] == expected


def test_a_click_in_a_drawing_takes_its_label(clicks):
    pages = [
        f"<h1>Oar {n}</h1><svg aria-label='Rated {n}' viewBox='0 0 9 9'><path d='M0 0h{n}'/></svg>" for n in (3, 5)
    ]
    (user := clicks(pages, False)).click("path")
    assert user.rows() == [("Rated 3",), ("Rated 5",)]


METHODS = [
    ("int", "add", "Adds."),
    ("final <a>Rope</a>", "coil", "Coils."),
    ("void", "cut", "Cuts."),
    ("int", "tie", ""),
]


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("rows", [(1, 1, 1), (1, 3, 3), (3, 1, 1)])
def test_cells_with_no_row_round_them_keep_to_their_row(clicks, order, rows):
    cells = "".join(
        f"<div class='member row first'><code>{kind}</code></div><div class='member row second'><code><b>{name}</b>()"
        f"</code></div><div class='member row last'><p>{text}</p></div>"
        for kind, name, text in METHODS
    )
    columns = [".first:nth({}) code", ".second:nth({}) b", ".last:nth({}) p"]
    user = clicks([f"<h1>Rope</h1><div class=members>{cells}</div>"], True)
    user.click(*(columns[column].format(row) for column, row in zip(order, rows, strict=True)))
    expected = [("int", "add", "Adds."), ("final Rope", "coil", "Coils."), METHODS[2], ("int", "tie", None)]
    assert user.rows() == [tuple(each[column] for column in order) for each in expected]


def test_a_listing_s_heading_may_be_picked_first(clicks):
    (user := clicks(map(listing, range(2)), True)).click("h1", ".story", ".by")
    assert user.rows()[4] == ("Page 1", "Story 11", "Author 1")


def test_a_title_keeps_what_comes_before_its_colon(clicks):
    (user := clicks(["<h1>Knots: A Guide</h1>", "<h1>Tides</h1>"], False)).click("h1 > :text-node")
    assert user.rows() == [("Knots: A Guide",), ("Tides",)]


@pytest.mark.parametrize("doc", ["0.html", "1.html"])
def test_a_date_in_figures_is_read_in_one_order(clicks, doc):
    user = clicks([f"<p class=day>{day}</p>" for day in ("11-23-2010", "12-6-2010")], False)
    user.click(".day", doc=doc, kind="date, month first")
    assert user.rows() == [(date(2010, 11, 23),), (date(2010, 12, 6),)]


def test_a_later_match_does_not_stand_in_for_a_lost_value(clicks, site):
    def page(own):
        related = "<aside class=related><span class=code>900.1</span></aside>"
        return f"<h1>Oar</h1><section class=summary><div>{own}</div></section>{related}"

    (user := clicks([page(f"<span class=code>{n}00.{n}</span>") for n in range(1, 5)], False)).click(".code")
    site({"3.html": page("")})
    assert user.rows() == [("100.1",), ("200.2",), ("300.3",), (None,)]


def test_the_first_field_keeps_to_its_column_in_striped_rows(clicks):
    cells = "<td align=left><nobr>1/{0}</nobr><td align=left><nobr>Won {0}</nobr>"
    rows = "".join(f"<tr class={['oddrow', 'evenrow'][n % 2]}>{cells.format(n)}" for n in range(5))
    other = "<tr class=oddrow><td>a<td>b<tr class=evenrow><td>c<td>d" * 4
    (user := clicks([f"<table>{other}</table><table>{rows}</table>"], True)).click("nobr")
    assert user.rows() == [(f"1/{n}",) for n in range(5)]


def test_a_class_that_merely_holds_even_is_no_stripe(clicks):
    cells = "<div class='cell row event-date'><b>d{0}</b></div><div class='cell row event-name'><i>n{0}</i></div>"
    (user := clicks([f"<div>{''.join(map(cells.format, range(4)))}</div>"], True)).click("i:nth(1)", "b:nth(2)")
    assert user.rows() == [(f"n{n}", f"d{n}") for n in range(4)]


def test_striped_lines_are_one_list_and_no_grid(clicks):
    lines = "".join(f"<div class='line list{['odd', 'even'][n % 2]}'>Knot {n}</div>" for n in range(6))
    (user := clicks([f"<h1>Knots</h1><div>{lines}</div>"], False)).click(".line:nth(2)", kind="all of these")
    assert user.rows() == [([f"Knot {n}" for n in range(6)],)]
