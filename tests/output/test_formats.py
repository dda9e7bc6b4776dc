import csv
import io
import json

import pyarrow.parquet
import pytest

import dql
from dql.execution import staging
from dql.output.writer import Writer
from dql.scan import dispatch


def written(format_, statement, exact=False):
    file = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="")
    with dql.connect() as session:
        for stream in session.stream(statement, tree=format_ == "tree"):
            written.summary = Writer(file, format_, exact).write(stream)
            written.notes = stream.notes
    content = file.buffer.getvalue()
    return content if format_ == "parquet" else content.decode()


@pytest.fixture(autouse=True)
def pages(site, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    site({"a.html": '<ul id=u><li title="a,&quot;b&#13;c">é|*<ul><li>2</ul><li>3</ul>', "b.html": "<p>"})


ROWS = "SELECT title, COUNT {li} AS n, ALL {li} AS inner FROM a.html WHERE #u > li"


@pytest.mark.parametrize(
    ("format_", "expected"),
    [
        (
            "jsonl",
            '{"doc":"a.html","title":"a,\\"b\\rc","n":1,"inner":["2"]}\n{"doc":"a.html","title":null,"n":0,"inner":[]}\n',
        ),
        ("csv", 'doc,title,n,inner\na.html,"a,""b\rc",1,"[""2""]"\na.html,,0,[]\n'),
        ("tsv", 'doc\ttitle\tn\tinner\na.html\t"a,""b\rc"\t1\t"[""2""]"\na.html\t\t0\t[]\n'),
        ("raw", 'a,"b\rc\t1\t["2"]\n\t0\t[]\n'),
        (
            "markdown",
            "| doc | title | n | inner |\n| --- | --- | --: | --- |\n"
            '| a.html | a,"b<br>c | 1 | \\["2"\\] |\n| a.html |  | 0 | \\[\\] |\n',
        ),
    ],
)
def test_data_formats(format_, expected):
    assert written(format_, ROWS) == expected


def test_markdown_keeps_control_characters_as_references():
    assert written("markdown", "SQL SELECT 'a' || chr(9) || chr(27) AS t").endswith("| a&#9;&#27; |\n")


def test_json_is_always_valid():
    assert json.loads(written("json", ROWS)) == list(map(json.loads, written("jsonl", ROWS).splitlines()))
    assert written("json", "SELECT text FROM . WHERE video") == "[]\n"
    assert json.loads(written("json", "SQL SELECT [1 / 0] AS a, 'NaN' AS a")) == [{"a": [None], "a_1": "NaN"}]


def test_no_rows_still_gives_a_heading():
    assert written("csv", "SELECT text FROM . WHERE video") == "doc,text\n"


@pytest.mark.parametrize("statement", ["SELECT sum(line) AS n FROM . WHERE *", "SELECT text FROM . WHERE video", ROWS])
def test_parquet_joins_its_batches(monkeypatch, statement):
    monkeypatch.setattr(staging, "_BATCH_ROWS", 1)
    monkeypatch.setattr(dispatch, "_LARGEST_BATCH", 1)
    table = pyarrow.parquet.read_table(io.BytesIO(written("parquet", statement)))
    result = dql.query(statement)
    assert (table.column_names, [tuple(row.values()) for row in table.to_pylist()]) == (result.columns, result.rows)


def test_spreadsheets_get_no_formulas(site):
    cells = ["=1+1", "+1+1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-5", "+1.5e3", "a=b"]
    site({"a.html": "".join(f'<p title="{cell}">' for cell in cells)})
    statement = 'SELECT title AS "=h" FROM a.html WHERE p'
    guarded = [row[1] for row in csv.reader(io.StringIO(written("csv", statement)))]
    assert guarded == ["'=h", *("'" + cell for cell in cells[:6]), *cells[6:]]
    assert "7 cells" in written.notes[0]
    assert [row[1] for row in csv.reader(io.StringIO(written("csv", statement, exact=True)))] == ["=h", *cells]


def test_table_fits_and_is_harmless(site, monkeypatch):
    monkeypatch.setenv("COLUMNS", "44")
    site({"long-folder/page-1.html": "<p>\x1b[2J 日本語 日本語 日本語"})
    assert written("table", "SELECT text, line, id FROM long-folder WHERE p").splitlines()[1:4:2] == [
        "│ doc         │ text        │ line │ id   │",
        "│ lon…-1.html │ \\x1b[2J 日… │    1 │ NULL │",
    ]


def test_a_count_ends_with_its_spread(site):
    site({f"{n}.html": "<b></b>" * count for n, count in enumerate([1, 1, 1, 1, 2])})
    written("table", "SELECT COUNT(*) FROM . WHERE b")
    assert written.summary == "1 match: 4 documents, 0: 2, 2: 1"


def test_tree_counts_subtrees():
    assert written("tree", "SELECT COUNT(*) FROM . WHERE ul, li AND title IS NULL") == (
        "a.html  count: 4\n"
        '└─ <ul id="u">  line 1  count: 4\n'
        "   ├─ <ul>  line 1  count: 2\n"
        "   │  └─ <li>  line 1  count: 1\n"
        "   └─ <li>  line 1  count: 1\n"
        "b.html  count: 0\n"
    )
    assert written.summary == "0 matches: 1 document, 4: 1"


def test_tree_shows_values():
    assert written("tree", "SELECT ::own-text AS own FROM . WHERE li LIMIT 2").splitlines()[1:] == [
        '└─ <li title="a,&quot;b\\rc">  line 1  own: é|*',
        "   └─ <li>  line 1  own: 2",
    ]
