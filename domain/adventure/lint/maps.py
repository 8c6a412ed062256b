"""Slips in a level's plan: what is cut off, what covers something else, and stairs that don't meet."""

from collections.abc import Iterator

from jsonpointer import escape

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import words
from delvelog.domain.adventure.document import Door, Level, Transition
from delvelog.domain.adventure.lint.draft import Draft, Flaw
from delvelog.domain.adventure.outline import door_set_by
from delvelog.domain.adventure.routes import Routes, Spot, landing, links_from
from delvelog.domain.adventure.world import World, parse_edge
from delvelog.domain.base.grid import TOWN, LevelKey, sides_of


def map_flaws(draft: Draft) -> Iterator[Flaw]:
    for key, level in draft.world.levels.items():
        yield from _areas(draft, key, level)
        yield from _edges(draft, key, level)
        for index, way in enumerate(level.transitions):
            if problem := _transition_problem(draft.world, key, way):
                yield Flaw(f"{draft.outline.levels[key]}/transitions/{index}", problem)
    yield from _features(draft)
    yield from _doors_that_stand_open(draft)


def _areas(draft: Draft, key: LevelKey, level: Level) -> Iterator[Flaw]:
    owners = draft.world.floors[key].areas
    for area in level.areas:
        where, name = draft.outline.areas[key, area.id], words.area(key, area)
        cut_off = [cell for cell in area.cells if (key, cell) not in draft.links]
        if len(cut_off) == len(area.cells):
            yield Flaw(where, f"{name} is walled off: no way leads to it")
        elif cut_off:
            yield Flaw(f"{where}/cells", f"the cell {cut_off[0]} of {name} is walled off from the rest")
        if shared := next((cell for cell in area.cells if owners[cell] is not area), None):
            yield Flaw(f"{where}/cells", f"the cell {shared} of {name} is in {owners[shared].id!r}, which comes first")
    if not level.areas and not any(each == key for each, _ in draft.links):
        yield Flaw(draft.outline.levels[key], f"no way leads to {words.level(key)}")


def _edges(draft: Draft, key: LevelKey, level: Level) -> Iterator[Flaw]:
    floor = draft.world.floors[key]
    has_rim = len(floor.open) + len(floor.doors) < len(level.edges)
    for name, boundary in level.edges.items():
        if not (has_rim or boundary.door):
            continue
        where, cells = f"{draft.outline.levels[key]}/edges/{escape(name)}", sides_of(parse_edge(name))
        if boundary.kind != "wall" and not all(map(level.holds, cells)):
            yield Flaw(where, f"the edge {name} is on the rim of the grid or beyond it, where there is only wall")
        elif boundary.door and not _is_plain(boundary.door):
            for cell in cells:
                if _is_empty(draft.world, (key, cell), ways=1):
                    yield Flaw(where, f"the door at {name} leads to {cell}, where there is nothing and no way on")


def _is_plain(door: Door) -> bool:
    return door.kind == "normal" and not door.locked and not door.requires


def _is_empty(world: World, spot: Spot, ways: int) -> bool:
    """Whether a cell holds nothing, and has no more than so many ways out."""
    floor, cell = world.floors[spot[0]], spot[1]
    return cell not in floor.areas and not floor.features_at(cell) and len([*links_from(world, spot)]) <= ways


def _transition_problem(world: World, key: LevelKey, way: Transition) -> str | None:
    floor, start, end = world.floors[key], (key, way.position), landing(way)
    name, is_stairs = words.way(way.kind, start, way.side), way.kind in ("stairs_up", "stairs_down")
    if way is not (floor.passages[way.position, way.side] if way.side else floor.stairs[way.position]):
        return f"{name} is never taken, since another transition starts there"
    if end == start:
        return f"{name} ends where it starts"
    if _is_empty(world, end, ways=0):
        return f"{name} ends in solid rock, at {words.spot(end)}"
    if not is_stairs:
        return None
    if not (back := world.floors[end[0]].stairs.get(end[1])):
        routes = Routes([end], lambda spot: ((each, each.end, 1) for each in links_from(world, spot)))
        advice = "add stairs there, or make it a `chute`"
        return None if start in routes else f"no way leads back from {words.spot(end)}, where {name} ends: {advice}"
    if landing(back) == start and back.kind == way.kind:
        return f"{name} and the stairs back both go {way.kind.removeprefix('stairs_')}"
    if (
        landing(back) != start
        and back.kind in ("stairs_up", "stairs_down")
        and back.kind != way.kind
        and landing(back)[0] == key
    ):
        return f"{name} ends at stairs that go to {words.spot(landing(back))}, and not back"
    return None


def _features(draft: Draft) -> Iterator[Flaw]:
    for (key, name), fixture in draft.outline.fixtures.items():
        if key == TOWN or not (cell := fixture.feature.cell):
            continue
        if not fixture.spots:
            yield Flaw(f"{fixture.where}/cell", f"{name!r} can't be reached: the cell {cell} is outside its area")
        elif (key, cell) not in draft.links and cell not in draft.world.floors[key].areas:
            yield Flaw(f"{fixture.where}/cell", f"{name!r} is walled off: no way leads to the cell {cell}")


def _doors_that_stand_open(draft: Draft) -> Iterator[Flaw]:
    shut = {door_set_by(each) for _, each in draft.each(cmd.SetDoorState) if each.open is False}
    for (key, edge), where in draft.outline.doors.items():
        door = draft.world.floors[key].doors.get(edge)
        if door and door.starts_open and (door.requires or door.locked) and (key, edge) not in shut:
            bar = "gate" if door.requires else "lock"
            yield Flaw(f"{where}/starts_open", f"this door starts open and nothing shuts it, so its {bar} bars nobody")
