import sys
from collections.abc import Iterator
from multiprocessing import get_context

from fastwarc.warc import ArchiveIterator, WarcRecordType
from selectolax.lexbor import LexborHTMLParser


def pages() -> Iterator[tuple[str, bytes]]:
    with open(sys.argv[1], "rb") as file:
        for record in ArchiveIterator(file, record_types=WarcRecordType.response):
            yield record.headers["WARC-Target-URI"], record.reader.read()


def count(page: tuple[str, bytes]) -> str:
    return f"{page[0]}\t{len(LexborHTMLParser(page[1]).css(sys.argv[2]))}\n"


with get_context("fork").Pool() as workers:
    sys.stdout.writelines(workers.imap(count, pages(), chunksize=8))
