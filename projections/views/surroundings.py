"""What the party sees around it: the ways out, and what there is to take or use."""

from typing import Literal

from delvelog.domain.adventure.document import Area, Feature
from delvelog.domain.adventure.spoilers import public_name
from delvelog.domain.base.grid import STEPS, Cell, Direction, edges_of
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import Coins, Valuable
from delvelog.domain.rules.combat.lairs import is_calm
from delvelog.domain.rules.creatures.sight import is_lit
from delvelog.domain.rules.dungeon.features import uses_on_offer
from delvelog.domain.rules.names import price_in_words
from delvelog.domain.rules.places.discoveries import features_in_sight, known_passage, known_stairs
from delvelog.domain.rules.places.gates import read_aloud
from delvelog.domain.rules.places.layout import is_breached
from delvelog.domain.state import TOWN, State
from delvelog.domain.state.model import LevelState
from delvelog.projections.views.maps import door_view
from delvelog.projections.views.sheets import ItemView, item_view


class Exit(Frozen):
    direction: Direction
    kind: Literal["opening", "door"]
    open: bool
    wedged: bool


class CacheView(Frozen):
    feature_id: str
    # Where to stand to take it.
    position: Cell
    trap_found: bool
    read_aloud: str = ""


class UseView(Frozen):
    # None for a feature's one use, if it has no id.
    use_id: str | None
    label: str
    # In words, or empty.
    price: str
    turns: int


class FeatureView(Frozen):
    """Something to `interact` with."""

    feature_id: str
    # Where to stand to use it. In town that is anywhere.
    position: Cell
    trap_found: bool
    uses: tuple[UseView, ...] = ()
    read_aloud: str = ""


class PileView(Frozen):
    items: tuple[ItemView, ...]
    coins: Coins
    valuables: tuple[Valuable, ...]


class Surroundings(Frozen):
    area_id: str | None
    area_name: str | None
    lit: bool
    exits: tuple[Exit, ...]
    stairs: str | None
    at_entrance: bool
    caches: tuple[CacheView, ...]
    pile: PileView | None
    features: tuple[FeatureView, ...] = ()
    # What the author wrote for the players, of this area.
    read_aloud: str = ""
    level_name: str = ""
    # Whether the room has monsters who were left at peace, and whom `approach` meets again.
    calm_monsters: bool = False


_OPENINGS = {side: Exit(side, "opening", True, False) for side in STEPS}


def surroundings_view(state: State, *, secrets: bool = False) -> Surroundings:
    """With `secrets`, an area has the referee's name for it."""
    floor, here, cell = state.floor, state.here, state.cell
    area, stairs, pile = floor.areas.get(cell), known_stairs(floor, here, cell), here.piles.get(cell)
    exits = []
    for side, edge in edges_of(cell):
        if (
            edge in floor.open
            or (floor.passages and known_passage(floor, here, cell, side))
            or is_breached(state, cell, side)
        ):
            exits.append(_OPENINGS[side])
        elif edge in floor.doors and (door := door_view(floor, here, cell, side)):
            exits.append(Exit(side, "door", door.open, door.wedged))
    caches, features = [], []
    for each in features_in_sight(state):
        trap_found = here.trap_beliefs.get(f"cache:{each.id}") == "found"
        if each.kind == "treasure_cache" and each.id not in here.emptied:
            caches.append(CacheView(each.id, each.cell or cell, trap_found, read_aloud(state, each)))
        elif each.kind == "custom":
            features.append(feature_view(state, each, trap_found))
    if area and here.hoards:
        caches += [CacheView(name, at, False) for name, (at, _) in here.hoards.items() if floor.areas.get(at) is area]
    return Surroundings(
        area.id if area else None,
        (area.name if secrets and area.name else _name_known(area, here)) if area else None,
        is_lit(state),
        tuple(exits),
        stairs.kind if stairs else None,
        cell == floor.level.entrance,
        tuple(caches),
        PileView(tuple(item_view(state, lot) for lot in pile.items), pile.coins, pile.valuables) if pile else None,
        tuple(features),
        read_aloud(state, area) if area else "",
        floor.level.name,
        bool(area and here.occupants and not state.encounter and is_calm(state, area)),
    )


def _name_known(area: Area, here: LevelState) -> str:
    return area.player_name or public_name(area.name, trap_known=f"area:{area.id}" in here.trap_beliefs)


def feature_view(state: State, feature: Feature, trap_found: bool) -> FeatureView:
    uses = (
        UseView(each.id or None, each.label, price_in_words(state, each.price) if each.price else "", each.turns)
        for each in uses_on_offer(state, feature)
    )
    position = (0, 0) if state.level == TOWN else feature.cell or state.cell
    return FeatureView(feature.id, position, trap_found, tuple(uses), read_aloud(state, feature))
