"""The hash chain: writing entries as lines, and checking lines as they are read back."""

import re
from binascii import hexlify
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from operator import add, itemgetter
from typing import NamedTuple

import msgspec

from delvelog.domain.base.errors import DamagedLogError, InputError, LogError, NewerLogError
from delvelog.domain.base.values import MAX_DOCUMENT_BYTES
from delvelog.domain.entry import FORMAT, Entry, StartSession
from delvelog.stores import layout
from delvelog.stores.log.foreign import decode_with_data
from delvelog.stores.log.upgrades import CURRENT, upgraded

# A line begins `{"hash":"`, 64 hex digits and `",`. The hash covers the previous one and the rest of the line.
HASH, REST = layout.HASH, slice(75, None)
_UNHASHED = len(b'{"hash":"",')
_HASH_OF, _REST_OF, _DIGEST = itemgetter(HASH), itemgetter(REST), type(sha256()).digest

_UNREADABLE = (ValueError, msgspec.MsgspecError, RecursionError)

_encode = msgspec.json.Encoder().encode
decode_entry = msgspec.json.Decoder(Entry).decode


class Page(NamedTuple):
    """Consecutive entries, with the lines that they were read from."""

    lines: list[bytes]
    entries: list[Entry]


class SkimmedEntry(Entry, kw_only=True):
    """One whose events are left as text, for a reader that only compares them."""

    events: msgspec.Raw = msgspec.Raw(b"[]")  # type: ignore[assignment]


Decode = Callable[[bytes], Entry]


def unskimmed(page: Page) -> Page:
    if SkimmedEntry not in map(type, page.entries):
        return page
    return Page(page.lines, [read_entry(line, seq) for seq, line in enumerate(page.lines, page.entries[0].seq)])


class _Stamp(msgspec.Struct):
    seq: int
    format: int = 1


def linked(entries: list[Entry], head: bytes) -> Page:
    """Entries whose `hash` is still empty, as the lines that follow the hash `head`."""
    lines, copies = [], []
    for entry in entries:
        rest = _encode(entry)[_UNHASHED:]
        head = hexlify(sha256(head + rest).digest())
        line = b"".join((b'{"hash":"', head, b'",', rest))
        if len(line) > MAX_DOCUMENT_BYTES:
            raise InputError("the entry would be larger than the limit of 64 MiB")
        lines.append(line)
        # Read back, since a line that can't be would end the log, and so that the copy shares no dict with the state.
        copies.append(decode_with_data(line) if entry.forms else decode_entry(line))
    return tuple.__new__(Page, (lines, copies))


def link(page: Page, previous: bytes, entry: Entry) -> bytes:
    """Add an entry of any format, whose `hash` is still empty, to a page, and return its hash."""
    lines, entries = linked(
        [entry if entry.format in CURRENT else msgspec.structs.replace(entry, format=FORMAT)], previous
    )
    page.lines.extend(lines)
    page.entries.extend(entries)
    return lines[0][HASH]


def relink(page: Page, previous: bytes, line: bytes, entry: Entry) -> bytes:
    """As `link`, for a line of another chain that changes only in its hash."""
    head = hexlify(sha256(previous + line[REST]).digest())
    page.lines.append(b'{"hash":"%b",%b' % (head, line[REST]))
    page.entries.append(msgspec.structs.replace(entry, hash=head.decode()))
    return head


def checked(
    pages: Iterable[list[bytes]], seq: int = 0, previous: bytes = b"", decode: Decode = decode_entry
) -> Iterator[Page]:
    """Decode lines that begin at `seq`. All that is sound is yielded before the first fault is raised."""
    for lines in pages:
        entries = _sound_page(lines, seq, previous, decode)
        if entries is None:
            entries = []
            try:
                for line in lines:
                    entries.append(_sound_entry(line, seq + len(entries), previous))
                    previous = line[HASH]
            except LogError:
                if entries:
                    yield Page(lines[: len(entries)], entries)
                raise
        yield Page(lines, entries)
        seq, previous = seq + len(lines), lines[-1][HASH]


def _sound_page(lines: list[bytes], seq: int, previous: bytes, decode: Decode) -> list[Entry] | None:
    """The checks of `_sound_entry` on a whole page at once. None sends it the slow way, which names the fault."""
    hashes = list(map(_HASH_OF, lines))
    hashed = map(add, (previous, *hashes), map(_REST_OF, lines))
    chain = hexlify(b"".join(map(_DIGEST, map(sha256, hashed))), " ", 32)
    if chain != b" ".join(hashes):
        return None
    try:
        try:
            entries = list(map(decode, lines))
        except msgspec.ValidationError:
            entries = list(map(_decode_any, lines))
    except _UNREADABLE:
        return None
    if [each.seq for each in entries if each.format in CURRENT] != list(range(seq, seq + len(lines))):
        return None
    if " ".join([each.hash for each in entries]) != chain.decode():
        return None
    return entries if seq or isinstance(entries[0].command, StartSession) else None


def _decode_any(line: bytes) -> Entry:
    """With or without an extension's command and events."""
    try:
        return decode_entry(line)
    except msgspec.ValidationError:
        if b'"forms":' not in line:
            raise
        return decode_with_data(line)


def checked_entry(line: bytes, seq: int, previous: bytes) -> Entry:
    """One line, that follows the hash `previous`."""
    if seq and hexlify(sha256(previous + line[75:]).digest()) == line[9:73]:
        try:
            entry = decode_entry(line)
            if entry.seq == seq and entry.format in CURRENT and entry.hash.encode() == line[9:73]:
                return entry
        except _UNREADABLE:
            pass  # the slower way reads it, or names the fault
    return _sound_entry(line, seq, previous)


def _sound_entry(line: bytes, seq: int, previous: bytes) -> Entry:
    if line[:75] != b'{"hash":"%b",' % hexlify(sha256(previous + line[REST]).digest()):
        why = "the hash chain breaks there" if line.startswith(b'{"hash":"') else "its line does not begin with a hash"
        raise DamagedLogError(f"entry {seq} is altered, missing or out of place: {why}", seq)
    entry = read_entry(line, seq)
    if entry.hash.encode() != line[HASH]:  # of two equal keys the last counts, so it could claim any head
        raise DamagedLogError(f"entry {seq} is altered: it has a second hash", seq)
    if entry.seq != seq or (seq == 0 and not isinstance(entry.command, StartSession)):
        raise DamagedLogError(f"entry {seq} is missing", seq)
    return entry


def read_entry(line: bytes, seq: int | None = None) -> Entry:
    """One line, apart from its chain. An error names its place and never its content, which may be secret."""
    try:
        if (entry := _decode_any(line)).format in CURRENT:
            return entry
    except _UNREADABLE:
        pass  # the slower way below upgrades it, or says why
    try:
        stamp = msgspec.json.decode(line, type=_Stamp)
    except _UNREADABLE:
        raise DamagedLogError("a line is no entry" if seq is None else f"entry {seq} can't be read", seq or 0) from None
    seq = stamp.seq if seq is None else seq
    if not 1 <= stamp.format <= FORMAT:
        raise NewerLogError(f"entry {seq} is in log format {stamp.format}, and this release reads format {FORMAT}", seq)
    try:
        return _decode_any(upgraded(line, stamp.format))
    except (*_UNREADABLE, LookupError, TypeError) as error:
        place = re.search(r" - at `\$[a-z_.\[\]0-9]*`$", str(error))
        message = f"entry {seq} has a field, code or value that this release does not know{place[0] if place else ''}"
        raise NewerLogError(message, seq) from None


def whole_batches(pages: Iterable[Page]) -> Iterator[Page]:
    """Pages that end where a batch does, so that a fault never leaves a command without its follow-ups."""
    held, owed, first = Page([], []), 0, 0
    for lines, entries in pages:
        if entries and not owed and not [entry for entry in entries if entry.follow_ups or entry.cause is not None]:
            yield Page(lines, entries)
            continue
        whole, fault = 0, None
        for count, entry in enumerate(entries, 1):
            if (entry.cause is not None) != (owed > 0) or entry.follow_ups < 0 or (owed and entry.follow_ups):
                fault = DamagedLogError(f"entry {entry.seq} does not fit the batch that it stands in", entry.seq)
                break
            owed, first = (owed - 1, first) if owed else (entry.follow_ups, entry.seq)
            whole = whole if owed else count
        if whole:
            yield Page(held.lines + lines[:whole], held.entries + entries[:whole])
            held = Page([], [])
        if fault:
            raise fault
        held = Page(held.lines + lines[whole:], held.entries + entries[whole:])
    if owed:
        raise DamagedLogError(f"entry {first} lacks {owed} of its follow-ups", first)
