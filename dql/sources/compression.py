"""Unpacks compressed streams a piece at a time. Damage is an OSError, or an EOFError if the stream is cut short."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Iterator
from typing import IO, Any

from zlib_ng import zlib_ng as zlib

PIECE = 64 << 10
GZIP_MAGIC = b"\x1f\x8b\x08"
_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
_BY_EXTENSION = {"gz": "gzip", "bz2": "bzip2", "xz": "xz", "zst": "zstd", "br": "br"}


def coding_shown(head: bytes) -> str | None:
    """Brotli has no magic bytes, so only a name or a header tells it."""
    found = _MAGIC.match(head)
    return found.lastgroup if found else None


def codings_named(name: str) -> tuple[str, ...]:
    _, dot, extension = name.partition("?")[0].rpartition(".")
    coding = _BY_EXTENSION.get(extension.lower())
    return (coding,) if dot and coding else ()


def unpacking(file: IO[bytes], coding: str) -> io.BufferedReader[Any]:
    if coding == "gzip":
        return stream_of(_gunzipped(file))
    if coding == "br":
        return stream_of(_unbrotlied(file))
    if coding == "deflate":
        return stream_of(_undeflated(file))
    return stream_of(_through_module(file, coding))


def stream_of(pieces: Iterator[bytes]) -> io.BufferedReader[Any]:
    return io.BufferedReader(_Pieces(pieces), PIECE)


def seek_to(file: IO[bytes], marker: bytes) -> bool:
    """Move on to where the marker next starts."""
    while len(piece := file.read(PIECE)) >= len(marker):
        if (at := piece.find(marker)) >= 0:
            file.seek(at - len(piece), io.SEEK_CUR)
            return True
        file.seek(1 - len(marker), io.SEEK_CUR)
    return False


def inflated(file: IO[bytes], window_bits: int, pending: bytes = b"") -> Iterator[bytes]:
    """One deflate stream, which starts with `pending`. Leaves a seekable file at the stream's end."""
    inflater = zlib.decompressobj(window_bits)
    yield from _inflate(inflater, file, pending)
    if file.seekable():
        file.seek(-len(inflater.unused_data), io.SEEK_CUR)


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._pieces, b""))
        count = min(len(buffer), len(rest))
        buffer[:count], self._rest = rest[:count], rest[count:]
        return count


def _inflate(inflater: zlib._Decompress, file: IO[bytes], pending: bytes) -> Iterator[bytes]:
    while not inflater.eof:
        packed = pending or file.read(PIECE // 4)
        try:
            piece = inflater.decompress(packed, PIECE)
        except zlib.error as error:  # type: ignore[misc]  # Its stub calls the class an instance.
            raise OSError(f"its compressed data is corrupt ({str(error).rpartition(': ')[2]})") from None
        if not (packed or piece or inflater.eof):
            raise EOFError
        pending = inflater.unconsumed_tail
        yield piece


def _gunzipped(file: IO[bytes]) -> Iterator[bytes]:
    """Unlike the gzip module, checks a member's sum before giving its last bytes, and knows where it began."""
    pending = b""
    while pending := pending or file.read(PIECE // 4):
        if not (pending := pending.lstrip(b"\0")):  # Padding may follow a member.
            continue
        start = file.tell() - len(pending) if file.seekable() else None
        inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
        try:
            yield from _inflate(inflater, file, pending)
        except (OSError, EOFError):
            if start is not None:
                file.seek(start + 1)  # From here the caller can look for the next member.
            raise
        pending = inflater.unused_data


def _undeflated(file: IO[bytes]) -> Iterator[bytes]:
    # Servers send "deflate" both with zlib's header and without.
    head = file.read(2)
    wrapped = len(head) == 2 and head[0] & 15 == 8 and int.from_bytes(head) % 31 == 0
    yield from inflated(file, zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS, head)


def _unbrotlied(file: IO[bytes]) -> Iterator[bytes]:
    import brotli

    decompressor = brotli.Decompressor()
    while not decompressor.is_finished():
        hungry = decompressor.can_accept_more_data()
        packed = file.read(PIECE) if hungry else b""
        try:
            piece = decompressor.process(packed, output_buffer_limit=PIECE)
        except brotli.error:
            raise OSError("its brotli data is corrupt") from None
        if hungry and not (packed or piece or decompressor.is_finished()):
            raise EOFError
        yield piece


def _through_module(file: IO[bytes], coding: str) -> Iterator[bytes]:
    opened: io.BufferedIOBase
    corrupt: type[Exception]
    if coding == "bzip2":
        import bz2

        opened, corrupt = bz2.BZ2File(file), OSError
    elif coding == "xz":
        import lzma

        opened, corrupt = lzma.LZMAFile(file), lzma.LZMAError  # noqa: SIM115
    elif coding == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        opened, corrupt = zstd.ZstdFile(file), zstd.ZstdError
    else:
        raise OSError(f"it is encoded as {coding}, which cannot be unpacked")
    try:
        while piece := opened.read1(PIECE):
            yield piece
    except corrupt:
        raise OSError(f"its {coding} data is corrupt") from None
