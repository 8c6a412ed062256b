"""The lie of the land around the party: which ways are open, how far it sees, how many stand abreast."""

from delvelog.domain.adventure.document import Door
from delvelog.domain.adventure.world import Floor
from delvelog.domain.base.grid import CELL_FEET, STEPS, TOWN, Cell, Direction, Edge, edge_at, step
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.sheets import Effect
from delvelog.domain.state.model import DoorState, LevelState, Member, State

UNTOUCHED = DoorState()
SPIKES = "iron_spikes"
# How many levels above its caster one must be to pass a door that magic holds.
MASTERY = 3


def known_door(floor: Floor, here: LevelState, edge: Edge) -> Door | None:
    """An undiscovered secret door is wall."""
    door = floor.doors.get(edge)
    return door if door and (door.kind == "normal" or here.doors.get(edge, UNTOUCHED).discovered) else None


def known_doors(state: State) -> list[Direction]:
    floor, here = state.floor, state.here
    return [side for side in STEPS if known_door(floor, here, edge_at(state.cell, side))]


def spike_carriers(state: State) -> list[Member]:
    return [each for each in state.living if each.inventory.count(SPIKES)]


def stands_open(door: Door, here: LevelState, edge: Edge) -> bool:
    moved = here.doors.get(edge, UNTOUCHED).open
    return door.starts_open if moved is None else moved


def wizard_lock(state: State, door: Door, edge: Edge) -> int:
    """The level of the lock that its author or the referee put on a door, or 0."""
    level = state.here.doors.get(edge, UNTOUCHED).wizard_lock_level
    return (door.wizard_lock_level or 0) if level is None else level


def is_stuck(state: State, door: Door, edge: Edge) -> bool:
    return door.stuck and not state.here.doors.get(edge, UNTOUCHED).unstuck


def is_clear(state: State, cell: Cell, direction: Direction) -> bool:
    floor, edge = state.floor, edge_at(cell, direction)
    if edge in floor.open:
        return True
    door = known_door(floor, state.here, edge)
    return (door is not None and stands_open(door, state.here, edge)) or is_breached(state, cell, direction)


def edge_place(state: State, cell: Cell, direction: Direction) -> str:
    return state.place("edge", "{},{}:{}".format(*edge_at(cell, direction)))


def edge_effects(state: State, cell: Cell, direction: Direction, trait: Trait) -> list[Effect]:
    effects = state.cell_effects.get(edge_place(state, cell, direction), ()) if state.cell_effects else ()
    return [effect for effect in effects if trait in effect.traits]


def is_breached(state: State, cell: Cell, direction: Direction) -> bool:
    return bool(state.cell_effects and edge_effects(state, cell, direction, "passage"))


def is_sealed_in(state: State) -> bool:
    """Whether every way into the party's room, or onto its cell, is a door that magic holds shut."""
    floor = state.floor
    area = floor.areas.get(state.cell)
    cells = dict.fromkeys(area.cells if area else [state.cell])
    if any(cell in floor.stairs or cell == floor.level.entrance for cell in cells):
        return False
    sides = [(cell, side) for cell in cells for side in STEPS if step(cell, side) not in cells]
    doors = [each for each in sides if edge_at(*each) in floor.doors]
    gaps = any(each in floor.passages or is_clear(state, *each) for each in sides)
    return bool(doors) and not gaps and all(edge_effects(state, *each, "held") for each in doors)


def sight_feet(state: State, most: int) -> int:
    """The longest straight line from the party's cell, up to `most`."""
    if state.level == TOWN:
        return most
    longest = CELL_FEET
    for direction in STEPS:
        cell, feet = state.cell, 0
        while feet < most and is_clear(state, cell, direction):
            cell, feet = step(cell, direction), feet + CELL_FEET
        longest = max(longest, feet)
    return longest


def is_in_view(state: State, target: Cell) -> bool:
    """Whether it is in the party's room, or in a straight line from the party with nothing between."""
    areas = state.floor.areas
    if target == state.cell or (target in areas and areas[target] is areas.get(state.cell)):
        return True
    for direction in STEPS:
        cell = state.cell
        while is_clear(state, cell, direction):
            if (cell := step(cell, direction)) == target:
                return True
    return False


def frontage(state: State) -> int | None:
    """How many fight side by side: two for each cell across the widest square of floor that the party stands in."""
    if not state.ruleset.formation_width_limit or state.level == TOWN:
        return None
    return 2 * state.floor.widest_square(state.cell)
