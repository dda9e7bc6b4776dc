"""What the peer scripts share: list the pages, count in each, print `path<TAB>count`."""

from __future__ import annotations

import glob
import sys
from collections.abc import Callable


def report(count: Callable[[str], int], pool: bool) -> None:
    paths = sorted(glob.glob(sys.argv[1], recursive=True))
    if pool:
        from multiprocessing import get_context

        with get_context("fork").Pool() as workers:
            counts = workers.map(count, paths)
    else:
        counts = list(map(count, paths))
    sys.stdout.writelines(f"{path}\t{n}\n" for path, n in zip(paths, counts, strict=True))
