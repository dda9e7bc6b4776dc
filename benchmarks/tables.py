"""Pages in Parquet beside the same pages as files: python -m benchmarks.tables [--gigabytes N] [--rounds N]"""

from __future__ import annotations

import argparse
import gzip
import multiprocessing
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import corpora
from benchmarks.measure import DQL, prepare, side_by_side

SOURCES = {
    "files": "pages",
    "Parquet, one row group": "PAGES(one.parquet, html, url)",
    "Parquet, groups of 100": "PAGES(many.parquet, html, url)",
}


def build(folder: Path, size: float) -> None:
    """The news pages, over and over. A comment makes each distinct, or Parquet would keep it only once."""
    import pyarrow.parquet

    found = sorted((corpora.DATA / "news" / "pages").glob("*.gz"))
    news = [gzip.decompress(page.read_bytes()).decode(errors="replace") for page in found]
    if not news:
        sys.exit(f"no news pages under {corpora.DATA}; set DQL_DATA")
    (folder / "pages").mkdir()
    parts: list[pyarrow.Table] = []
    while size > 0:
        names = [f"{len(parts) * len(news) + number:07}.html" for number in range(len(news))]
        pages = [f"{page}<!-- {name} -->" for name, page in zip(names, news, strict=True)]
        for name, page in zip(names, pages, strict=True):
            size -= (folder / "pages" / name).write_bytes(page.encode())
        parts.append(pyarrow.table({"url": names, "html": pyarrow.array(pages, pyarrow.large_string())}))
    # This is the call behind pandas' to_parquet. A frame's column is one array, which makes the largest blocks.
    table = pyarrow.concat_tables(parts).combine_chunks()
    parts.clear()
    pyarrow.parquet.write_table(table, folder / "one.parquet")
    pyarrow.parquet.write_table(table, folder / "many.parquet", row_group_size=100)


def counting(source: str) -> list[str]:
    statement = f"SELECT right(doc, 12), COUNT(*) FROM {source} WHERE div p a[href]"
    return [DQL, "--no-index", "--format", "raw", "-q", statement]


def all_memory(command: list[str], folder: Path) -> float:
    """The peak, in MB, of the process and its workers together."""
    process, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        time.sleep(0.01)
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=6.5, help="of markup; building takes twice that in memory")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(prepare())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Apart, or its memory would count towards the peak of each process that this one starts.
        builder = multiprocessing.Process(target=build, args=(folder, arguments.gigabytes * 1e9))
        builder.start()
        builder.join()
        if builder.exitcode:
            sys.exit("the corpus could not be built")
        commands = {name: counting(source) for name, source in SOURCES.items()}
        runs = side_by_side(commands, arguments.rounds, folder)
        files, packed = runs["files"], (folder / "one.parquet").stat().st_size / 1e9
        print(f"{len(files.output.splitlines()):,} pages, {arguments.gigabytes:g} GB; {packed:.2f} GB as Parquet")
        for name, each in runs.items():
            if each.output != files.output:
                sys.exit(f"{name} gives other answers than the files")
            speed, memory = files.seconds / each.seconds, max(each.megabytes, all_memory(commands[name], folder))
            print(f"  {name:24} {each.seconds:6.2f} s  {speed:4.0%} of the speed  {memory:5.0f} MB in all")


if __name__ == "__main__":
    main()
