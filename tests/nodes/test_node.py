import pytest

import dql

HTML = """<header id=h><b id=x>Top</b></header>
<div id=e></div><div id=a>Body <ul id=u><li id=l1>1<li id=l2><a id=k href=/t>2</a></ul></div>
<footer id=f>End</footer>"""


@pytest.fixture(params=["browser", "lxml"])
def page(request):
    return dql.parse(HTML, url="https://example.com/a/", engine=request.param)


def ids(nodes):
    return " ".join(node.attrs["id"] for node in nodes)


def test_between_landmarks(page):
    header, footer = page.first("header"), page.first("footer")
    body = page.descendants().after(header).before(footer).filter(lambda node: node.text).first()
    assert (body.tag, body.attrs, body.text, body.line, body.parent.tag) == ("div", {"id": "a"}, "Body 1 2", 2, "body")
    assert (ids(body.children), [node.tag for node in body.child_nodes]) == ("u", ["#text", "ul"])
    assert (page.tag, page.parent, page.first("html"), page.first("video")) == ("html", None, page, None)


def test_position(page):
    ul = page.first("ul")
    others = [page.first(selector) for selector in ("#f", "#x", "#k", "#a", "#u")]
    assert [ul.position(other) for other in others] == ["before", "after", "ancestor", "descendant", "equal"]
    for stranger in (dql.parse(HTML), None):
        with pytest.raises(dql.Error):
            ul.position(stranger)


def test_the_four_orders(page):
    div = page.first("#a")
    assert ids(div.descendants()) == "u l1 l2 k"
    assert ids(div.descendants(reverse=True)) == "u l2 k l1"
    assert ids(div.descendants(children_first=True)) == "l1 k l2 u"
    assert ids(div.descendants(reverse=True, children_first=True)) == "k l2 l1 u"


def test_select_takes_every_selector_in_either_direction(page):
    assert ids(page.select("li, b", reverse=True)) == "l2 l1 x"
    assert ids(page.first("#e").select("+ div li:contains('2')")) == "l2"
    assert page.first("#k").closest("div:has(li)") == page.first("#a")
    with pytest.raises(dql.QueryError, match=":first-child"):
        page.select("li:frist-child")


def test_series_are_lazy_and_can_be_read_again(page):
    seen = []
    nodes = page.select("[id]").filter(lambda node: seen.append(node) or True)
    assert (ids([nodes.first()]), len(seen)) == ("h", 1)
    assert (len(nodes), ids(nodes[1:3]), ids([nodes.last()]), len(list(nodes)), len(seen)) == (9, "x e", "f", 9, 9)


def test_values(page):
    assert page.value("{a}::url(href)") == "https://example.com/t"
    assert page.value("ALL {li} (id, ::number AS n)") == [{"id": "l1", "n": 1}, {"id": "l2", "n": 2}]


def test_every_path_selects_just_its_node():
    page = dql.parse(
        "<!--a--><p id=A>x<!--b-->y<o:p></o:p><in></in><p id=a><b id='1 2'></b><svg><a/><clipPath/><a/></svg>"
    )
    for node in page.select("*, :text-node, :comment-node"):
        assert list(page.select(node.path)) == [node]


def test_any_depth_of_nesting():
    page = dql.parse("<div><span>" * 3000 + "deep")
    assert page.text == page.plain == page.markdown == page.value("::without(b)") == "deep"
    assert len(page.descendants(children_first=True)) == 6002
