"""Logs in standard zstd. We write a frame for every few hundred entries, so that a reader can begin at any of them."""

import sys
from collections.abc import Iterable, Iterator
from typing import BinaryIO

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Damage costs the whole of the block that it is in, so blocks are small.
_BLOCK_BYTES, _BLOCKS_A_FRAME = 32 * 1024, 10
_READ_BYTES = 16 * 1024
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 6,
    zstd.CompressionParameter.checksum_flag: 1,
}


class BrokenFrameError(Exception):
    """Its text says what is wrong with the compressed bytes."""


def is_compressed(opening: bytes) -> bool:
    """Whether a file begins with a frame, or with one that readers skip, as pzstd writes."""
    return opening.startswith(b"\x28\xb5\x2f\xfd") or opening[1:4] == b"\x2a\x4d\x18"


def packed(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """No piece is split between two frames."""
    packer, block, blocks = zstd.ZstdCompressor(options=_OPTIONS), bytearray(), 0
    for piece in pieces:
        if len(block) >= _BLOCK_BYTES:
            blocks += 1
            yield packer.compress(block, packer.FLUSH_BLOCK if blocks % _BLOCKS_A_FRAME else packer.FLUSH_FRAME)
            block.clear()
        block += piece
    yield packer.compress(block, packer.FLUSH_FRAME)


def unpacked(file: BinaryIO, position: int, size: int) -> Iterator[tuple[int | None, bytes]]:
    """Pieces of at most `size` bytes, from `position` on. The first of each frame comes with the frame's position."""
    unread = b""
    while unread or (unread := file.read(_READ_BYTES)):
        frame = zstd.ZstdDecompressor()
        start: int | None = position
        while not frame.eof:
            if frame.needs_input and not unread and not (unread := file.read(_READ_BYTES)):
                raise BrokenFrameError("the compressed file is cut off there")
            position += len(unread)
            try:
                piece, unread = frame.decompress(unread, size), b""
            except zstd.ZstdError:
                raise BrokenFrameError("the compressed file is damaged there") from None
            if piece:
                yield start, piece
                start = None
        unread = frame.unused_data
        position -= len(unread)
