"""The files of a zip, or the WARCs of a WACZ."""

from __future__ import annotations

import io
import lzma
import posixpath
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any

from dql.sources.archives import attachments
from dql.sources.archives.member import Member
from dql.sources.compression import PIECE, inflated, seek_to, stream_of
from dql.sources.document import Document, Unreadable
from dql.sources.signatures import extension_of

_LOCAL_HEADER = struct.Struct("<6xHH4xIIIHH")
_ENCRYPTED, _SIZES_FOLLOW, _UTF8 = 1, 8, 2048
_TRACE = re.compile(r"(?:\d+-)?trace\.(?:trace|network)|test\.trace")
_CORRUPT = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError, ValueError, OverflowError)


def zip_members(file: IO[bytes]) -> Iterator[Member | Document | str]:
    try:
        archive = zipfile.ZipFile(file)
    except (*_CORRUPT, OSError):
        yield from _salvaged(file)
        raise Unreadable("it is cut short or corrupt: its list of files cannot be read") from None
    with archive:
        paths = archive.namelist()
        if any(map(_TRACE.fullmatch, paths)):
            raise Unreadable("it is a Playwright trace; record the session as a HAR, with record_har_path")
        is_wacz = "datapackage.json" in paths and any(map(_is_wacz_warc, paths))
        hars = [info for info in archive.infolist() if extension_of(info.filename) == "har"]
        attached = {path for info in hars for path in _attached_to(archive, info)}
        for info in archive.infolist():
            if attached and info not in hars and posixpath.normpath(info.filename) in attached:
                continue
            if info.filename.endswith("/") or (is_wacz and not info.filename.startswith("archive/")):
                continue
            if stat.S_ISLNK(info.external_attr >> 16):
                yield "link"
            else:
                opener = partial(_open, info, partial(archive.open, info))
                transparent = is_wacz or (len(hars) == 1 and info.filename == "har.har")  # Playwright's name.
                yield Member(_path(info), info.file_size, opener, transparent, partial(_beside, archive, info))


def _attached_to(archive: zipfile.ZipFile, har: zipfile.ZipInfo) -> Iterator[str]:
    for path in attachments.named_in(har.filename, partial(_open, har, partial(archive.open, har))):
        yield posixpath.normpath(posixpath.join(posixpath.dirname(har.filename), path))


def _beside(archive: zipfile.ZipFile, har: zipfile.ZipInfo, path: str) -> io.BufferedReader[Any]:
    try:
        info = archive.getinfo(posixpath.join(posixpath.dirname(har.filename), path))
    except KeyError:
        raise Unreadable("the zip does not hold it") from None
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Unreadable("it is a link")
    return _open(info, partial(archive.open, info))


def _is_wacz_warc(path: str) -> bool:
    return path.startswith("archive/") and extension_of(path) == "warc"


def _path(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8:
        with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so.
            return info.filename.encode("cp437").decode()
    return info.filename


def _open(info: zipfile.ZipInfo, opener: Callable[[], Any]) -> io.BufferedReader[Any]:
    def pieces() -> Iterator[bytes]:
        if info.flag_bits & _ENCRYPTED:
            raise OSError("it is encrypted")
        try:
            with opener() as member:
                yield from iter(partial(member.read, PIECE), b"")
        except NotImplementedError:
            raise OSError("its compression method cannot be unpacked") from None
        except _CORRUPT:
            raise OSError("its compressed data is corrupt") from None

    return stream_of(pieces())


def _salvaged(file: IO[bytes]) -> Iterator[Member]:
    """The list of files comes last, so a zip that is cut short has only the header before each file."""
    file.seek(0)
    while seek_to(file, b"PK\x03\x04") and len(header := file.read(_LOCAL_HEADER.size)) == _LOCAL_HEADER.size:
        info = zipfile.ZipInfo()
        info.flag_bits, info.compress_type, info.CRC, *sizes, name_size, extra_size = _LOCAL_HEADER.unpack(header)
        info.compress_size, info.file_size = sizes
        info.filename = file.read(name_size).decode("utf-8" if info.flag_bits & _UTF8 else "cp437", "replace")
        start = file.seek(extra_size, io.SEEK_CUR)
        if not info.filename or info.filename.endswith("/"):
            continue
        if not info.flag_bits & _SIZES_FOLLOW:
            yield Member(_path(info), info.file_size, partial(_open, info, partial(_sized, file, info)))
            file.seek(start + info.compress_size)
        elif info.compress_type == zipfile.ZIP_DEFLATED:
            yield Member(_path(info), 0, partial(_open, info, lambda: stream_of(inflated(file, -zlib.MAX_WBITS))))
        else:
            return


def _sized(file: IO[bytes], info: zipfile.ZipInfo) -> zipfile.ZipExtFile:
    return zipfile.ZipExtFile(file, "r", info)
