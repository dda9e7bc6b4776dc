import pytest

from dql.language.parser import parse_selector
from dql.selectors.compile import compile_selectors


@pytest.mark.parametrize(
    "text",
    [
        "div#main > p.note a[href^='http' i]",
        "li:nth-child(2n+1 of .hit) ~ li:last-of-type",
        "a:not(nav a), :is(h1, h2) + p, div:has(> img[data-src])",
    ],
)
def test_common_selectors_stay_native(text):
    assert all(chain.is_native for chain in compile_selectors(parse_selector(text), "browser").chains)
