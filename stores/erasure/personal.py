"""The personal values of an erasable session, which lie beside their entries so that they can be destroyed.

In the hashed line each stands as a commitment: the entry's `seq`, a colon, and the SHA-256 of a random salt and the
value's JSON. One more line, the same in a store and in a file, holds all of that entry's values and salts.
"""

import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.base.errors import DamagedLogError
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry, EraseValues
from delvelog.stores.log.chain import Page

S = TypeVar("S", bound=msgspec.Struct)

ERASED = "[erased]"

_COMMITMENT = re.compile(r"([0-9]{1,10}):[0-9a-f]{64}")
_OF_SENDER = ("actor", "request_id", "metadata")
# A command's personal field, which its event repeats under the same name.
_OF_COMMAND: dict[type[cmd.Command], str] = {
    cmd.RecordNote: "text",
    cmd.AddJournalEntry: "text",
    cmd.RecordFact: "data",
    cmd.AdjustXP: "reason",
    cmd.Say: "text",
}
_OBJECTS = ("metadata", "data")
_SALT_BYTES = 32
_OPENING = b'{"values_of":'


class _Value(Frozen):
    salt: str
    value: msgspec.Raw


class _Values(Frozen):
    values_of: int
    values: dict[str, _Value]


_encode = msgspec.json.Encoder().encode
_decode_values = msgspec.json.Decoder(_Values).decode


class LineWithValues(bytes):
    """An entry's line that carries the line of its values, through all the code that passes pages along."""

    values: bytes


def with_values(line: bytes, values: bytes | None) -> bytes:
    if not values:
        return line
    carrier = LineWithValues(line)
    carrier.values = values
    return carrier


def values_beside(line: bytes) -> bytes | None:
    return line.values if isinstance(line, LineWithValues) else None


def personal_fields(sender: object, command: cmd.Command) -> dict[str, Any]:
    """What is personal in a command and in its sender, which may be an entry. What was not given is left out."""
    found = {name: getattr(sender, name) for name in _OF_SENDER}
    if name := _OF_COMMAND.get(type(command)):
        found[name] = getattr(command, name)
    return {name: value for name, value in found.items() if value is not None}


def commit(seq: int, fields: Mapping[str, Any]) -> tuple[dict[str, Any], bytes | None]:
    """What stands for each field in entry `seq`, and the line of values to keep beside it."""
    commitments, values = {}, {}
    for name, value in fields.items():
        values[name] = _Value(os.urandom(_SALT_BYTES).hex(), msgspec.Raw(_encode(value)))
        commitments[name] = _commitment(seq, name, values[name])
    return commitments, _encode(_Values(seq, values)) if values else None


def sender_with(sender: S, fields: Mapping[str, Any]) -> S:
    return replace(sender, **{name: fields[name] for name in _OF_SENDER if name in fields})


def command_with(command: cmd.Command, fields: Mapping[str, Any]) -> cmd.Command:
    name = _OF_COMMAND.get(type(command), "")
    return replace(command, **{name: fields[name]}) if name in fields else command


def entry_with(entry: Entry, fields: Mapping[str, Any]) -> Entry:
    """The entry with other values in its personal fields."""
    entry = sender_with(entry, fields)
    name = _OF_COMMAND.get(type(entry.command), "")
    if name not in fields:
        return entry
    old = getattr(entry.command, name)  # an extension's event may have a field of that name for something else
    events = tuple(
        replace(event, **{name: fields[name]}) if getattr(event, name, ...) == old else event for event in entry.events
    )
    return replace(entry, command=command_with(entry.command, fields), events=events)


def checked_values(line: bytes, entry: Entry) -> dict[str, Any] | None:
    """The values that an entry commits to, or None if they are gone. Raises if those beside it are any others."""
    if (beside := values_beside(line)) is None:
        return None
    commitments, values = open_values(entry.seq, beside)
    logged = personal_fields(entry, entry.command)
    if commitments != {name: logged.get(name) for name in entry.committed}:
        raise _altered(entry.seq)
    return values


def open_values(seq: int, beside: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
    """The commitments that a line of values gives, and the values, each by its field's name."""
    try:
        found = _decode_values(beside)
        commitments = {name: _commitment(found.values_of, name, each) for name, each in found.values.items()}
        return commitments, {name: msgspec.json.decode(each.value) for name, each in found.values.items()}
    except (ValueError, msgspec.MsgspecError, RecursionError):
        raise _altered(seq) from None


def revealed(line: bytes, entry: Entry) -> Entry:
    """An entry as people read it: with its values, or `[erased]`, in place of its commitments."""
    if not entry.committed:
        return entry
    return entry_with(entry, checked_values(line, entry) or dict.fromkeys(entry.committed, ERASED))


def revealed_entries(page: Page) -> list[Entry]:
    return list(map(revealed, *page)) if may_hold_values(page) else page.entries


def may_hold_values(page: Page) -> bool:
    """A quick test, so that a plain log pays nothing: every line of an erasable one has a later format's stamp."""
    return page.entries[0].format not in (None, 1)


def committing_seq(text: str) -> int | None:
    """The entry beside which the value of a commitment lies. None if the text is no commitment."""
    match = _COMMITMENT.fullmatch(text)
    return int(match[1]) if match else None


def texts_in(lines: Iterable[tuple[int, bytes]], wanted: Container[str]) -> dict[str, str]:
    """The text in each line of values, by its commitment, which must be a wanted one."""
    texts = {}
    for seq, beside in lines:
        commitments, values = open_values(seq, beside)
        if commitments.get("text") not in wanted:
            raise _altered(seq)
        texts[commitments["text"]] = values["text"]
    return texts


def sound(pages: Iterable[Page]) -> Iterator[Page]:
    """The pages as far as their values match their commitments. Then the first mismatch is raised."""
    for page in pages:
        for count, (line, entry) in enumerate(zip(*page, strict=True) if may_hold_values(page) else ()):
            try:
                checked_values(line, entry)
            except DamagedLogError:
                if count:
                    yield Page(page.lines[:count], page.entries[:count])
                raise
        yield page


class Losses:
    """Give it a log's pages in turn, to learn which entries lack their values with no erasure to say why."""

    def __init__(self) -> None:
        self.unexplained: dict[int, None] = {}

    def page(self, page: Page) -> None:
        for line, entry in zip(*page, strict=True):
            if entry.committed and values_beside(line) is None:
                self.unexplained[entry.seq] = None
            if isinstance(entry.command, EraseValues):
                for seq in entry.command.seqs:
                    self.unexplained.pop(seq, None)


def gathered(pages: Iterable[list[bytes]]) -> Iterator[list[bytes]]:
    """A file's lines, each line of values being handed to the entry before it."""
    held: list[bytes] = []
    for page in pages:
        lines = held
        for line in page:
            if line.startswith(_OPENING) and lines and _awaits_values(lines[-1]):
                lines[-1] = with_values(lines[-1], line)
            else:
                lines.append(line)
        held = [lines.pop()]  # its values may begin the next page
        if lines:
            yield lines
    if held:
        yield held


def _awaits_values(line: bytes) -> bool:
    return line.startswith(b'{"hash":"') and not isinstance(line, LineWithValues)


def _commitment(seq: int, name: str, value: _Value) -> str | dict[str, str]:
    salt = bytes.fromhex(value.salt)
    # With a salt of any length, the start of a value could be passed off as the end of its salt.
    if len(salt) != _SALT_BYTES:
        raise ValueError("a salt of the wrong length")
    commitment = f"{seq}:{sha256(salt + value.value).hexdigest()}"
    return {"commitment": commitment} if name in _OBJECTS else commitment


def _altered(seq: int) -> DamagedLogError:
    return DamagedLogError(f"entry {seq} has personal values beside it that are not those it commits to", seq)
