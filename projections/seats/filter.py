"""What a seat is told. Every event bound for a player passes through here."""

from collections.abc import Collection, Iterable, Iterator
from typing import TypeVar

from msgspec.structs import astuple, replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.spoilers import public_id, public_ref
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.domain.events import (
    EVENTS,
    AnyEvent,
    Event,
    FactRecordedEvent,
    PublicEvent,
    SaidEvent,
    SecretFactRecordedEvent,
    WhisperedEvent,
)
from delvelog.domain.state import State

S = TypeVar("S", bound=Event | cmd.Command)

# The fields that hold an author's id for an area or a feature, and the events and commands that have any.
_PUBLIC = dict.fromkeys(("location_id", "area_id", "feature_id", "use_id"), public_id) | dict.fromkeys(
    ("trap_ref", "place", "source"), public_ref
)
SPOILERS: dict[type, list[str]] = {
    kind: names
    for kind in (*EVENTS.values(), *cmd.COMMANDS.values())
    if (
        names := [
            name for name in kind.__struct_fields__ if name in _PUBLIC and (name != "source" or issubclass(kind, Event))
        ]
    )
}


class Told(Frozen):
    """One batch, as players know it. The actor and command are given only for a player's command."""

    seq: int
    at: str
    actor: str | None
    command: cmd.AnyCommand | None
    events: tuple[AnyEvent, ...]
    # The batch's last entry, after which a view shows all that is told here.
    last_seq: int


def visible(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(
        [unspoilt(each) if type(each) in SPOILERS else each for each in events if isinstance(each, PublicEvent)]
    )


def unspoilt(told: S) -> S:
    """An event or a command, with the public ids of its area or feature."""
    if getattr(told, "location_kind", "area") != "area":
        return told
    for name in SPOILERS.get(type(told), ()):
        if (given := getattr(told, name)) and (public := _PUBLIC[name](given)) != given:
            told = replace(told, **{name: public})
    return told


def retell(entries: Iterable[Entry], members: Collection[str] | None = None) -> Iterator[Told]:
    """Follow-ups whose command came before `entries` are passed over: they were told with it.

    `members` are those that the seat was given by name, whose private facts and whispers it is told.
    """
    first, events = None, list[Event]()
    for entry in entries:
        if entry.cause is None:
            yield from _told(first, events, members)
            first, events = entry, []
        events += entry.events
        if first and entry.seq == first.seq + first.follow_ups:
            yield from _told(first, events, members)
            first = None
    yield from _told(first, events, members)


def _told(first: Entry | None, events: list[Event], members: Collection[str] | None) -> Iterator[Told]:
    if not first:
        return
    seen = visible(_confided(events, members) if members else events)
    last_seq = first.seq + first.follow_ups
    if first.command.is_public or (seen and type(first.command) is cmd.Say and _is_heard(events[0], members)):
        yield Told(first.seq, first.at, first.actor, unspoilt(replace(first.command, source=None)), seen, last_seq)
    elif seen:
        yield Told(first.seq, first.at, None, None, seen, last_seq)


def _is_heard(event: Event, members: Collection[str] | None) -> bool:
    if not members or not isinstance(event, WhisperedEvent):
        return False
    return any(each in members for each in (event.character_id, *(event.to if isinstance(event.to, tuple) else ())))


def told_to_sender(events: Iterable[Event]) -> tuple[Event, ...]:
    """Those of a seat's receipt. A whisper among them is its own."""
    return visible(SaidEvent(*astuple(each)) if type(each) is WhisperedEvent else each for each in events)


def _confided(events: list[Event], members: Collection[str] | None) -> Iterator[Event]:
    for event in events:
        if members and isinstance(event, SecretFactRecordedEvent) and any(each in members for each in event.member_ids):
            yield FactRecordedEvent(event.kind, event.data)
        elif _is_heard(event, members):
            yield SaidEvent(*astuple(event))
        else:
            yield event


def tries_the_unknown(state: State, command: cmd.Command) -> bool:
    """Whether its check could tell what an unidentified item is. A seat learns that only by running the risk."""
    match command:
        case cmd.UseItem(item_id=item_id) | cmd.EquipItem(item_id=item_id) | cmd.ReadyItem(item_id=item_id):
            return _is_unknown(state, item_id)
        case cmd.ResolveBattleRound(declarations):
            return any(each.action == "use_item" and _is_unknown(state, each.item_id) for each in declarations)
    return False


def guarded(state: State, rejections: tuple[Rejection, ...]) -> tuple[Rejection, ...]:
    """A round that fails anyway ran no risk, so it says nothing of an unidentified item."""
    told = [each for each in rejections if not _is_unknown(state, each.params.get("item"))] or rejections
    return tuple(
        Rejection(each.code, each.params | {"feature": public_id(each.params["feature"])})
        if "feature" in each.params
        else each
        for each in told
    )


def _is_unknown(state: State, item_id: str | None) -> bool:
    enchantment = state.enchantments.get(item_id or "")
    if not enchantment or enchantment.identified:
        return False
    return any(member.inventory.count(item_id or "") for member in state.party.values())
