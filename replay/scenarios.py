"""Where a simulated game begins: in town, at the door of one room, or at an entry of a log."""

from collections.abc import Iterable

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.routes import IN_TOWN, MapLink, Routes, Spot, links_from
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen
from delvelog.domain.rules.creatures.sight import is_lit
from delvelog.domain.state import State, dump
from delvelog.replay.expeditions import Room, Scorekeeper
from delvelog.replay.reading import no_entry
from delvelog.replay.replayer import LogSource, check_at, folding, through_batch

# Tinder catches in one round of three.
MOST_STRIKES = 30


class Resumption(Frozen):
    """A game at one entry of its log, in a form that can go to a worker."""

    adventure: Adventure
    state: bytes
    # The entries so far, if each game's log is to be kept.
    lines: tuple[bytes, ...]


def resumption(source: LogSource, at: int | None, *, keeps_log: bool) -> tuple[Resumption, State]:
    """After the batch that holds entry `at`."""
    check_at(at)
    lines: list[bytes] = []
    for page, state in folding(through_batch(source, at), source):  # noqa: B007 (it is the same state throughout)
        lines += page.lines if keeps_log else []
    if at is not None and state.seq < at:
        raise no_entry(at, state.seq)
    if keeps_log and state.erasable:
        raise InputError("games from an erasable log can't be kept, since the copies could not be erased with it")
    if state.mode in ("victory", "game_over"):
        raise InputError(f"the game is over at entry {state.seq}: give an earlier one as `at`")
    return Resumption(state.world.adventure, dump(state), tuple(lines)), state


def rooms_of(adventure: Adventure) -> dict[Room, str]:
    """With their names."""
    levels = [(dungeon.id, level) for dungeon in adventure.dungeons for level in dungeon.levels]
    return {Room(dungeon_id, level.number, area.id): area.name for dungeon_id, level in levels for area in level.areas}


def room_called(adventure: Adventure, name: object) -> Room:
    rooms = {f"{room.dungeon_id}/{room.level_number}/{room.area_id}": room for room in rooms_of(adventure)}
    if not isinstance(name, str) or name not in rooms:
        example = f", such as {next(iter(rooms))!r}" if rooms else ""
        raise InputError(f"the adventure has no room {name!r:.80}: a room is given as dungeon/level/area{example}")
    return rooms[name]


def _from_town(world: World) -> Routes[Spot, MapLink]:
    return Routes([IN_TOWN], lambda spot: ((link, link.end, 1) for link in links_from(world, spot)))


def ways_into(world: World, room: Room) -> list[MapLink]:
    """The nearest to town come first."""

    def is_inside(spot: Spot) -> bool:
        area = world.floors[spot[0]].areas.get(spot[1]) if spot != IN_TOWN else None
        return area is not None and Room(*spot[0], area.id) == room

    routes = _from_town(world)
    others: Iterable[Spot] = (
        (key, (x, y)) for key, level in world.levels.items() for x in range(level.width) for y in range(level.height)
    )
    outside = (spot for spot in dict.fromkeys([*routes, *others]) if not is_inside(spot))
    if not (links := [link for spot in outside for link in links_from(world, spot) if is_inside(link.end)]):
        raise InputError(f"no door, opening or stair leads into the room {room.area_id!r}")
    return links


def walk_in(chronicle: Scorekeeper, links: Iterable[MapLink], *, goes_on: bool) -> None:
    """The referee puts the party before the room with a light, and makes the door an easy one. The party goes in.

    One that `goes_on` afterwards has skipped the keys and levers on its way there, so that way is cleared too.
    """
    for link in links:
        if goes_on:
            _clear_the_way(chronicle, link)
        if link.start == IN_TOWN:
            country = chronicle.state.world.country
            if site := country and country.placement.dungeons.get(link.end[0][0]):
                chronicle.execute(cmd.PlaceParty(cmd.Location("wilderness"), hex=site.at))
            _strike_a_light(chronicle)
            entering: cmd.Command = cmd.EnterDungeon(link.end[0][0])
        else:
            level, cell = link.start
            chronicle.execute(cmd.PlaceParty(cmd.Location("dungeon", *level, cell, link.side or "north")))
            _strike_a_light(chronicle)
            entering = cmd.MoveParty(link.side) if link.side else cmd.UseStairs()
        if chronicle.state.encounter:  # a trigger's, which is not the room's
            chronicle.execute(cmd.EndEncounter())
        if link.door and link.side:
            door = *link.start[0], *link.start[1], link.side
            chronicle.execute(cmd.SetDoorState(*door, discovered=True, unlocked=True, unstuck=True))
            if not chronicle.execute(cmd.OpenDoor(link.side)).accepted:
                chronicle.execute(cmd.SetDoorState(*door, open=True))
        chronicle.outcome = None
        state = chronicle.state
        if chronicle.execute(entering).accepted or state.encounter or not state.living:
            return
    raise InputError("the party can't get into the room: a gate bars each way in")


def _clear_the_way(chronicle: Scorekeeper, last: MapLink) -> None:
    """A gate bars nobody while its door stands open."""
    way = _from_town(chronicle.state.world).to_nearest(lambda spot: spot == last.start) or []
    for link in (*way, last):
        if link.door and link.side:
            door, held = (*link.start[0], *link.start[1], link.side), True if link.gate else None
            chronicle.execute(
                cmd.SetDoorState(*door, open=held, wedged=held, discovered=True, unlocked=True, unstuck=True)
            )


def _strike_a_light(chronicle: Scorekeeper) -> None:
    for _ in range(MOST_STRIKES):
        options = () if is_lit(chronicle.state) else chronicle.game.options(command_type="light_source")
        if not options:
            return
        chronicle.execute(options[0].command)
