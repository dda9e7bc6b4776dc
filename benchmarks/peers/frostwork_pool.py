import sys

from frostwork import Page
from pages import report

PAGE = Page().field_all("matches", sys.argv[2])


def count(path: str) -> int:
    with open(path, "rb") as file:
        return len(PAGE.extract(file.read()).to_dict()["matches"])


report(count, pool=True)
