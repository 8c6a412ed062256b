"""Two ways to catch a leak: mark each secret text, and build a twin of the game that has no secrets to leak."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from delvelog.domain.adventure.document import Adventure, Area, Described, Feature, Level
from delvelog.domain.adventure.story import Quest, Requirement
from delvelog.domain.adventure.world import Floor, World, parse_edge
from delvelog.domain.content.goods import Coins
from delvelog.domain.rules.dungeon.features import uses_on_offer
from delvelog.domain.rules.places.discoveries import way_ref
from delvelog.domain.rules.places.gates import all_hold, holds, read_aloud
from delvelog.domain.rules.story.quests import is_revealed
from delvelog.domain.state import State, clone, dump, load
from delvelog.domain.state.model import LevelState
from delvelog.replay.fuzz.generators.draws import SECRET
from delvelog.replay.fuzz.promises.unseen_hexes import blind_placement, blind_setting

D = TypeVar("D", bound=Described)

_FOR_THE_REFEREE = frozenset({"guidance", "manual", "fired", "referee_notes"})


def marked(adventure: Adventure) -> Adventure:
    """The same adventure, with a mark in place of each text that is for the referee alone."""

    def mark(part: Any, field: str = "") -> Any:
        if isinstance(part, dict):
            return {name: mark(each, name) for name, each in part.items()}
        if isinstance(part, list | tuple):
            return [mark(each) for each in part]
        return SECRET if field in _FOR_THE_REFEREE and part and isinstance(part, str) else part

    return msgspec.convert(mark(msgspec.to_builtins(adventure)), Adventure)


def reloaded(state: State) -> State:
    """The state as a snapshot gives it back, with nothing remembered."""
    return load(dump(state), state.world.without_caches())


def swap_the_unidentified(twin: State) -> None:
    """Make each unidentified item the next in the catalog that looks and weighs the same.

    One that is in use keeps its category, which showed in where it could be worn.
    """
    in_use = {each.item_id for member in twin.party.values() for each in member.inventory.equipped}
    for item_id, enchantment in twin.enchantments.items():
        # One that lies in another adventure may be of a kind that this one lacks.
        if not enchantment.identified and (own := twin.catalog.magic_items.get(enchantment.template_id)):
            alike = [
                each.id
                for each in twin.catalog.magic_items.values()
                if (each.looks, each.base, each.weight) == (own.looks, own.base, own.weight)
                and (each.category == own.category or item_id not in in_use)
            ]
            other_id = alike[(alike.index(own.id) + 1) % len(alike)]
            twin.enchantments[item_id] = replace(enchantment, template_id=other_id, charges=0, spells=())


class Blindfold:
    """Makes twins of one game that differ in all that players have yet to learn, and so must look the same to them."""

    def __init__(self) -> None:
        self._floors: dict[object, Floor] = {}

    def __call__(self, state: State) -> State:
        adventure = state.world.adventure
        town = replace(_settled(state, adventure.town), features=_shown(state, adventure.town.features))
        quests = tuple(_quest(state, each) for each in adventure.quests)
        dungeons = tuple(_settled(state, each) for each in adventure.dungeons)
        blind = replace(adventure, town=town, dungeons=dungeons, triggers=(), quests=quests, characters=())
        if state.world.country:
            blind = replace(blind, setting=blind_setting(state), placement=blind_placement(state))
        world = World(blind)
        if world.country:
            last = replace(_settled(state, state.town), features=_shown(state, state.town.features))
            world.country.towns[state.trek.town_id] = last
        world.catalog, world.valuable_names = state.catalog, state.world.valuable_names
        world.rulebook = state.world.rulebook
        for key, here in state.levels.items():
            if key in world.levels:
                doors = tuple([edge for edge, door in here.doors.items() if door.discovered])
                areas = world.levels[key].areas
                entered = tuple([each.id for each in areas if any(cell in here.explored for cell in each.cells)])
                shown = tuple([holds(state, each) for each in _weighed(world.levels[key])])
                met = (*here.traps,), (*here.trap_beliefs,), (*here.uncovered,), (*here.occupants,)
                known = state.sources, key, entered, doors, shown, met
                if known not in self._floors:
                    self._floors[known] = Floor(_level(state, world.levels[key], here))
                world.floors[key] = self._floors[known]
        twin = clone(state)
        twin.world, twin.past = world, None
        twin.seed, twin.draws, twin.fired = "0", {}, {}
        for foe in twin.foes.values():
            foe.max_hp += 1
            foe.current_hp += bool(foe.current_hp)
        return twin


def _quest(state: State, quest: Quest) -> Quest:
    if quest.id not in state.quests:
        return Quest(quest.id, SECRET, ())
    objectives = [
        each if is_revealed(state, quest, each) else replace(each, id=SECRET, name=SECRET, narrative=None)
        for each in quest.objectives
    ]
    return replace(quest, objectives=tuple(objectives))


def _weighed(level: Level) -> Iterator[Requirement]:
    """The conditions that decide what players are shown."""
    for part in (level, *level.areas, *level.all_features):
        yield from (each.condition for each in part.description_when)
    yield from (each.encounter.requires for each in level.areas if each.encounter and each.encounter.requires)
    for feature in level.all_features:
        yield from feature.shown_when
        yield from (each for use in feature.all_uses for each in use.shown_when)


def _settled(state: State, part: D) -> D:
    """With the text that players are told now, and no condition."""
    return replace(part, read_aloud=read_aloud(state, part), description_when=())


def _shown(state: State, features: Iterable[Feature]) -> tuple[Feature, ...]:
    """Only the features and the uses that players are shown now, with no condition."""
    return tuple(
        replace(
            _settled(state, each),
            shown_when=(),
            use=None,
            uses=tuple(replace(use, shown_when=()) for use in uses_on_offer(state, each)),
        )
        for each in features
        if all_hold(state, each.shown_when)
    )


def _level(state: State, level: Level, here: LevelState) -> Level:
    def feature(each: Feature) -> Feature:
        ref = f"cache:{each.id}"
        trap = each.trap if ref in here.traps or ref in here.trap_beliefs else None
        return replace(each, item_ids=(), magic_item_ids=(), magic_items=(), coins=Coins(), valuables=(), trap=trap)

    def features(parts: tuple[Feature, ...]) -> tuple[Feature, ...]:
        found = (each for each in parts if not each.hidden or f"cache:{each.id}" in here.uncovered)
        return tuple(map(feature, _shown(state, found)))

    def area(each: Area) -> Area:
        if not any(cell in here.explored for cell in each.cells):
            return Area(SECRET, each.cells)
        if each.player_name:
            each = replace(each, name=SECRET)
        trap = each.trap if f"area:{each.id}" in here.traps else None
        encounter = each.encounter if each.id in here.occupants else None
        if encounter and encounter.requires:  # the party sees whether those whom it has met are at home
            encounter = replace(encounter, requires=None) if holds(state, encounter.requires) else None
        return replace(
            _settled(state, each), features=features(each.features), trap=trap, encounter=encounter, treasure=None
        )

    found = {edge for edge, door in here.doors.items() if door.discovered}
    edges = {
        key: boundary
        for key, boundary in level.edges.items()
        if not (boundary.door and boundary.door.kind == "secret") or parse_edge(key) in found
    }
    ways = tuple(each for each in level.transitions if not each.hidden or way_ref(each) in here.uncovered)
    areas = tuple(map(area, level.areas))
    return replace(
        _settled(state, level), edges=edges, areas=areas, features=features(level.features), transitions=ways
    )
