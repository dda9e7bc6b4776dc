import sys

from pages import report
from selectolax.lexbor import LexborHTMLParser


def count(path: str) -> int:
    with open(path, "rb") as file:
        return len(LexborHTMLParser(file.read()).css(sys.argv[2]))


report(count, pool=True)
