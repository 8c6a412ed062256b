"""Log files: a session's lines, and a seal that shows whether any were cut off."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

import msgspec

from delvelog.domain.base.errors import DamagedLogError, InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import ForkSession
from delvelog.stores.erasure import personal
from delvelog.stores.files import FilePath, reading, writing
from delvelog.stores.log import compression
from delvelog.stores.log.chain import HASH, Decode, Page, checked, decode_entry, read_entry
from delvelog.stores.log.lines import Chunks, joined, lines_of

_ENDING = re.compile(r"\.jsonl(\.zst)?\Z", re.IGNORECASE)
_SEQ = re.compile(rb'\{"hash":"[0-9a-f]{64}","seq":([0-9]{1,12}),')


class _Seal(Frozen):
    entries: int
    head: str


class _LastLine(Frozen):
    seal: _Seal


class _Mark(NamedTuple):
    """An entry, and the position in the file at which its line can be read."""

    seq: int
    position: int


def is_log_name(name: str) -> bool:
    return bool(_ENDING.search(name))


def write_log(
    path: FilePath, pages: Iterable[Page], *, replace: bool = False, check: Callable[[str], object] | None = None
) -> None:
    """Compressed, if the name ends in `.zst`. Without `replace`, it replaces only an earlier copy of itself.

    `check` is given the path of the finished draft. If it raises, nothing is written.
    """
    with writing(path, replace=replace, supersedes=_continues) as file:
        file.writelines(compression.packed(_text(pages)) if str(path).lower().endswith(".zst") else _text(pages))
        if check:
            file.flush()
            check(file.name)


def _text(pages: Iterable[Page]) -> Iterator[bytes]:
    """Each entry with its values, and then the seal."""
    count, head = 0, b""
    for page in pages:
        for line in page.lines:
            yield b"%b\n%b\n" % (line, values) if (values := personal.values_beside(line)) else line + b"\n"
        count, head = count + len(page.lines), page.lines[-1][HASH]
    yield msgspec.json.encode(_LastLine(_Seal(count, head.decode()))) + b"\n"


def _continues(old: str, new: str) -> bool:
    """Whether the new log begins with all the entries of the old, which may be cut off, and is no fork of it."""
    with reading(old) as earlier, reading(new) as later:
        rest = _entry_lines(lines_of(later))
        try:
            if not all(next(rest, b"").startswith(line) for line in _entry_lines(lines_of(earlier))):
                return False
        except (InputError, compression.BrokenFrameError):
            return False
        return not any(b'"fork_session"' in line and isinstance(read_entry(line).command, ForkSession) for line in rest)


def _entry_lines(chunks: Chunks) -> Iterator[bytes]:
    for lines in personal.gathered(lines for _, lines in chunks):
        yield from (line for line in lines if not line.startswith(b'{"seal":'))


def read_log(path: FilePath) -> Iterator[Page]:
    return LogFile(path).pages()


class LogFile:
    """It notes where entries lie as it reads them, so that a later reading can begin near any of them."""

    def __init__(self, path: FilePath, decode: Decode = decode_entry) -> None:
        self._path, self._decode = path, decode
        self._marks = [_Mark(0, 0)]
        # The file that the marks are of, and how many of its entries have been found sound.
        self._version: tuple[int, ...] = ()
        self._sound = 0

    def pages(self, start: int = 0) -> Iterator[Page]:
        """The entries from `start` on, their chain checked. A file that has changed is checked from its beginning."""
        with reading(self._path) as file:
            if self._version != (version := _version(os.fstat(file.fileno()))):
                self._marks, self._version, self._sound = [_Mark(0, 0)], version, 0
            known = min(start, self._sound)
            nearest = bisect_left(self._marks, known, key=attrgetter("seq"))
            mark = self._marks[max(0, nearest - 1)]
            next_seq = known
            try:
                pages = joined(self._noting(lines_of(file, mark.position)))
                for lines, entries in _checked_from(pages, mark.seq, known, self._decode):
                    skipped, next_seq = max(0, start - next_seq), next_seq + len(lines)
                    self._sound = max(self._sound, next_seq)
                    if skipped < len(lines):
                        yield Page(lines[skipped:], entries[skipped:]) if skipped else Page(lines, entries)
            except compression.BrokenFrameError as error:
                raise DamagedLogError(f"entry {next_seq} can't be read: {error}", next_seq) from None

    def is_as_read(self) -> bool:
        """Whether the file has not changed since it was last opened."""
        try:
            return self._version == _version(os.stat(self._path))
        except OSError:
            return False

    def _noting(self, chunks: Chunks) -> Iterator[list[bytes]]:
        marks = self._marks
        for position, lines in chunks:
            if position and (found := _SEQ.match(lines[0])) and (seq := int(found[1])) > marks[-1].seq:
                marks.append(_Mark(seq, position))
            yield lines


def _version(stat: os.stat_result) -> tuple[int, ...]:
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _checked_from(pages: Iterator[list[bytes]], seq: int, start: int, decode: Decode) -> Iterator[Page]:
    """The lines begin at entry `seq`. Those before `start` have been checked before, and give only their last hash."""
    first = list(islice(pages, 1))
    pages = chain(first, pages)
    if not (first and b'"seq":0,"format":1,' in first[0][0][:100]):  # a plain log is spared a look at every line
        pages = personal.gathered(pages)
    pages, previous = _sealed(pages, seq), b""
    while seq < start and (lines := next(pages, None)):
        previous = lines[: start - seq][-1][HASH]
        if rest := lines[start - seq :]:
            pages = chain([rest], pages)
        seq += len(lines)
    return checked(pages, start, previous, decode)


def _sealed(pages: Iterator[list[bytes]], count: int) -> Iterator[list[bytes]]:
    """The lines before the last, which must be their seal. `count` entries come before the first."""
    head, last = b"", list[bytes]()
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
