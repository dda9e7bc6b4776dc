import pytest

from dql.values.js_names import find_literals, parse_name


def given(script, name="x"):
    return find_literals(script, parse_name(name)).given


@pytest.mark.parametrize(
    "script",
    [
        "var x = {a: 1};",
        "let y = 2, x = {a: 1}, z",
        "const x={'a':1}\nstart()",
        "window.x = {a: 1}",
        'window["x"] = {a: 1}',
        "self.x = y = {a: 1}",
        "var y = window.x = {a: 1}",
        "x = x || {}; x = {a: 1}",
        "var x = null; x = ({a: 1});",
        "x = {a: 1} || {}",
        """x = JSON.parse("{\\"a\\":1}")""",
        r"x = JSON.parse('\x7b\u0022a\u0022:1\x7d');",
        "x = JSON.parse(decodeURIComponent('%7B%22a%22%3A1%7D'))",
        "x = {a: JSON.parse('1')}",
        "(function () { if (ok) { x = {a: 1} } })()",
        "x({a: 1})",
        "x(document.body, f(2, 3), {a: 1}, function () { return 4 })",
        "r = /['\"]/; x = {a: 1}",
        "if (a) /'/.test(b); x = {a: 1}",
        "h = w / 2; x = {a: 1}; k = w / 3",
        "h = f(w) / 2, x = {a: 1}, k = w[0] / 3",
        "t = `it's ${a ? `}` : '`'}`; x = {a: 1}",
        "<!-- don't show\nx = {a: 1}\n//-->",
        "a.b\nx = {a: 1}",
    ],
)
def test_the_literal_is_found(script):
    assert given(script) == [{"a": 1}]


@pytest.mark.parametrize(
    "script",
    [
        "// x = 1",
        "/* x = 1; */",
        "s = 'x = 1;'",
        "s = `${a}; x = 1;`",
        "r = /;x = 1;/",
        "xx = 1; $x = 1; x_ = 1; éx = 1; x2 = 1",
        "a.x = 1; f().x = 1; a[b].x = 1; a['x'] = 1; x.a = 1; a.window.x = 1; window[x] = 1",
        "if (x == 1 || x === 2 || x <= 3 || x != 4) x += 5",
        "x => 1",
        "x = x || {}",
        "x = 1 + y; x = [1].map(f); x = 'a' + b; x = 1 ? a : b; x = (1) + 2; x = (1, 2)",
        "x = JSON.parse('1' + y); x = JSON.parse('{a}'); x = JSON.parse('[1]')[0]",
        "function x({a, b}) {}",
        "class A { x({a}) {} }",
        "function f(x = 1) {}",
        "x(1 + y, [2].length)",
        "y = c ? x : 1; switch (y) { case x: 2 }",
        "y = ['x', 1]; 'x'\n(1)",
    ],
)
def test_other_mentions_are_not(script):
    assert find_literals(script, ("x",)) == ([], [], [])


@pytest.mark.parametrize(
    ("script", "name", "values"),
    [
        ("x = 1", "window.x", [1]),
        ("a['b-c'][0].d = 1", 'a["b-c"][0].d', [1]),
        ("var app = {config: {id: 1}}; app.config = 2", "app.config", [{"id": 1}, 2]),
        ("dataLayer.push({a: 1}); window.dataLayer?.push({b: 2}, [3])", "dataLayer.push", [{"a": 1}, {"b": 2}, [3]]),
        ("(self.q = self.q || []).push([0])", "q.push", [[0]]),
        ("x = false; x = 0; x = ''", "x", [False, 0, ""]),
    ],
)
def test_names(script, name, values):
    assert given(script, name) == values


def test_a_key_is_kept_apart_from_a_variable():
    assert find_literals("f({x: 1, y: {'x': [2]}, z: {x: g()}}); x = 3", ("x",)) == ([3], [1, [2]], [])


def test_a_literal_that_is_cut_short_is_counted():
    assert find_literals("x = {a: 1", ("x",)) == ([], [], [4])
