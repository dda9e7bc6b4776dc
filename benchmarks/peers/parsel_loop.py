import sys

from pages import report
from parsel import Selector


def count(path: str) -> int:
    with open(path, encoding="utf-8", errors="replace") as file:
        return len(Selector(file.read(), type="html").css(sys.argv[2]))


report(count, pool=False)
