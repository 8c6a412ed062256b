"""The ways and features that are there for the party: not hidden, or found; and shown, as matters stand."""

from delvelog.domain.adventure.document import Feature, Transition
from delvelog.domain.adventure.world import Floor
from delvelog.domain.base.grid import TOWN, Cell, Direction
from delvelog.domain.rules.places.gates import all_hold
from delvelog.domain.state.model import LevelState, State


def way_ref(way: Transition) -> str:
    """Frozen: the name under which a log records it as found."""
    return "way:{},{}:{}".format(*way.position, way.side or "stairs")


def known_stairs(floor: Floor, here: LevelState, cell: Cell) -> Transition | None:
    way = floor.stairs.get(cell)
    return None if way and way.hidden and way_ref(way) not in here.uncovered else way


def known_passage(floor: Floor, here: LevelState, cell: Cell, side: Direction) -> Transition | None:
    way = floor.passages.get((cell, side))
    return None if way and way.hidden and way_ref(way) not in here.uncovered else way


def features_in_sight(state: State) -> list[Feature]:
    """The town's, or those of the party's room and cell."""
    if state.outdoors:
        return []
    features = state.town.features if state.level == TOWN else state.floor.features_near(state.cell)
    return [
        each
        for each in features
        if (not each.hidden or f"cache:{each.id}" in state.here.uncovered)
        and (not each.shown_when or all_hold(state, each.shown_when))
    ]


def features_in_reach(state: State) -> list[Feature]:
    return [each for each in features_in_sight(state) if each.cell in (None, state.cell)]
