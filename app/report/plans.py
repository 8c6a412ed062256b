"""A level or a region as its author drew it, for the referee's page alone."""

from delvelog.domain.adventure.country import Land
from delvelog.domain.adventure.world import Floor
from delvelog.domain.base.grid import Cell, Edge, sides_of
from delvelog.domain.base.hexes import address
from delvelog.domain.base.values import Frozen
from delvelog.projections.views.journeys import HexView, hex_view
from delvelog.projections.views.maps import CellView, cell_view


class FloorPlan(Frozen):
    cells: list[CellView]
    doors: list[Edge]
    secret_doors: list[Edge]
    traps: list[Cell]
    area_names: list[tuple[str, str]]


def region(land: Land) -> list[HexView]:
    return [hex_view(land, address(x, y)) for x in range(1, land.width + 1) for y in range(1, land.height + 1)]


def plan(floor: Floor) -> FloorPlan:
    level = floor.level
    joined = {cell for edge in (*floor.open, *floor.doors) for cell in sides_of(edge)}
    traps = [area.cells[0] for area in level.areas if area.trap]
    traps += [each.cell or area.cells[0] for area in level.areas for each in area.features if each.trap]
    traps += [each.cell for each in level.features if each.trap and each.cell]
    return FloorPlan(
        [cell_view(floor, cell) for cell in sorted({*joined, *floor.areas, *floor.stairs})],
        [edge for edge, door in floor.doors.items() if door.kind == "normal"],
        [edge for edge, door in floor.doors.items() if door.kind == "secret"],
        traps,
        [(area.id, area.name or area.player_name) for area in level.areas],
    )
