"""The lines of a log's file, plain or compressed, a few dozen at a time."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from itertools import islice
from typing import BinaryIO

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES
from delvelog.stores.log import compression

_CHUNK = 32 * 1024
# Long pages are read faster, and short ones waste less if the reader stops early. So the first chunks go one by one.
_SINGLE_CHUNKS, _CHUNKS_A_PAGE = 16, 16
# A reader keeps a state only between pages, so one ends at about this many lines.
_LINES_A_PAGE = 450
# A few bytes can unpack to any amount of white space. A compressed log may have this much, and some more for each line.
_MOST_BLANK, _BLANK_A_LINE = 2**20, 64

# Each with the position in the file from which it can be read again, if there is one.
Chunks = Iterator[tuple[int | None, list[bytes]]]


def lines_of(file: BufferedReader, position: int = 0) -> Chunks:
    """Of a file that is newly opened. Blank lines are left out, and no list is empty."""
    compressed, allowance = compression.is_compressed(file.peek(4)), _MOST_BLANK
    if position:
        file.seek(position)
    for number, (start, text) in enumerate(_unpacked(file, position) if compressed else _plain(file, position)):
        if not (number or position):
            text = _opening(text)
        lines = list(filter(None, map(bytes.rstrip, BytesIO(text))))  # twice as fast as `split`
        if compressed and (allowance := allowance + sum(map(len, lines), _BLANK_A_LINE * len(lines)) - len(text)) < 0:
            raise InputError("the file unpacks to more white space than the limit of 1 MiB")
        if lines:
            yield start, lines


def joined(chunks: Iterator[list[bytes]]) -> Iterator[list[bytes]]:
    """Chunks of lines as pages. All that can be read is yielded before a fault is raised."""
    yield from islice(chunks, _SINGLE_CHUNKS)
    while True:
        page: list[bytes] = []
        try:
            for lines in islice(chunks, _CHUNKS_A_PAGE):
                page += lines
                if len(page) >= _LINES_A_PAGE:
                    break
        finally:
            if page:
                yield page
        if not page:
            return


def _opening(text: bytes) -> bytes:
    text = text.removeprefix(BOM_UTF8)
    if text.lstrip()[:1] not in b"{[" and b'"hash":"' not in text[:20]:
        raise InputError("the file is not UTF-8 text with an entry on each line: if it is a log, save it as UTF-8")
    if b"\n" not in text and b'}\r{"' in text:
        raise InputError("the log's lines end in CR alone: save it with LF or CRLF")
    return text


def _plain(file: BinaryIO, position: int) -> Iterator[tuple[int, bytes]]:
    while text := file.read(_CHUNK):
        text += file.readline(MAX_DOCUMENT_BYTES)  # a line past the limit is cut there, and so fails its hash
        yield position, text
        position += len(text)


def _unpacked(file: BinaryIO, position: int) -> Iterator[tuple[int | None, bytes]]:
    """Whole lines. Another program's frames may begin within a line, and then can't be read from."""
    held, start = bytearray(), None
    for frame, piece in compression.unpacked(file, position, _CHUNK):
        start = start if held else frame
        if end := piece.rfind(b"\n") + 1:
            yield start, b"".join((held, memoryview(piece)[:end]))
            held, start = bytearray(), None
        held += piece[end:]
        if len(held) > MAX_DOCUMENT_BYTES:
            raise InputError("the file unpacks to a line that is longer than the limit of 64 MiB")
    if held:
        yield start, bytes(held)
