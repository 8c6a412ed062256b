"""Putting an edited adventure in the place of the one that a log was played on."""

import os
from contextlib import suppress
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.editions import as_document, edits_between
from delvelog.domain.adventure.wiring_faults import NEEDS_A_SETTING
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands import AmendAdventure, BeginAdventure, Command
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.loader import parse_adventure, parse_party
from delvelog.replay.replayer import LogSource, stepping
from delvelog.stores.documents import document_at

_ABSENT = msgspec.Raw(b"absent")


def load_edited(source: object, log: LogSource) -> Adventure:
    """From a path, or a parsed or loaded document. One that needs a setting, and has none, is given the log's."""
    document, what = (
        document_at(source),
        str(source) if isinstance(source, str | os.PathLike) else "the edited adventure",
    )
    try:
        return parse_adventure(document, what)
    except InputError as error:
        if NEEDS_A_SETTING not in str(error):
            raise
        for _, _, edition in reversed(_editions(log)):
            with suppress(InputError):
                return parse_adventure(document, what, in_play=edition)
        raise


def edited_commands(source: LogSource, edited: Adventure) -> dict[int, Command]:
    """What to play in place of each entry that brought or amended the adventure, by `seq`.

    An amended adventure has several editions. The author is taken to have edited the one that is most like `edited`,
    and the same edit is made to the others.
    """
    brought = _editions(source)
    ids = {adventure_id for _, adventure_id, _ in brought}
    ids = ids if len(ids) == 1 else _ids_of(edited, brought)
    editions = [(entry, edition) for entry, adventure_id, edition in brought if adventure_id in ids]
    base = min((edition for _, edition in reversed(editions)), key=lambda each: len(edits_between(each, edited)))
    edited = parse_adventure(edited, "the edited adventure", in_play=base)
    return {entry.seq: _bringing(entry.command, _with_the_edit(edition, base, edited)) for entry, edition in editions}


def check_is_an_edit(source: LogSource, edited: Adventure) -> None:
    """Raises if it has neither the name nor a dungeon of an adventure in the log."""
    _ids_of(edited, _editions(source))


def _editions(source: LogSource) -> list[tuple[Entry, str, Adventure]]:
    """Each entry that brought or amended an adventure, with the adventure's id and what it then was."""
    return [
        (entry, state.adventure_id, state.world.adventure)
        for entry, state in stepping(source)
        if isinstance(entry.command, StartSession | BeginAdventure | AmendAdventure)
    ]


def _ids_of(edited: Adventure, editions: list[tuple[Entry, str, Adventure]]) -> set[str]:
    """Which of a campaign's adventures it is: by its name or, if it was renamed, by its dungeons."""
    if named := {adventure_id for _, adventure_id, edition in editions if edition.name == edited.name}:
        return named
    dungeons = {each.id for each in edited.dungeons}
    alike = {
        adventure_id for _, adventure_id, edition in editions if any(each.id in dungeons for each in edition.dungeons)
    }
    if len(alike) != 1:
        ids = sorted({adventure_id for _, adventure_id, _ in editions})
        raise InputError(f"the log has no adventure named {edited.name!r}; it has {', '.join(map(repr, ids))}")
    return alike


def _with_the_edit(edition: Adventure, base: Adventure, edited: Adventure) -> Adventure:
    try:
        return parse_adventure(_merged(*map(as_document, (base, edited, edition))))
    except InputError:  # the edit leans on something that this edition lacks
        return edited


def _merged(base: Any, edited: Any, other: Any) -> Any:
    """`other`, with what changed from `base` to `edited`. Where both changed one value, `other` keeps its own."""
    was, now, others = map(msgspec.json.encode, (base, edited, other))  # Python holds `True` equal to `1`
    if others == was:
        return edited
    if now == was or _ABSENT in (edited, other):
        return other
    parts = [_parts(each) for each in (base, edited, other)]
    if parts[1] is None or parts[2] is None:
        return other
    merged = {key: _merged(*((each or {}).get(key, _ABSENT) for each in parts)) for key in parts[2] | parts[1]}
    kept = {key: part for key, part in merged.items() if part is not _ABSENT}
    return kept if isinstance(other, dict) else list(kept.values())


def _parts(value: object) -> dict[Any, Any] | None:
    """An object's by key, and a list's by id or number. None for what is changed only as a whole."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return {each.get("id", each.get("number", index)): each for index, each in enumerate(value)}
    return None


def _bringing(command: Command, adventure: Adventure) -> Command:
    if isinstance(command, StartSession):
        parse_party(command.party, "the log's party, in the edited adventure", World(adventure).catalog)
        return replace(command, adventure=adventure)
    if isinstance(command, AmendAdventure):
        return replace(command, adventure=as_document(adventure), changes=())
    return replace(cast(BeginAdventure, command), adventure=as_document(adventure))
