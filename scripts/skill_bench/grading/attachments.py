"""Recognises the pictures and PDFs that a model can be shown, by their content and not their name."""

import re
import struct
import zlib
from contextlib import suppress
from typing import Optional

MAX_PICTURE_BYTES, MAX_PICTURE_PIXELS = 3_750_000, 8_000  # the first is 5 MB in base64, the lowest limit of any API

_PAGE = re.compile(rb"/Type\s*/Page(?![A-Za-z])")
_OBJECT_STREAM = re.compile(rb"/ObjStm.{0,400}?stream\r?\n", re.S)
_MAX_STREAMS, _STREAM_BYTES = 200, 1_000_000
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def attachment_kind(data: bytes) -> Optional[tuple[str, int]]:
    """The suffix and page count of a picture or PDF. None for any other file, and for one that an API would refuse."""
    if data.startswith(b"%PDF-"):
        return None if b"/Encrypt" in data else (".pdf", _pdf_pages(data))
    with suppress(struct.error):
        suffix, sides = _picture(data)
        fits = len(data) <= MAX_PICTURE_BYTES and all(0 < side <= MAX_PICTURE_PIXELS for side in sides)
        if suffix and fits and _is_whole(suffix, data):
            return suffix, 1
    return None


def is_animation(suffix: str, data: bytes) -> bool:
    """Whether a picture that `attachment_kind` accepts has several frames. A model is shown the first at most."""
    if suffix == ".png":
        return b"acTL" in data.partition(b"IDAT")[0]
    if suffix == ".webp":
        return data[12:16] == b"VP8X" and bool(data[20] & 2)
    return suffix == ".gif" and _gif_frames(data) > 1


def _is_whole(suffix: str, data: bytes) -> bool:
    """Whether a picture has pixels and an end. One that an API cannot decode would stop its whole packet."""
    if suffix == ".png":
        return b"IEND" in data.partition(b"IDAT")[2]
    if suffix == ".jpg":
        return b"\xff\xd9" in data.rpartition(b"\xff\xda")[2]
    if suffix == ".webp":
        return len(data) >= 8 + int.from_bytes(data[4:8], "little")
    return _gif_frames(data) > 0


def _gif_frames(data: bytes) -> int:
    """Counts the frames, by walking the blocks. A file that is cut short has none."""

    def palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    with suppress(IndexError):
        frames, position = 0, 13 + palette(data[10])
        while data[position] in b",!":  # a frame or an extension, each followed by counted pieces of data
            is_frame = data[position] == ord(",")
            frames += is_frame
            position += 11 + palette(data[position + 9]) if is_frame else 2
            while data[position]:
                position += data[position] + 1
            position += 1
        return frames
    return 0


def _pdf_pages(data: bytes) -> int:
    """Counts the page objects, also those inside compressed object streams."""
    pages = len(_PAGE.findall(data))
    for _, stream in zip(range(_MAX_STREAMS), _OBJECT_STREAM.finditer(data)):
        with suppress(zlib.error):
            packed = data[stream.end() : stream.end() + _STREAM_BYTES]
            pages += len(_PAGE.findall(zlib.decompressobj().decompress(packed, _STREAM_BYTES)))
    return max(pages, 1)


def _picture(data: bytes) -> tuple[str, tuple[int, ...]]:
    """A picture's suffix, and its two sides in pixels. The suffix is empty for any other file."""
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return ".png", struct.unpack_from(">II", data, 16)
    if data.startswith((b"GIF87a", b"GIF89a")):
        return ".gif", struct.unpack_from("<HH", data, 6)
    if data.startswith(b"\xff\xd8\xff"):
        return ".jpg", _jpeg_sides(data)
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return ".webp", _webp_sides(data)
    return "", ()


def _jpeg_sides(data: bytes) -> tuple[int, ...]:
    position = 2
    while True:  # a damaged file runs off the end, which raises struct.error
        marker, length = struct.unpack_from(">xBH", data, position)
        if marker in _JPEG_FRAMES:
            return struct.unpack_from(">HH", data, position + 5)
        position += 1 if marker == 0xFF else 2 + length


def _webp_sides(data: bytes) -> tuple[int, ...]:
    if data[12:16] == b"VP8X":
        return tuple(int.from_bytes(side, "little") + 1 for side in struct.unpack_from("3s3s", data, 24))
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return tuple(side & 0x3FFF for side in struct.unpack_from("<HH", data, 26))
