"""Amending the adventure in play. What has been played is kept by ids and cells, so those in play must stay."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.country import Land
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.editions import edits_between, patched
from delvelog.domain.adventure.routes import Spot
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import STEPS, edge_at, step
from delvelog.domain.content.goods import slot_for
from delvelog.domain.content.homebrew import HomebrewRow, by_id, rows_in
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.templates import ItemTemplate
from delvelog.domain.loader import parse_adventure
from delvelog.domain.rules.creatures.effects import release
from delvelog.domain.rules.items.magic_items import magic_worn, template, update_worn_effects
from delvelog.domain.rules.places.bearings import take_up_the_map
from delvelog.domain.rules.play import ANY_MODE, Play, Rule, Rules, refusal, require
from delvelog.domain.rules.story.homebrew import make_room
from delvelog.domain.rules.story.quests import activate_opening_quests
from delvelog.domain.state import TOWN, State
from delvelog.domain.state.campaign import left_elsewhere, shelved_document
from delvelog.domain.state.references import EVERYWHERE, references

rules = Rules()


def amend_as_logged(state: State, command: cmd.AmendAdventure) -> tuple[cmd.AmendAdventure, Adventure]:
    """With nothing but the changes. Also returns the validated adventure that they make."""
    old = state.world.adventure
    if command.adventure is None:
        new = parse_adventure(patched(old, command.changes))
    else:
        new = parse_adventure(command.adventure, in_play=old)
    return replace(command, adventure=None, changes=edits_between(old, new)), new


@rules.on(cmd.AmendAdventure, ANY_MODE)
def amend_adventure(state: State, command: cmd.AmendAdventure) -> Rule:
    logged, adventure = amend_as_logged(state, command)
    require(len(logged.changes) <= cmd.MAX_CHANGES, "session.amend.too_large", limit=cmd.MAX_CHANGES)
    world = state.world.holding(adventure)
    if state.level != TOWN:
        _require_a_way_out(state, world)
    for kind, name in chain(*(lost(state, world) for lost in (_map_lost, _places_lost, _story_lost, _rows_lost))):
        raise refusal("session.amend.in_play", kind=kind, id=name)
    play = yield
    worn = {each: template(state, each).worn for member in state.party.values() for each in magic_worn(state, member)}
    fulfilled = tuple(_quests_fulfilled(state, world))
    play.take_document(logged)
    play.emit(
        ev.AdventureAmendedEvent(state.adventure_id, adventure.name, world.home_town.name, adventure.hooks, fulfilled)
    )
    take_up_the_map(play)
    make_room(play)
    _renew_worn_effects(play, {each for each, was in worn.items() if template(state, each).worn != was})
    activate_opening_quests(play)


def _quests_fulfilled(state: State, world: World) -> Iterator[str]:
    """Those that the amendment leaves with no objective to wait for, so that nothing else would complete them."""
    for quest_id, progress in state.quests.items():
        old, new, done = state.world.quests[quest_id], world.quests[quest_id], len(progress.done)
        if not (progress.completed or progress.failed) and new.is_fulfilled_by(done) and not old.is_fulfilled_by(done):
            yield quest_id


def _renew_worn_effects(play: Play, changed: set[str]) -> None:
    """An effect carries its figures, so that of an amended item is laid again."""
    for member in play.state.party.values() if changed else ():
        release(play, member, lambda effect: effect.item_id in changed and not effect.maker)
        update_worn_effects(play, member)


def _require_a_way_out(state: State, world: World) -> None:
    level, here = world.levels.get(state.level), (state.level, state.cell)
    require(level and level.holds(state.cell), "session.amend.no_footing")
    # A party that is already shut in, as in a pit, loses nothing.
    require(_leads_out(world, here) or not _leads_out(state.world, here), "session.amend.no_way_out")


def _leads_out(world: World, start: Spot) -> bool:
    """Whether an entrance can be reached, if every door and gate gives way."""
    seen, ahead = {start}, [start]
    while ahead:
        key, cell = spot = ahead.pop()
        if cell == world.levels[key].entrance:
            return True
        for neighbour in _neighbours(world, spot):
            if neighbour not in seen:
                seen.add(neighbour)
                ahead.append(neighbour)
    return False


def _neighbours(world: World, spot: Spot) -> Iterator[Spot]:
    key, cell = spot
    floor = world.floors[key]
    for side in STEPS:
        if edge_at(cell, side) in floor.open or edge_at(cell, side) in floor.doors:
            yield key, step(cell, side)
    for way in (floor.stairs.get(cell), *(floor.passages.get((cell, side)) for side in STEPS)):
        if way:
            yield (way.to_dungeon_id, way.to_level_number), way.to_position


def _map_lost(state: State, world: World) -> Iterator[tuple[str, str]]:
    """The kind and the id of each thing in play that the amended world lacks; and so for the next three.

    Any adventure of the campaign may name a town, a hex or a monster of the setting, so none of those is taken away.
    """
    old, new = state.world.adventure.setting, world.adventure.setting
    if not old or not new:
        yield from [("setting", old.id)] if old else ()
        return
    if state.world.country and not world.country and not state.in_town:
        yield "placement", old.id
    was, land, journey = Land(old), Land(new), state.journey
    if land.width < was.width or land.height < was.height:
        yield "hex", f"{was.width:02}{was.height:02}"
    yield from (("town", each) for each in was.town_hexes if each not in land.town_hexes)
    kept = {each.id for each in new.monsters}
    yield from (("monster", each.id) for each in old.monsters if each.id not in kept)
    for adventure_id, shelved in state.shelf.items() if new.region != old.region else ():
        if placement := shelved_document(state, adventure_id, shelved).placement:
            yield from (("hex", each.at) for each in placement.dungeons.values() if not land.is_dry(each.at))
    if journey:
        stands = (*journey.moored, *(() if journey.afloat else (journey.hex,)))
        yield from (("hex", each) for each in stands if not land.is_dry(each))
        if not state.outdoors and land.town_hexes[journey.town_id] != was.town_hexes[journey.town_id]:
            yield "town", journey.town_id


def _places_lost(state: State, world: World) -> Iterator[tuple[str, str]]:
    for key, here in state.levels.items():
        level, name = world.levels.get(key), f"{key[0]}:{key[1]}"
        if here.explored and not level:
            yield "level", name
        for cell in (*here.explored, *here.piles, *(cell for cell, _ in here.hoards.values())):
            if not (level and level.holds(cell)):
                yield "cell", f"{name}:{cell[0]},{cell[1]}"
        peopled = {area.id for area in level.areas if area.encounter} if level else set()
        met = state.encounter.area_id if state.encounter and key == state.level else None
        yield from (("encounter", each) for each in (met, *here.occupants) if each and each not in peopled)
        if met and level and not any(area.id == met and state.cell in area.cells for area in level.areas):
            yield "encounter", met


def _story_lost(state: State, world: World) -> Iterator[tuple[str, str]]:
    for quest_id, progress in state.quests.items():
        if quest := world.quests.get(quest_id):
            kept = {each.id for each in quest.objectives}
            yield from (("objective", each) for each in (*progress.revealed, *progress.done) if each not in kept)
        else:
            yield "quest", quest_id


def _rows_lost(state: State, world: World) -> Iterator[tuple[str, str]]:
    old, new = by_id(rows_in(state.world.adventure)), by_id(rows_in(world.adventure))
    if old == new:
        return
    for key in (*references(state, [getattr(state, name) for name in EVERYWHERE]), *left_elsewhere(state)):
        if key in old and not _is_still(old[key], new.get(key)):
            yield key
    for member in state.party.values():
        if ("class", member.class_id) in old and member.level > len(world.catalog.classes[member.class_id].ranks):
            yield "class level", f"{member.class_id}:{member.level}"


def _is_still(old: HomebrewRow, new: HomebrewRow | None) -> bool:
    """Its figures may change. But an item may be worn or held, and each magic one was made as a kind of thing."""
    if isinstance(old, ItemTemplate) and isinstance(new, ItemTemplate):
        return slot_for(old.as_row()) in (None, slot_for(new.as_row()))
    if isinstance(old, MagicItem) and isinstance(new, MagicItem):
        return (old.category, old.base, bool(old.spells)) == (new.category, new.base, bool(new.spells))
    return type(old) is type(new)
