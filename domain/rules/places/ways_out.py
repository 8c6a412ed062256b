"""Where a party that flees can go."""

from collections.abc import Iterator

from delvelog.domain.adventure.document import Transition
from delvelog.domain.base.grid import CELL_FEET, STEPS, Cell, Direction, edge_at, step
from delvelog.domain.base.values import Frozen
from delvelog.domain.rules.places.discoveries import known_passage, known_stairs
from delvelog.domain.rules.places.layout import UNTOUCHED, edge_effects, is_clear, is_stuck, known_door, wizard_lock
from delvelog.domain.state import State


class WayOut(Frozen):
    """A step in `direction` from `cell`, or the stairs or passage there. With neither, the dungeon's entrance."""

    cell: Cell
    direction: Direction | None = None
    transition: Transition | None = None


def way_out(state: State) -> WayOut | None:
    """Back the way that the party came, or else the nearest way to known ground, or else any."""
    ways = list(_ways_out(state))
    return next((way for way in ways if _is_known(state, way)), ways[0] if ways else None)


def way_back(state: State, feet: int) -> list[Direction]:
    """The steps of a run over known ground, as far as `feet` take it. With none at hand, one step into the unknown."""
    floor, here, sides = state.floor, state.here, _behind_first(state)

    def ways(cell: Cell) -> Iterator[tuple[Direction, Cell]]:
        for side in sides:
            passable = is_clear(state, cell, side) or _opens_freely(state, cell, side)
            if passable and not known_passage(floor, here, cell, side) and floor.level.holds(step(cell, side)):
                yield side, step(cell, side)

    def is_safe(cell: Cell) -> bool:
        area = floor.areas.get(cell)
        is_held = area and area.encounter and "cleared" not in here.area_notes.get(area.id, ())
        return cell in here.explored and not is_held

    starts = list(ways(state.cell))
    routes = {cell: [side] for side, cell in starts if is_safe(cell)}
    if not routes:
        return [side for side, _ in starts[:1]]
    seen, routes = {state.cell, *routes}, dict([next(iter(routes.items()))])
    for _ in range(feet // CELL_FEET - 1):
        further = {
            beyond: [*route, side]
            for cell, route in routes.items()
            for side, beyond in ways(cell)
            if beyond not in seen and is_safe(beyond)
        }
        if not further:
            break
        routes = further
        seen.update(further)
    return next(iter(routes.values()))


def _behind_first(state: State) -> list[Direction]:
    return sorted(STEPS, key=lambda side: step(step(state.cell, state.facing), side) != state.cell)


def _ways_out(state: State) -> Iterator[WayOut]:
    """The nearest first, and those behind the party before those ahead."""
    floor, area = state.floor, state.floor.areas.get(state.cell)
    sides = _behind_first(state)
    cells, seen = [state.cell], {state.cell}
    for cell in cells:
        for side in sides:
            beyond = step(cell, side)
            if passage := known_passage(floor, state.here, cell, side):
                if not passage.requires:
                    yield WayOut(cell, transition=passage)
            elif floor.areas.get(beyond) is not area:
                if floor.level.holds(beyond) and (is_clear(state, cell, side) or _opens_freely(state, cell, side)):
                    yield WayOut(cell, side)
            elif beyond not in seen and is_clear(state, cell, side):
                seen.add(beyond)
                cells.append(beyond)
        if (stairs := known_stairs(floor, state.here, cell)) and not stairs.requires:
            yield WayOut(cell, transition=stairs)
        if cell == floor.level.entrance:
            yield WayOut(cell)


def _opens_freely(state: State, cell: Cell, side: Direction) -> bool:
    edge = edge_at(cell, side)
    door = known_door(state.floor, state.here, edge)
    if (
        not door
        or is_stuck(state, door, edge)
        or door.requires
        or edge_effects(state, cell, side, "held")
        or wizard_lock(state, door, edge)
    ):
        return False
    return not door.locked or state.here.doors.get(edge, UNTOUCHED).unlocked


def _is_known(state: State, way: WayOut) -> bool:
    if way.transition:
        there = state.levels.get((way.transition.to_dungeon_id, way.transition.to_level_number))
        return there is not None and way.transition.to_position in there.explored
    if way.direction:
        return step(way.cell, way.direction) in state.here.explored
    return way.cell == state.cell
