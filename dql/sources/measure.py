"""The size and signature of files. Workers run this on big sets, so it imports next to nothing."""

from __future__ import annotations

import os
from array import array
from operator import attrgetter

# The time of last change moves with every write, even one that restores the size and modification time.
_identity = attrgetter("st_dev", "st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


def signature(status: os.stat_result, reading_key: int) -> int:
    """`reading_key` stands for whatever besides the content decides how the file is read."""
    return hash(_identity(status)) ^ reading_key


def measure(root: str, paths: str, reading_key: int) -> tuple[array[int], array[int]]:
    """The sizes and signatures of the NUL-separated paths below a folder; 0 for a file that is gone."""
    sizes, signatures = array("q"), array("q")
    current: str | None = None
    handle: int | None = None
    for path in paths.split("\0"):
        folder, _, name = path.rpartition("/")
        try:
            if folder != current:  # Walking the whole path for each file would take half as long again.
                previous, current, handle = handle, None, None
                if previous is not None:
                    os.close(previous)
                if os.stat in os.supports_dir_fd:
                    current, handle = folder, os.open(os.path.join(root, folder), os.O_RDONLY)
            status = os.stat(os.path.join(root, path) if handle is None else name, dir_fd=handle)
            sizes.append(status.st_size)
            signatures.append(hash(_identity(status)) ^ reading_key)
        except OSError:
            sizes.append(0)
            signatures.append(0)
    if handle is not None:
        os.close(handle)
    return sizes, signatures


def tick_after(changed: int) -> float:
    """When a file system's clock has surely moved on from this time. Before that, a second change can hide."""
    return changed / 1e9 + (2.1 if changed % 1_000_000_000 == 0 else 0.03)
