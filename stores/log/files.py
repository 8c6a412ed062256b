"""Log files: a session's lines, and a seal that shows whether any were cut off."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import msgspec

from delvelog.domain.base.errors import DamagedLogError, InputError, StoreError
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES, Frozen
from delvelog.stores.erasure import personal
from delvelog.stores.log.chain import HASH, Page, checked

FilePath = str | os.PathLike[str]

# Small enough that a page's entries are folded while they are still in the processor's cache.
_CHUNK = 32 * 1024


class _Seal(Frozen):
    entries: int
    head: str


class _LastLine(Frozen):
    seal: _Seal


def _text_of(path: object) -> str:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise InputError(f"expected a file's path, and got {'a NUL' if isinstance(text, str) else type(path).__name__}")
    return text


@contextmanager
def reading(path: FilePath) -> Iterator[BinaryIO]:
    try:
        with open(_text_of(path), "rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"can't read {os.fspath(path)}: {error.strerror}") from None


@contextmanager
def writing(path: FilePath) -> Iterator[BinaryIO]:
    """The file appears whole or not at all."""
    target = os.path.realpath(_text_of(path))
    draft = Path(f"{target}.{os.urandom(4).hex()}.part")
    try:
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"can't write {os.fspath(path)}: {error.strerror}") from None


def sync_folder_of(path: FilePath) -> None:
    """A file's new name outlives a crash only once its folder is synced. Windows and some file systems can't."""
    with suppress(OSError):
        folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def is_log_name(name: str) -> bool:
    return name.lower().endswith(".jsonl")


def is_replaceable(name: str) -> bool:
    # A store in use is not opened, since closing it would drop this process's locks on it.
    if not os.path.isfile(name) or os.path.exists(os.path.realpath(name).removesuffix("-shm") + "-wal"):
        return False
    with reading(name) as file:
        opening = file.read(9)
    return opening in (b"", b'{"hash":"') or (is_log_name(name) and opening != b"SQLite fo")


def write_log(path: FilePath, pages: Iterable[Page]) -> None:
    # A slip of the hand must not put a log in place of a store or an adventure.
    if os.path.exists(name := _text_of(path)) and not is_replaceable(name):
        raise InputError(f"{name} exists, and an export replaces only a log")
    count, head = 0, b""
    with writing(path) as file:
        for page in pages:
            lines = page.lines
            file.write(b"\n".join(personal.scattered(lines) if personal.may_hold_values(page) else lines) + b"\n")
            count, head = count + len(lines), lines[-1][HASH]
        file.write(msgspec.json.encode(_LastLine(_Seal(count, head.decode()))) + b"\n")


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
