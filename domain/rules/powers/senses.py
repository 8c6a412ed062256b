"""Magic that finds things. Each use is one look around, from where the party stands."""

from collections.abc import Callable, Iterable, Iterator
from math import isqrt

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Feature
from delvelog.domain.base.grid import CELL_FEET, STEPS, Cell, Direction, sides_of, step
from delvelog.domain.content.goods import GP, Hoard
from delvelog.domain.rules.creatures.figures import tags
from delvelog.domain.rules.creatures.sides import groups_left, standing
from delvelog.domain.rules.items.magic_items import identify, magic_carried, template
from delvelog.domain.rules.places.layout import is_clear, known_door
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.targets import STAIRS
from delvelog.domain.rules.powers.use import PowerUse, ask_referee
from delvelog.domain.state import TOWN, State

Sensings = Iterator[ev.Finding]


def sense(play: Play, use: PowerUse) -> None:
    for name in use.power.names:
        if name == "object" and not use.words:
            ask_referee(play, use, "no object that the engine knows was named")
        else:
            placed = play.state.level != TOWN or name in ("script", "magic")
            play.emit(ev.SensedEvent(use.user.id, name, tuple(SENSES[name](play, use)) if placed else ()))


def _spot(state: State, use: PowerUse, what: str, cells: Iterable[Cell]) -> ev.Finding | None:
    """The nearest of the cells, if it is in range."""
    x, y = state.cell
    dx, dy = min(((cell[0] - x, cell[1] - y) for cell in cells), key=lambda way: way[0] ** 2 + way[1] ** 2)
    feet = isqrt((dx * dx + dy * dy) * CELL_FEET**2)
    across: Direction = "east" if dx > 0 else "west"
    along: Direction = "south" if dy > 0 else "north"
    direction = None if not feet else across if abs(dx) > abs(dy) else along
    return ev.Finding(what, direction, feet) if feet <= use.range_feet else None


def _features(state: State) -> Iterator[tuple[Feature, tuple[Cell, ...]]]:
    level = state.floor.level
    yield from ((feature, (feature.cell,)) for feature in level.features if feature.cell)
    for area in level.areas:
        yield from ((feature, (feature.cell,) if feature.cell else area.cells) for feature in area.features)


def _caches(state: State, use: PowerUse, what: str) -> list[tuple[Feature | Hoard, ev.Finding]]:
    if state.level == TOWN:
        return []
    caches: list[tuple[Feature | Hoard, tuple[Cell, ...]]] = [
        (each, cells)
        for each, cells in _features(state)
        if each.kind == "treasure_cache" and each.id not in state.here.emptied
    ]
    caches += [(hoard, (cell,)) for cell, hoard in state.here.hoards.values()]
    return [(cache, found) for cache, cells in caches if (found := _spot(state, use, what, cells))]


def _creatures(play: Play, use: PowerUse, wanted: Callable[[tuple[str, ...]], bool]) -> Sensings:
    state = play.state
    for group in groups_left(state) if state.encounter else ():
        if group.distance_feet <= use.range_feet and wanted(tags(state, standing(state, group)[0])):
            yield ev.Finding(group.label, None, group.distance_feet)
    for area in state.floor.level.areas:
        met = "cleared" in state.here.area_notes.get(area.id, ()) or (
            state.encounter and state.fight.area_id == area.id
        )
        for line in area.encounter.monsters if area.encounter and not met else ():
            kind = state.catalog.monsters[line.template_id]
            if wanted(kind.tags) and (found := _spot(state, use, kind.name, area.cells)):
                if "heard" not in state.here.area_notes.get(area.id, ()):
                    play.emit(ev.AreaNotedEvent(area.id, "heard"))  # so they will not surprise the party
                yield found


def _living(play: Play, use: PowerUse) -> Sensings:
    return _creatures(play, use, lambda its: "undead" not in its and "construct" not in its)


def _enemies(play: Play, use: PowerUse) -> Sensings:
    return _creatures(play, use, lambda its: True)


def _magic(play: Play, use: PowerUse) -> Sensings:
    state = play.state
    for member in state.party.values():
        yield from (ev.Finding(item_id) for item_id in magic_carried(state, member))
    yield from (found for cache, found in _caches(state, use, "magic") if cache.magic_item_ids)


def _metal(play: Play, use: PowerUse) -> Sensings:
    return (found for cache, found in _caches(play.state, use, "coins") if cache.coins.count >= 1_000)


def _treasure(play: Play, use: PowerUse) -> Sensings:
    caches = _caches(play.state, use, "treasure")
    worths = [cache.coins.value_cp + GP * sum(each.value_gp for each in cache.valuables) for cache, _ in caches]
    if caches:
        yield caches[worths.index(max(worths))][1]


def _object(play: Play, use: PowerUse) -> Sensings:
    """The nearest, by direction alone."""
    state, wanted = play.state, use.words[0]
    found = [at for cache, at in _caches(state, use, wanted) if wanted in cache.item_ids + cache.magic_item_ids]
    if wanted == STAIRS:
        ways = [cell for cell, way in state.floor.stairs.items() if way.kind.startswith(STAIRS)]
        found = [at for cell in ways if (at := _spot(state, use, wanted, [cell]))]
    if found:
        yield ev.Finding(wanted, min(found, key=lambda each: each.distance_feet or 0).direction)


def _traps(play: Play, use: PowerUse) -> Sensings:
    state = play.state
    traps = [(f"area:{area.id}", area.cells) for area in state.floor.level.areas if area.trap]
    traps += [(f"cache:{feature.id}", cells) for feature, cells in _features(state) if feature.trap]
    for ref, cells in traps:
        if state.here.traps.get(ref) != "gone" and (found := _spot(state, use, "trap", cells)):
            if ref not in state.here.traps:
                play.emit(ev.TrapFoundEvent(ref, use.user.id))
            yield found


def _secret_doors(play: Play, use: PowerUse) -> Sensings:
    state = play.state
    for edge in state.floor.doors:
        if not known_door(state.floor, state.here, edge) and (
            found := _spot(state, use, "secret door", sides_of(edge))
        ):
            play.emit(ev.DoorFoundEvent(*edge))
            yield found


def _script(play: Play, use: PowerUse) -> Sensings:
    state = play.state
    for member in state.party.values():
        for item_id in magic_carried(state, member):
            item = template(state, item_id)
            if item.category == "scroll" and item.cursed:
                ask_referee(play, use, "the reader has looked at a cursed scroll")
            elif item.category == "scroll":
                identify(play, member, item_id)
                yield from (ev.Finding(spell_id) for spell_id in state.enchantments[item_id].spells)


def _map(play: Play, use: PowerUse) -> Sensings:
    """An eye flies down every open way, and sees who is there."""
    state = play.state
    seen, edge = {state.cell: None}, [state.cell]
    for _ in range(use.range_feet // CELL_FEET):
        beyond = (step(cell, side) for cell in edge for side in STEPS if is_clear(state, cell, side))
        edge = list(dict.fromkeys(cell for cell in beyond if cell not in seen))
        seen.update(dict.fromkeys(edge))
    play.emit(ev.CellsSeenEvent(tuple(cell for cell in seen if cell not in state.here.explored)))
    for area in state.floor.level.areas:
        cells = [cell for cell in area.cells if cell in seen]
        if cells and area.encounter and "cleared" not in state.here.area_notes.get(area.id, ()):
            names = (state.catalog.monsters[line.template_id].name for line in area.encounter.monsters)
            yield from (found for name in names if (found := _spot(state, use, name, cells)))


SENSES: dict[str, Callable[[Play, PowerUse], Sensings]] = {
    "living": _living,
    "enemies": _enemies,
    "magic": _magic,
    "metal": _metal,
    "treasure": _treasure,
    "object": _object,
    "traps": _traps,
    "secret_doors": _secret_doors,
    "script": _script,
    "map": _map,
}
