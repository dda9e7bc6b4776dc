"""s3:// and the other stores that fsspec reaches. These calls block, so they run on threads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from dql.language.errors import QueryError
from dql.language.syntax import Location
from dql.net import s3
from dql.sources.compression import codings_named
from dql.sources.document import Unreadable
from dql.sources.responses import Response
from dql.sources.screening import is_hidden_folder, may_be_page, reason_by_name
from dql.sources.signatures import extension_of, is_archive, names_an_asset
from dql.util.credentials import public
from dql.util.text import clipped

_BLOCK = 8 << 20
_WILD_PART = re.compile(r"[^/*?\[]*[*?\[]")  # A part of a path, up to its first wildcard.
_NO_CREDENTIALS = "no AWS credentials were found; set AWS_PROFILE, or FSSPEC_S3_ANON=true for a public bucket"

# Sizes by path, and where in each path the part that was searched for starts; None for an object that was named.
Found = tuple[dict[str, int], int | None]


class Stored(NamedTuple):
    name: str
    size: int
    store: Any
    path: str

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]


class Listing(NamedTuple):
    objects: list[Stored]
    passed_over: set[str]


def require_driver(location: Location) -> None:
    scheme = location.text.partition("://")[0]
    try:
        import fsspec

        fsspec.get_filesystem_class(scheme)
    except ImportError as error:
        hint = "install DQL's s3 extra: pip install '.[s3]'" if scheme == "s3" or error.name == "fsspec" else str(error)
        raise QueryError(f"reading {scheme}:// needs a package that is not installed", location.span, hint) from None
    except ValueError:
        raise QueryError(f"there is no way to read {scheme}://", location.span) from None


def list_objects(url: str) -> Listing:
    """An object, a folder or a glob, by the rules for files."""
    import fsspec

    with _failures(url):
        # To fsspec, :: chains two URLs. With no second URL after it, it is part of a key.
        is_chain = re.search(r"::\w+://", url) and not _is_s3(url)
        store, path = fsspec.url_to_fs(url if is_chain else url.partition("::")[0])
        if _is_s3(url):
            path = url.partition("://")[2]
        elif not is_chain:
            path = store._strip_protocol(url)
        shown, whole = public(url).rstrip("/"), path.rstrip("/")
        prefix = shown.removesuffix(whole) if shown.endswith(whole) else store.unstrip_protocol("")
        sizes, start = _in_s3(store, path) if _is_s3(url) else _in_files(store, whole)
    if start is None:
        return Listing([Stored(prefix + key, size, store, key) for key, size in sizes.items()], set())
    pattern, listing = whole[start:], Listing([], set())
    for key, size in sorted(sizes.items()):
        *folders, name = key[start:].split("/")
        is_hidden = any(map(is_hidden_folder, filter(None, folders))) or (name[:1] == "." and not may_be_page(name))
        if is_hidden and "/." not in "/" + pattern:
            continue
        if not (reason_by_name(name) or names_an_asset(name)) or extension_of(name) == extension_of(pattern):
            listing.objects.append(Stored(prefix + key, size, store, key))
        else:
            listing.passed_over.add(prefix + key)
    return listing


def _in_files(store: Any, path: str) -> Found:
    store.invalidate_cache()  # fsspec would keep a listing for the life of the process.
    with_wildcard = _WILD_PART.search(path)
    try:
        described = store.info(path)
    except OSError:
        if not with_wildcard:
            raise
        described = None
    if described and described["type"] == "file":
        return {path: described["size"] or 0}, None
    found = store.find(path, detail=True) if described else store.glob(path, detail=True)
    sizes = {key: each["size"] or 0 for key, each in found.items() if each["type"] == "file" and key[-1] != "/"}
    return sizes, with_wildcard.start() if with_wildcard and not described else len(path)


def _in_s3(store: Any, path: str) -> Found:
    """The object of that very key comes first, then the folder, then the glob."""
    import fsspec

    folder = path.rstrip("/") + "/"
    size, refusal = None, None
    if "/" in path and path != folder:
        try:
            if size := s3.size_of(store, path):
                return {path: size}, None
        except OSError as error:  # Without the right to list the whole bucket, a missing key is a 403.
            refusal = error
    with_wildcard = _WILD_PART.search(path, path.find("/") + 1)
    try:
        if sizes := s3.sizes_below(store, folder, deep=True):
            return sizes, len(folder) - 1
    except PermissionError:
        if size is None and not with_wildcard:
            raise
    if size is not None:
        return {path: size}, None
    if not with_wildcard:
        if refusal:
            raise refusal
        return {}, len(path)
    pattern = path + "*" if path == folder else path
    rest = pattern[with_wildcard.start() :]
    sizes = s3.sizes_below(store, path[: with_wildcard.end() - 1], deep="/" in rest or "**" in rest)
    fits = re.compile(fsspec.utils.glob_translate(pattern)).match
    # A key that ends in / is served for its folder, as an index.html would be.
    sizes = {key: size for key, size in sizes.items() if fits(key + "index.html" if key.endswith("/") else key)}
    return sizes, with_wildcard.start()


def opened(stored: Stored) -> tuple[Response | None, Iterator[bytes]]:
    """What the store says of an object, where it keeps headers, and the object's bytes."""
    if not _is_s3(stored.name):
        return None, _guarded(stored, _file_blocks(stored))
    with _failures(stored.name):
        headers, blocks = s3.get(stored.store, stored.path, _BLOCK)
    return _response(stored, headers), _guarded(stored, blocks)


def _response(stored: Stored, headers: dict[str, str]) -> Response | None:
    """Uploaders guess a type from the name, so where a name says more than the type, it holds as a file's would."""
    if is_archive(stored.file_name, b""):
        return None
    encoding = headers.get("content-encoding", "").replace("aws-chunked", "")  # That is how it was uploaded.
    response = Response(stored.name, headers.get("content-type", ""), content_encoding=encoding, requested=stored.name)
    if response.is_markup and not response.codings:
        return response._replace(content_encoding=",".join(codings_named(stored.file_name)))
    if names_an_asset(stored.file_name) and not response.is_markup and response._replace(url="").may_be_markup():
        return response.relabelled("text/html")  # It was asked for by name or by extension.
    return response


def _file_blocks(stored: Stored) -> Iterator[bytes]:
    with stored.store.open(stored.path, "rb", block_size=_BLOCK) as file:
        while block := file.read(_BLOCK):
            yield block


def _guarded(stored: Stored, blocks: Iterator[bytes]) -> Iterator[bytes]:
    with _failures(stored.name):
        yield from blocks


def _is_s3(url: str) -> bool:
    return url.startswith(("s3://", "s3a://"))


@contextmanager
def _failures(url: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Unreadable("no such object") from None
    except Exception as error:  # Each store has errors of its own.
        if type(error).__name__ == "NoCredentialsError":
            raise Unreadable(_NO_CREDENTIALS) from None
        cause = str(error) or type(error).__name__
        if secret := re.search(r"://[^/:]*:(.+)@", url):
            cause = cause.replace(secret[1], "***")
        raise Unreadable(clipped(cause, 200)) from None
