"""Markup as sites write it, and the pairs in it. Above all, no label gets its neighbour's value."""

import pytest

import dql


def table(*rows):
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def plain(*rows):
    return table(*("".join(f"<td>{cell}</td>" for cell in row.split("|")) for row in rows))


PAIRS = [
    # Tables
    (table("<th>A</th><td>1</td>", "<th>B:</th><td>x y</td>"), {"A": "1", "B": "x y"}),
    (table("<th>A</th><td></td>", "<th>B</th><td>2</td>"), {"A": None, "B": "2"}),
    (table("<th>A</th><td></td><th>B</th><td>2</td>"), {"A": None, "B": "2"}),
    (table("<th>A</th><th>B</th>", "<td>1</td><td>2</td>"), {}),
    (table("<th>Part</th><th>Value</th>", "<td>Colour</td><td>Red</td>"), {"Colour": "Red"}),
    (table("<th>A</th><th>B</th><th>C</th>", "<th>Rope</th><td></td><td>2</td>"), {}),
    (table("<th colspan=2>Size</th>", "<th>A</th><td>1</td>"), {"A": "1"}),
    (table("<th rowspan=2>By</th><td>Ann</td>", "<td>Bob</td>"), {"By": "Ann, Bob"}),
    (table("<th>A</th><td>1</td><td>2</td>"), {}),
    (table("<th>A</th><td>$</td><td>12</td>"), {"A": "$12"}),
    (table("<th>A</th><td>:</td><td>1</td>"), {"A": "1"}),
    (table("<th>A</th><td><span hidden>001</span>1</td>"), {"A": "1"}),
    (table("<th>A</th><td>1</td>", f"<th>Box</th><td>{table('<th>A</th><td>2</td>')}</td>"), {"A": "1", "Box": "A 2"}),
    (plain("A:|1|B:|2", "C:||D:|4"), {"A": "1", "B": "2", "C": None, "D": "4"}),
    (plain("<b>A:</b>|<b>one</b>"), {"A": "one"}),
    (plain("<b>A</b>|one|<b>B</b>|two"), {"A": "one", "B": "two"}),
    (plain("<b>Name</b>|<b>Price</b>", "1|5"), {}),
    (plain("Name|Price", "Rope|5", "Oar|7"), {"Rope": "5", "Oar": "7"}),
    (plain("Land|2024", "Chad|5", "Peru|7"), {"Chad": "5", "Peru": "7"}),
    (plain("Brand|Acme", "Weight|5 kg", "Colour|Red"), {"Brand": "Acme", "Weight": "5 kg", "Colour": "Red"}),
    (plain("A|B|C", "x|y|z"), {}),
    (plain("<b>A:</b>|<b>B:</b> 2"), {"A": None, "B": "2"}),
    (plain("A:<br>B:|1<br>2"), {"A": None, "B": None}),
    # Definition lists
    ("<dl><dt>A<dd>1<dt>B<dd>2 </dd><dd>\n300 </dl>", {"A": "1", "B": "2, 300"}),
    ("<dl><dt>A</dt><dt>B</dt><dd>2</dd></dl>", {"A": None, "B": "2"}),
    ("<dl><div><dt>A</dt><dd></dd></div><div><dt>B</dt><dd>2</dd></div></dl>", {"A": None, "B": "2"}),
    ("<dl><div><dt>A</dt></div><div><dd>1</dd><dd>2</dd></div></dl>", {"A": "1, 2"}),
    ("<dl><dd>3</dd><dt>Beds</dt><dd>2</dd><dt>Baths</dt></dl>", {"Beds": "3", "Baths": "2"}),
    ("<dl><dt>A</dt><dt>B</dt><dd>1</dd><dd>2</dd></dl>", {"A": None}),
    ("<dl><dt>A</dt><dd>Dune: Part Two</dd></dl>", {"A": "Dune: Part Two"}),
    # In a line
    ("<p><b>A:</b> 1<br><b>B</b>: <i>x</i> y<br>In stock</p>", {"A": "1", "B": "x y"}),
    ("<p><b>A:</b> 1, <b>B:</b> 2 | <b>C:</b> <b>D:</b> -</p>", {"A": "1", "B": "2", "C": None, "D": "-"}),
    ("<p><b>A:</b> 1<br><b>B:</b><br>Free shipping</p>", {"A": "1", "B": None}),
    ("<p><b>A:</b><br>1 Quay<br>Hull<br><br>Free shipping</p>", {"A": "1 Quay Hull"}),
    ("<p><b>A:</b><br>B: 2</p>", {"A": None, "B": "2"}),
    ("<p><b>A:</b> <strong>In stock</strong></p>", {"A": "In stock"}),
    ("<p><b>A:</b> <i>Dune</i>: Part Two</p>", {"A": "Dune: Part Two"}),
    ("<p><b>A:</b> 1 <span><b>B:</b> 2</span></p>", {"A": "1", "B": "2"}),
    ("<p><b>A:</b> 1</p><p><b>B:</b></p><p>Free shipping</p>", {"A": "1", "B": None}),
    ("<p><b>A:</b></p><p><b>B:</b> 2</p>", {"A": None, "B": "2"}),
    ("<p><b>A:</b> <img src=a.png></p><p>Free shipping</p>", {"A": ""}),
    ("<ul><li><b>A:</b><li>Free shipping</ul>", {"A": None}),
    ("<ul><li>A: 1<li>B: <b>2</b><li><b>C</b> 3 kg</ul>", {"A": "1", "B": "2", "C": "3 kg"}),
    ("<p><b>Hull</b> is a port.</p><h2>Dune: Part Two</h2><p>At 10:30, see https://a.example</p>", {}),
    ("<p><b>3</b> beds <b>2</b> baths</p>", {}),
    # By class
    ("<p><span class=label>A</span><span class=value>1</span></p>", {"A": "1"}),
    ("<p><span class=x-label>A</span><span class=value></span><span>Sale</span></p>", {"A": None}),
    ("<div><div class=specName>A</div><div>1</div><div class=specName>B</div><div></div></div>", {"A": "1"}),
    (
        "<p><span>A</span><span class=value>1</span><span>B</span><span class=value>two</span></p>",
        {"A": "1", "B": "two"},
    ),
    (
        "<p><i class=value>3</i><i class=label>Beds</i><i class=value>2</i><i class=label>Baths</i>",
        {"Beds": "3", "Baths": "2"},
    ),
    ("<p><i>3</i><i class=label>Beds</i><i>2</i><i class=label>Baths</i></p>", {}),
    ("<p><i class=label>A</i><i class=label>B</i><i class=value>1</i><i class=value>2</i></p>", {}),
    ("<p><span class='label label-info'>New</span> Rope</p>", {}),
    ("<p><label>Size:</label> <select><option>S<option>M</select></p>", {}),
    ("<p><label for=q>Find</label> <b>Go</b></p><input id=q>", {}),
    ("<p><span><span>A:</span> <a class=help></a></span> <span>1</span></p>", {"A": "1"}),
    ("<p><span class=head>A:</span><span class=label>one</span></p>", {"A": "one"}),
    ("<div><i class=label>A</i><p></p><p class=value>10</p><i class=x-unit>min</i></div>", {"A": "10 min"}),
    ("<p><b>A:</b> 1</p><h3>B:</h3><p>two</p>", {"A": "1", "B": "two"}),
    (plain("<a href=a>Home</a>|<a href=b>Shop</a>"), {}),
    # Twice
    ("<p><b>A:</b> 1</p><p><b>a</b>: 1</p>", {"A": "1"}),
    ("<p hidden><b>A:</b> 1</p><p><b>A:</b> 2</p>", {"A": "2"}),
]


@pytest.fixture(params=["browser", "lxml"])
def body(request):
    return lambda markup: dql.parse(f"<body>{markup}", engine=request.param).select("body")[0]


@pytest.mark.parametrize(("markup", "expected"), PAIRS)
def test_pairs_and_their_labels(body, markup, expected):
    node = body(markup)
    assert list((node.value("::pairs") or {}).items()) == list(expected.items())
    assert {name: node.value(f"::label('{name.lower()}:')") for name in expected} == expected


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("<p><b>A:</b> 1</p><p><b>A:</b> 2</p>", "2 different values"),
        ("<p><b>A:</b></p><p><b>A:</b> 2</p>", "2 different values"),
        (table("<th>A</th><td>1</td><td>2</td>"), "several cells"),
        (plain("A|Town", "Ann|Hull"), "may be a column's heading"),
    ],
)
def test_an_ambiguous_label_is_an_error(body, markup, reason):
    with pytest.raises(dql.Error, match=reason):
        body(markup).value("::label('A')")


def test_what_follows_a_label_sees_only_its_value(body):
    node = body("<p id=p><b>A</b>: 1 &lt; <i>2</i><br><b>B:</b> <a href=x>y</a> <b>C:</b> £1,200 <b>D:</b> 7</p>")
    assert node.value("::label('A')::html") == " 1 &lt; <i>2</i>"
    assert node.value("::label('A')::raw-text") == " 1 < 2"
    assert node.value("::label('A')::own-text") == "1 <"
    assert node.value("::label('A')::without(i)") == "1 <"
    assert node.value("::label('A')::plain") == "1 < 2"
    assert node.value("::label('C')::markdown") == "£1,200"
    assert node.value("::label('A')@id") is None
    assert node.value("::label('B')@href") == "x"
    assert node.value("::label('C')::number") == 1200


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            table("<th>A<th>A<th>a<th>", "<td>1<td>2<td>3<td>4<td>5"),
            {"A": "1", "A [2]": "2", "a": "3", "column 4": "4", "column 5": "5"},
        ),
        (table("<th><th>A", "<td><td>1"), {"A": "1"}),
        (table("<th>A<th>B", "<td>1"), {"A": "1", "B": None}),
        (table("<th colspan=2>Name<th>B", "<td>Ann<td>Lee<td>1"), {"Name": "Ann", "Name [2]": "Lee", "B": "1"}),
        (table("<th>A<th colspan=3>Sum", "<td>x<td>$<td>(1,240<td>)"), {"A": "x", "Sum": "$(1,240)"}),
        (table("<th colspan=2>Title", "<th>A<th>B", "<td>1<td>2"), {"A": "1", "B": "2"}),
        (
            table("<th rowspan=2>N<th colspan=2>2023<th>2024", "<th>P<th>Q<th>P", "<td>1<td>2<td>3<td>4"),
            {"N": "1", "2023 P": "2", "2023 Q": "3", "2024 P": "4"},
        ),
        (table("<th>A<th>B", "<td rowspan=2>1<td>2", "<td>3"), {"A": "1", "B": "3"}),
        (table("<th>A<th>B", "<td hidden>0<td>1<td>2"), {"A": "1", "B": "2"}),
    ],
)
def test_cells_agree_with_cell(body, markup, expected):
    first, *_, last = body(markup).select("tr")
    assert first.value("::cells") is None
    assert list(last.value("::cells").items()) == list(expected.items())
    assert {name: last.value(f"::cell('{name}')") for name in expected} == expected
