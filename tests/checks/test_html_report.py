"""The grid shows what fails, and the source marks only what is at fault."""

import pytest

import dql


@pytest.fixture
def report(site):
    def made(pages, script):
        site({f"p/{name}": page for name, page in pages.items()} | {"c.dql": f"USE p; {script}"})
        with dql.connect(jobs=1) as session:
            return dql.parse(session.check_files(["c.dql"], for_report=True).html())

    return made


def grid(page):
    names = page.value("ALL {.grid thead th[title]}@title")
    return [dict(zip(names, row, strict=False)) for row in page.value("ALL {.grid tbody tr} ALL {td}@class")]


def test_each_failing_row_fails_in_the_first_columns(report):
    pages = {f"{n:03}.html": "<h1>a</h1><i>" + "<b>" * (n < 30) for n in range(260)}
    pages |= {"y.html": "<i><b>", "z.html": "<h1>a</h1><b>"}
    script = "ASSERT EXISTS {b} ELSE WARN; ASSERT EXISTS {b}; ASSERT EXISTS {h1}; ASSERT EXISTS {i}; ASSERT true"
    *failing, passing = (list(row.values()) for row in grid(report(pages, script)))
    assert [set(row[:3]) - {"pass"} for row in failing] == [{"warn"}, {"fail"}, {"fail"}, {"fail"}]
    assert passing == ["pass"] * 200


@pytest.mark.parametrize(
    "assertion",
    [
        "COUNT(*) = 1 WHERE h1 GROUP BY text",
        "id = 'first' WHERE h1 GROUP BY text",
        "COUNT(*) = 1 FROM (SELECT text WHERE h1) GROUP BY text",
    ],
)
def test_every_page_of_a_failing_group_is_marked(report, assertion):
    pages = {f"{n:03}.html": f"<h1 id={'other' if n else 'first'}>Same</h1>" for n in range(120)}
    [_, row] = grid(report(pages | {"own.html": "<h1 id=first>Own</h1>"}, f"ASSERT true; ASSERT {assertion}"))
    assert {doc for doc, status in row.items() if status == "fail"} == {f"p/{name}" for name in pages}


def test_a_failure_of_no_page_has_a_cell_too(report):
    page = report({"a.html": "<p>"}, "ASSERT true; ASSERT COUNT(*) > 0 WHERE h1 GROUP BY ()")
    assert page.value("ALL {.grid td.wide .fail}") == ["✕"]


def test_many_assertions_that_each_fail_on_a_page_of_their_own(report):
    page = report({f"{n}.html": "<p>" for n in range(30)}, "".join(f"ASSERT doc <> 'p/{n}.html';" for n in range(30)))
    assert page.value("COUNT {.grid tr:has(td.fail:nth-child(-n + 17), td.wide .fail)}") == 30


PAGE = "<body>\n<h1>Rope</h1><ul id=u><li>1</li><li>2</li><li id=x>3</li></ul><p class=cost>5</p><a>link</a>"


@pytest.mark.parametrize(
    ("assertion", "marked"),
    [
        ("COUNT(*) = 1 WHERE li", "<li>2"),
        ("COUNT(*) BETWEEN 1 AND 2 WHERE li", "<li id=x>3"),
        ("COUNT(*) = 0 WHERE li", "<li>1"),
        ("3 > COUNT {li}", "<li id=x>3"),
        ("NOT EXISTS {li}", "<li>1"),
        ("text < 3 WHERE li", "<li id=x>3"),
        ("{.cost} > 5", "<p class=cost>5"),
        ("href IS NOT NULL WHERE a", "<a>link"),
        ("EXISTS {b} WHERE ul", "<ul id=u>"),
        ("{li} = 1 AND {#x} = 4 WHERE ul", "<ul id=u>"),
        ("COUNT(*) = 1 WHERE li GROUP BY tag", "<li>1"),
        ("COUNT(*) >= 5 WHERE li", None),
        ("COUNT(*) >= 5 WHERE li GROUP BY ()", None),
        ("COUNT {li} >= 5", None),
        ("COUNT {li} = COUNT {a}", None),
        ("SUM(text) = 7 WHERE li", None),
        ("COUNT(*) > 0 WHERE li AND text = 9", None),
        ("COUNT(*) = 1 WHERE .costs", None),
        ("EXISTS {video}", None),
        ("{h1} = 'Rope' AND {.cost} > 5", None),
        ("doc = 'other'", None),
    ],
)
def test_a_node_is_marked_only_if_it_is_at_fault(report, assertion, marked):
    page = report({"a.html": PAGE}, f"ASSERT {assertion}")
    assert page.first("section.fail .failure pre")
    assert page.value("ALL {mark}") == [marked] * bool(marked)


def test_the_mark_on_a_long_line(report):
    page = report(
        {"a.html": "<p>" + "<b>fine</b>" * 99 + "<b>bad</b>" + "<b>fine</b>" * 99}, "ASSERT text = 'fine' WHERE b"
    )
    assert page.value("ALL {mark}") == ["<b>bad"]
