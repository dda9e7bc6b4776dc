import sys

from frostwork import Page
from pages import report

PAGE = Page()
for number, selector in enumerate(sys.argv[2:]):
    PAGE = PAGE.field_all(str(number), selector)


def counts(path: str) -> str:
    with open(path, "rb") as file:
        return "\t".join(str(len(found)) for found in PAGE.extract(file.read()).to_dict().values())


report(counts, pool=True)
