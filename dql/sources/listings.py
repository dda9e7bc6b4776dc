"""Keeps the walks of big indexed folders. While each folder's signature holds, so does the list of its files.

Writing to a file leaves its folder's signature as it was, so a listing holds only what names decide.
"""

from __future__ import annotations

import hashlib
import marshal
import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from dql.sources.measure import signature
from dql.util.cache import cache_folder

_KEPT = 16
_FORMAT = 2  # Raise it when listings change, or the rules for names that they follow.
# Those known to stamp a folder at every change. Mounted buckets and network shares may not.
_TRUSTED = ("ext2", "ext3", "ext4", "xfs", "f2fs", "zfs", "tmpfs", "overlay")


def recall(key: object) -> Any:
    with suppress(OSError, ValueError):
        content = _file(key).read_bytes()
        if zlib.crc32(content[4:]).to_bytes(4) == content[:4]:
            folders, listing = marshal.loads(content[4:])
            if all(signature(os.stat(folder), 0) == known for folder, known in folders.items()):
                return listing
    return None


def keep(key: object, folders: dict[str, int], listing: Any) -> None:
    file, content = _file(key), marshal.dumps((folders, listing))
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_bytes(zlib.crc32(content).to_bytes(4) + content)
        for old in sorted(file.parent.iterdir(), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()


@cache
def trusted_devices() -> set[int]:
    with suppress(OSError), open("/proc/self/mountinfo", errors="replace") as mounts:
        ours = (line.split()[2] for line in mounts if line.partition(" - ")[2].split()[0] in _TRUSTED)
        return {os.makedev(*map(int, numbers.split(":"))) for numbers in ours}
    return set()


def _file(key: object) -> Path:
    described = ascii((key, _FORMAT, marshal.version))
    return cache_folder() / "listings" / hashlib.sha256(described.encode()).hexdigest()[:24]
