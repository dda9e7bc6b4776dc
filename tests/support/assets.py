"""Small pictures, each told by its width."""

import struct
import zlib
from base64 import b64encode


def png(width, padding=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header, pixels = struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0), zlib.compress(bytes(width + 1))
    chunks = chunk(b"IHDR", header), chunk(b"paDd", bytes(padding)), chunk(b"IDAT", pixels), chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def uri(data, media_type="image/png"):
    return f"data:{media_type};base64,{b64encode(data).decode()}"
