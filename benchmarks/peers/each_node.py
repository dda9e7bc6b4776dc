"""A user's script: each_node.py JOBS SOURCE LIBRARY SELECTOR EXPRESSION FORMAT [MODULE…]

It reads each page of the source, and writes the expression's value for each `node` that the selector matches. With
no selector, `node` is the page.
"""

import sys
from multiprocessing import get_context

from sources import listed, read
from writers import write

jobs, source, library, selector, expression, format_, *modules = sys.argv[1:]
value = eval(f"lambda node, name: {expression}", {each.partition(".")[0]: __import__(each) for each in modules})

if library == "parsel":
    from parsel import Selector

    def parse(page):
        return Selector(page if isinstance(page, str) else page.decode(errors="replace"), type="html")
elif library == "xml":
    from parsel import Selector

    def parse(page):
        return Selector(body=page, type="xml")
elif library == "none":
    parse = bytes
elif library == "feedparser":
    from feedparser import parse
elif library == "soup":
    from bs4 import BeautifulSoup

    def parse(page):
        return BeautifulSoup(page, "lxml")
else:
    from selectolax.lexbor import LexborHTMLParser as parse


def values(item):
    tree, name = parse(read(item)), item if isinstance(item, str) else ""
    return [value(node, name) for node in (tree.css(selector) if selector else [tree])]


if jobs == "1":
    write(format_, (each for page in map(values, listed(source)) for each in page))
else:
    with get_context("fork").Pool() as workers:
        write(format_, (each for page in workers.imap(values, listed(source), 8) for each in page))
