"""HTML parsed as a browser parses it. Every departure of turbohtml's tree builder is mended here.

The rare page that shows signs of a fault is parsed again, with the tags at fault spelt another way. The
spelling is as long as the original, so every node keeps its line and column.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

import turbohtml
from turbohtml import Document, Element, Namespace

Root = Document | Element

_HIDDEN = "input[type=hidden i]"
_TABLE_PARTS = "caption, colgroup, tbody, thead, tfoot, tr, td, th"
_FORMATTING = frozenset("a b big code em font i nobr s small strike strong tt u".split())
_TAG_REST = r"""(?=[\t\n\f />])(?:=[\t\n\f ]*+(?:"[^"]*+"|'[^']*+')|[^>])*+>"""
# What leaves a column group open: white space, comments, a doctype, and three tags.
_IN_COLUMN_GROUP = re.compile(
    r"[\t\n\f ]+|&#(?:0*(?:9|10|12|32)|x0*(?:9|a|c|20));|<!--(?:-?>|.*?--!?>)|<(?:!(?!--)|\?|/(?![a-z]))[^>]*>"
    rf"|(?:(?P<stray></col)|<html|(?P<leaves></template)){_TAG_REST}",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


def parse_page(text: str, spans: bool) -> Document:
    parse = partial(turbohtml.parse, allow_declarative_shadow_roots=False)
    document = parse(text, source_locations=spans)
    if _may_be_misbuilt(document, text):
        document = parse(_respelt(text, partial(parse, source_locations=True)), source_locations=spans)
    _close_rival_details(document)
    return document


def parse_fragment(html: str, spans: bool) -> Element:
    """A <div> with that content."""
    parse = partial(turbohtml.parse_fragment, context="div")
    holder = parse(html, source_locations=spans)
    if _may_be_misbuilt(holder, html):
        holder = parse(_respelt(html, partial(parse, source_locations=True)), source_locations=spans)
    _close_rival_details(holder)
    return holder


def _close_rival_details(root: Root) -> None:
    """Of the `details` that share a name, a browser leaves only the first open."""
    first: dict[str, Element] = {}
    # A bare tag is looked up, where any other selector walks the page.
    for details in root.select("details") and root.select("details[name][open]:not(template *)"):
        name = details.attr("name")
        if name and details.namespace is Namespace.HTML and first.setdefault(name, details) is not details:
            del details.attrs["open"]


def _may_be_misbuilt(root: Root, markup: str) -> bool:
    """Every page comes through here, so the source is searched only where the tree gives cause."""
    if any(map(_may_be_cut_short, root.select("colgroup"))) and _holds(markup, r"</col[\s/>]"):
        return True
    if not (inputs := root.select(_HIDDEN)):
        return False
    if any(map(_may_have_lost_input, root.select("table"))):
        return True
    if any(map(_mixes_rows_and_inputs, root.select("template"))):
        return True
    # An input that is taken for visible also makes the parser drop a <frameset>, as these tags rightly do.
    return root.select_one(f"img, li, br, button, table, {_HIDDEN}") == inputs[0] and _holds(markup, "<frameset")


def _may_be_cut_short(group: Element) -> bool:
    """One that </col> closed is followed by what should be in it, unless that is nothing."""
    following = group.next_sibling
    return not isinstance(following, Element) or following.tag not in ("tbody", "thead")


def _may_have_lost_input(table: Element) -> bool:
    """What is moved out of a table stands just before it, perhaps in the copy of a formatting element."""
    start = table.position or (0, 0)
    for before in table.previous_siblings:
        if isinstance(before, Element):
            if before.tag not in _FORMATTING and (before.position or start) < start:
                break
            if before.matches(_HIDDEN) or before.select_one(_HIDDEN):
                return True
    return False


def _mixes_rows_and_inputs(template: Element) -> bool:
    return bool(template.select_one(_HIDDEN) and template.select_one(_TABLE_PARTS))


def _holds(markup: str, pattern: str) -> bool:
    return bool(re.search(pattern, markup, re.IGNORECASE | re.ASCII))


def _respelt(text: str, parse: Callable[[str], Root]) -> str:
    """The parser says where the tags are, so that the like in a script, comment or attribute is left alone."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    root = parse(text)
    pieces, done = [], 0
    for start, spelling in sorted({*_unquoted_types(root, text), *_idle_column_ends(root, text)}):
        pieces += [text[done:start], spelling]
        done = start + len(spelling)
    return "".join(pieces) + text[done:]


def _unquoted_types(root: Root, text: str) -> Iterator[tuple[int, str]]:
    """On a page with a character past Latin-1, turbohtml knows type=hidden only without quotes."""
    for element in root.select(_HIDDEN):
        if spans := element.source_location:
            span = spans.attrs["type"]
            yield span.start_offset, re.sub("[\"']", " ", text[span.start_offset : span.end_offset])


def _idle_column_ends(root: Root, text: str) -> Iterator[tuple[int, str]]:
    """turbohtml lets </col> close the column group. A bare <html> does nothing there, as </col> should."""
    for element in root.select("colgroup, col, :is(table, colgroup) > template"):
        spans = element.source_location if element.namespace is Namespace.HTML else None
        if span := spans and (spans.end_tag if element.tag == "template" else spans.start_tag):
            at = span.end_offset
            while found := _IN_COLUMN_GROUP.match(text, at):
                if found["leaves"] and element.matches("template *"):
                    break
                if found["stray"]:
                    yield at, "<html" + re.sub(".", " ", found[0][len("</col") : -1])
                at = found.end()
