"""Log files: a session's lines, and a seal that shows whether any were cut off."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain, islice
from typing import BinaryIO

import msgspec

from delvelog.domain.base.errors import DamagedLogError, InputError
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES, Frozen
from delvelog.domain.entry import ForkSession
from delvelog.stores.erasure import personal
from delvelog.stores.files import FilePath, reading, writing
from delvelog.stores.log.chain import HASH, Page, checked, read_entry

# Small enough that a page's entries are folded while they are still in the processor's cache.
_CHUNK = 32 * 1024


class _Seal(Frozen):
    entries: int
    head: str


class _LastLine(Frozen):
    seal: _Seal


def is_log_name(name: str) -> bool:
    return name.lower().endswith(".jsonl")


def write_log(path: FilePath, pages: Iterable[Page], *, replace: bool = False) -> None:
    """Without `replace`, it takes the place only of an earlier copy of the same log."""
    count, head = 0, b""
    with writing(path, replace=replace, supersedes=_continues) as file:
        for page in pages:
            lines = page.lines
            file.write(b"\n".join(personal.scattered(lines) if personal.may_hold_values(page) else lines) + b"\n")
            count, head = count + len(lines), lines[-1][HASH]
        file.write(msgspec.json.encode(_LastLine(_Seal(count, head.decode()))) + b"\n")


def _continues(old: str, new: str) -> bool:
    """Whether the new log begins with all the entries of the old, which may be cut off, and is no fork of it."""
    with reading(old) as earlier, reading(new) as later:
        rest = _entry_lines(later)
        try:
            if not all(next(rest, b"").startswith(line) for line in _entry_lines(earlier)):
                return False
        except (InputError, DamagedLogError):
            return False
        return not any(b'"fork_session"' in line and isinstance(read_entry(line).command, ForkSession) for line in rest)


def _entry_lines(file: BinaryIO) -> Iterator[bytes]:
    for lines in personal.gathered(_lines(file)):
        yield from (line for line in lines if not line.startswith(b'{"seal":'))


def read_log(path: FilePath, trusted: float = 0) -> Iterator[Page]:
    """Another reader checks the hashes within the first `trusted` bytes."""
    with reading(path) as file:
        pages = _lines(file)
        first = list(islice(pages, 1))
        is_plain = first and b'"seq":0,"format":1,' in first[0][0][:100]  # and so is spared a look at every line
        lines = _sealed(chain(first, pages) if is_plain else personal.gathered(chain(first, pages)))
        yield from checked(lines, trusting=(lambda: file.tell() <= trusted) if trusted else None)


def _lines(file: BinaryIO) -> Iterator[list[bytes]]:
    chunk = file.read(_CHUNK).removeprefix(BOM_UTF8)
    if chunk.lstrip()[:1] not in b"{" and b'"hash":"' not in chunk[:20]:
        raise InputError("the file is not UTF-8 text with an entry on each line: if it is a log, save it as UTF-8")
    while chunk:
        # A line past the limit is cut there, and so fails its hash.
        chunk += file.readline(MAX_DOCUMENT_BYTES)
        if b"\n" not in chunk and b'}\r{"' in chunk:
            raise InputError("the log's lines end in CR alone: save it with LF or CRLF")
        if lines := list(filter(None, map(bytes.rstrip, BytesIO(chunk).readlines()))):  # twice as fast as `split`
            yield lines
        chunk = file.read(_CHUNK)


def _sealed(pages: Iterator[list[bytes]]) -> Iterator[list[bytes]]:
    """The lines before the last, which must be their seal."""
    count, head, last = 0, b"", list[bytes]()
    for page in pages:
        lines = last + page
        last = [lines.pop()]
        if lines:
            yield lines
            count, head = count + len(lines), lines[-1][HASH]
    try:
        seal = msgspec.json.decode(b"".join(last), type=_LastLine).seal
    except (ValueError, msgspec.MsgspecError, RecursionError):
        if last:
            yield last
        count += len(last)
        raise DamagedLogError(f"the log has no seal: it is cut off before entry {count}", count) from None
    if seal != _Seal(count, head.decode()) or not count:
        raise DamagedLogError(f"the seal is for {seal.entries} entries, and does not fit the {count} before it", count)
