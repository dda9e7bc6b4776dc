"""Whole trees, of tag soup and of real pages, in DQL and in Chromium.

DQL_SEED picks other pages, and DQL_SCALE multiplies their number.
"""

import gzip
import random
import re
from itertools import zip_longest

import pytest
from turbohtml import Comment, Doctype, Element, Text

from dql.dom.browser import BrowserTree
from dql.dom.browser_parsing import parse_page
from tests.support.chromium import chromium_outlines
from tests.support.generated import SCALE, SEED, random_page
from tests.support.soup import WIDTHS, random_soup

# The differences that docs/browser.md lists: an example, and a pattern for the soup that may have it.
KNOWN = {
    "<table><td><select><table>": "<(t[abdfhr]|caption|col).*<select.*<table",
    "<frameset><html lang=en>": "<frameset.*<html",
    "<noscript> x": r"<noscript[^<]*>(\s|&#)|<noscript.*<head",
    "<template><tr><form>": "<template.*<form",
    "<template><base><col>": r"<template.*<(base|title|noframes).*<(col|t[bdfhr]|caption|/br|/p)",
    "<clippath><svg></clippath>x": "<svg.*</(clippath|foreignobject)",
    "</body></template><!--c-->": r"</(body|html).*<(/template|html).*<[!?/]",
    "<p><b><pre>\n": r"<(a|b|i|em|font|nobr)\b.*<(pre|listing)[^>]*>(\r?\n|&#10;)",
    "<form><select></form><input><form></form><option>": "<form.*</form.*<form",
    "\0<link>": "\0",
}
MENDED = [
    "<table><colgroup><col></col><col></col></colgroup><tr><td>x",
    "<table><col></COL\n a='>'> <!-- </col> --></col/><col><tr><td title='</col>'><script>'</col>'</script>",
    "<table><colgroup></col><template></template></col><col></col>x<col>",
    "<table><col></col><tr><td><svg><col></col><g></g></svg><textarea><col></col></textarea>",
    '<table><input type="hidden"name=a><tr><input type=\'HIDDEN\'/><td><input type="hidden"></td><input type="text">',
    '<p><b></p><table>\r\n<input type="hidden">\r\n<tr><td>x',
    '<table><form><input type="hidden"></form><tr><td><table><input type="&#104;idden">',
    "<template><template><colgroup></template></col><col>",
    '<template><tr><input type="hidden"></template>',
    '<form><input type="hidden"></form><frameset><frame></frameset>',
]
_NAMESPACES = {"html": "xhtml", "svg": "svg", "math": "MathML"}


def outline(parent, depth=0):
    for node in parent.children:
        if isinstance(node, Element):
            attributes = [[name, node.attr(name) or ""] for name in node.attrs]
            yield [depth, f"{_NAMESPACES[node.namespace.value]} {node.tag}", attributes]
            yield from outline(node, depth + 1)
        elif isinstance(node, Text | Comment):
            yield [depth, "#text" if isinstance(node, Text) else "#comment", node.data]
        elif type(node).__name__ == "ProcessingInstruction":
            yield [depth, "#other", ""]
        elif not isinstance(node, Doctype):  # A template's content.
            yield from outline(node, depth)


def differences(markups):
    """For each page that differs: its start, and the first node that does, in DQL and in Chromium."""
    found = []
    for markup, theirs in zip(markups, chromium_outlines(markups), strict=True):
        ours = outline(parse_page(markup, spans=False))
        if odd := next((pair for pair in zip_longest(ours, theirs) if pair[0] != pair[1]), None):
            found.append((markup[:600], *odd))
    return found


def in_each_width(markups):
    return [f"{markup}<!--{character}-->" for markup in markups for character in WIDTHS.values()]


def test_what_the_parser_gets_wrong_is_mended():
    assert differences(in_each_width(MENDED)) == []


def test_the_known_differences_still_are():
    assert [markup for markup, *_ in differences(list(KNOWN))] == list(KNOWN)


@pytest.mark.parametrize("width", WIDTHS)
def test_tag_soup(width):
    dice = random.Random(f"{SEED} {width}")
    soups = ["".join(random_soup(dice, WIDTHS[width])) for _ in range(1500 * SCALE)]
    is_known = re.compile("|".join(KNOWN.values()), re.IGNORECASE | re.DOTALL).search
    soups = [soup for soup in soups if not is_known(soup)]
    assert len(soups) > 1200 * SCALE
    assert differences(soups) == []


def test_generated_pages():
    dice = random.Random(SEED)
    assert differences([random_page(dice) for _ in range(30 * SCALE)]) == []


def test_real_pages(data):
    paths = sorted([*data.glob("news/pages/*.gz"), *data.glob("modern/sites/*/*.gz")])
    chosen = random.Random(SEED).sample(paths, min(8 * SCALE, len(paths)))
    markups = [gzip.decompress(path.read_bytes()).decode("utf-8-sig", "replace") for path in chosen]
    narrow = [markup.encode("latin-1", "xmlcharrefreplace").decode("latin-1") for markup in markups]
    assert differences([*narrow, *(f"{markup}<!--€-->" for markup in markups)]) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "shift_jis"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_mended_page_keeps_its_source_and_positions(encoding, newline):
    lines = [
        "<!doctype html><meta charset=shift_jis>",
        "<table><col></col",
        '><col><input type="hidden" a b="">',
        "<td>港",
    ]
    text = newline.join(lines).replace("shift_jis", "shift_jis" if encoding == "shift_jis" else "utf-8")
    tree = BrowserTree(text.encode(encoding))
    found = tree.select("colgroup > col, table > input, td", tree.document)
    assert [(tree.line(node), tree.column(node)) for node in found] == [(2, 7), (3, 1), (3, 6), (4, 0)]
    assert len(tree.select("colgroup", tree.document)) == 1
    assert [(tree.raw_text(text), tree.line(text)) for text in tree.children(found[3])] == [("港", 4)]
    assert (tree.is_valueless(found[2], "a"), tree.is_valueless(found[2], "b")) == (True, False)
    assert not tree.is_quirks()
    assert tree.source().removeprefix("\ufeff") == text
