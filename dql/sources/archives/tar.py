"""The files of a tar, in one pass."""

from __future__ import annotations

import io
import tarfile
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import IO, Any, Self, cast

from dql.sources.archives.member import Member
from dql.sources.compression import PIECE, stream_of
from dql.sources.document import CUT_SHORT, Document, Unreadable


def tar_members(stream: io.BufferedReader[Any]) -> Iterator[Member | Document | str]:
    # tarfile takes a corrupt or missing header for the end, so note what it met since the last good one.
    met: set[str] = set()

    class Header(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                met.add(type(error).__name__)
                raise

    source = cast(IO[bytes], SimpleNamespace(read=stream.read1))  # read1 gives all that comes before any damage.
    try:
        with tarfile.open(fileobj=source, mode="r|", tarinfo=Header, ignore_zeros=True, encoding="utf-8") as archive:
            while True:
                header = archive.next()
                if "InvalidHeaderError" in met:
                    yield Document("", problem="a tar header in it is corrupt")
                elif header is None and "EOFHeaderError" not in met:
                    raise Unreadable(CUT_SHORT)
                if header is None:
                    return
                met.clear()
                archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
                if header.isfile():
                    yield Member(header.name, header.size, partial(_open, archive, header))
                elif not header.isdir():
                    yield "link" if header.issym() or header.islnk() else "other type"
    except (tarfile.TarError, ValueError) as error:
        raise Unreadable(CUT_SHORT if "end of data" in str(error) else f"it is a corrupt tar ({error})") from None


def _open(archive: tarfile.TarFile, header: tarfile.TarInfo) -> io.BufferedReader[Any]:
    def pieces() -> Iterator[bytes]:
        file = cast(IO[bytes], archive.extractfile(header))
        try:
            yield from iter(partial(file.read, PIECE), b"")
        except tarfile.ReadError:
            raise EOFError from None

    return stream_of(pieces())
