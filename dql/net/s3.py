"""S3 by its own calls. s3fs shows keys as files, which loses `a` beside `a/b`, keys that end in `/`, and headers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

_TRIES = 3


def size_of(store: Any, path: str) -> int:
    return int(store.call_s3("head_object", **_address(store, path))["ContentLength"])


def sizes_below(store: Any, prefix: str, deep: bool) -> dict[str, int]:
    """Of the objects whose `bucket/key` starts so; unless `deep`, only those with no further `/`."""
    bucket, start, _ = store.split_path(prefix)
    asked = {"Bucket": bucket, "Prefix": start, **store.req_kw} | ({} if deep else {"Delimiter": "/"})
    sizes: dict[str, int] = {}
    folders: list[str] = []
    top = prefix.removesuffix(start).rstrip("/")
    while True:
        page = store.call_s3("list_objects_v2", **asked)
        sizes |= {each["Key"]: each["Size"] for each in page.get("Contents", ())}
        folders += [each["Prefix"] for each in page.get("CommonPrefixes", ())]
        if not page.get("IsTruncated"):
            break
        asked["ContinuationToken"] = page["NextContinuationToken"]
    parents = {key[: slash.start()] for key in [*sizes, *folders] for slash in re.finditer("/", key)}
    # Consoles and Hadoop mark a folder with an empty object.
    return {
        f"{top}/{key}": size
        for key, size in sizes.items()
        if size or not (key in parents or key.endswith(("/", "_$folder$")))
    }


def get(store: Any, path: str, block: int) -> tuple[dict[str, str], Iterator[bytes]]:
    """An object's headers, and its bytes as they are stored."""
    address = _address(store, path)
    answer = store.call_s3("get_object", **address)
    return answer["ResponseMetadata"]["HTTPHeaders"], _blocks(store, address, answer, block)


def _blocks(store: Any, address: dict[str, str], answer: dict[str, Any], block: int) -> Iterator[bytes]:
    import fsspec

    done, failures, same = 0, 0, {"IfMatch": answer["ETag"]} if "ETag" in answer else None
    size = answer["ContentLength"]
    while True:
        try:
            while piece := fsspec.asyn.sync(store.loop, answer["Body"].read, block):
                done += len(piece)
                yield piece
            return
        except Exception:  # A long download's connection may drop, with an error of any of three libraries.
            if (failures := failures + 1) == _TRIES or not same or done >= size:
                raise
        finally:
            store.loop.call_soon_threadsafe(answer["Body"].close)
        answer = store.call_s3("get_object", Range=f"bytes={done}-", **address, **same)


def _address(store: Any, path: str) -> dict[str, str]:
    bucket, key, version = store.split_path(path)
    return {"Bucket": bucket, "Key": key, **store.req_kw} | ({"VersionId": version} if version else {})
