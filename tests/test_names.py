from xml.etree import ElementTree

from hypothesis import given, strategies

import dql
from dql.util.names import distinct


@given(strategies.lists(strategies.sampled_from(["a", "a [2]", "a [3]", "a [2] [2]", "b", ""])))
def test_names_differ_and_the_first_of_each_is_kept(names):
    found = distinct(names)
    assert len(set(found)) == len(names)
    assert all(found[names.index(name)] == name for name in names)


def test_junit_has_a_name_for_each_assertion(site):
    site({"a.html": "<p>"})
    names = ["a", "a", "a [2]", "\x07", "\\x07"]
    with dql.connect(documents="a.html") as session:
        report = session.check(";".join(f"ASSERT EXISTS {{p}} AS '{name}'" for name in names))
    cases = ElementTree.fromstring(report.junit()).iter("testcase")
    assert [case.get("name") for case in cases] == ["a", "a [3]", "a [2]", "\\x07", "\\x07 [2]"]
