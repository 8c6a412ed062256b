"""What a party can bring to bear, besides what the adventure's wiring hands it.

The search is first given all that the party *might* manage, so that "unwinnable" is sure. If the win that it then finds
can't be played, it is given only what the party can *surely* manage.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.outline import Outline, candidates_of, leaves, traps_of
from delvelog.domain.adventure.treasure import average_of, most_rolled_cp, placed_cp, rolled_types, worth_cp
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.catalog import Catalog
from delvelog.domain.content.goods import GP
from delvelog.domain.content.hazards import TrapEffect
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.rows.treasure import treasure_types
from delvelog.domain.content.vocabulary import lastings_of
from delvelog.domain.rules.creatures.figures import class_of, rank_of
from delvelog.domain.rules.creatures.sight import has_infravision
from delvelog.domain.rules.places.gates import catalog_id, holder_of
from delvelog.domain.rules.places.layout import SPIKES
from delvelog.domain.state import Member, State

TORCH, TINDER, TOOLS, LIGHT = "torch", "tinder_box", "thieves_tools", "light"
RICHES = 10**15
_HARDSHIPS = ("fatigue", "exhaustion", "deprivation")


class Means(Frozen):
    is_sure: bool
    picks_locks: bool
    # Whether it has magic that opens a lock, or a wizard's.
    knocks: bool
    # Whether it can see to search for a secret door.
    searches: bool
    wedges: bool
    # The kinds of effect that it can raise when it likes.
    effects: frozenset[str]
    # The most that it could find in rolled treasure, which the search lets it have from the start.
    windfall_cp: int = 0
    # What it means to save up, besides the prices that the wiring asks.
    savings_cp: int = 0
    # An indulged party may be spared any consequence that rare luck could stop, and finds what it has dropped wherever
    # it looks. No real game can be played so, but what such a party can't win, no party can.
    is_indulged: bool = False


def sure_means(state: State) -> Means:
    """Those of the party as it stands, with what it can buy."""
    has_light = _can_have(state, TORCH, TINDER) or _can_have(state, "lantern", "oil_flask", TINDER)
    has_thief = any(rank_of(state, each).skills.get("open_locks") for each in state.living)
    knocks = any(power.does == "unlock" for power in _powers_at_hand(state))
    return Means(
        is_sure=True,
        picks_locks=knocks or (has_thief and has_light and _can_have(state, TOOLS)),
        knocks=knocks,
        searches=has_light or any(has_infravision(state, each) for each in state.living),
        wedges=_can_have(state, SPIKES),
        effects=frozenset([LIGHT] if has_light else []),
    )


def hoped_means(state: State, outline: Outline) -> Means:
    """Those that it may come by, with treasure, higher levels, and the adventure's own people and magic."""
    sure, world, catalog = sure_means(state), state.world, state.catalog
    classes = [class_of(state, each) for each in state.party.values()]
    classes += [catalog.classes[each.class_id] for each in (*world.adventure.characters, *candidates_of(world))]
    knocks = sure.knocks or any(power.does == "unlock" for power in powers_placed(outline))
    knocks = knocks or any(_may_learn_to_unlock(state, each) for each in classes)
    has_thief = any(rank.skills.get("open_locks") for each in classes for rank in each.ranks)
    windfall_cp = _windfall_cp(outline)
    wealth_cp = windfall_cp + _placed_cp(state, outline) + sum(each.inventory.value_cp for each in state.party.values())
    placed = _items_placed(outline)

    def may_have(*item_ids: str) -> bool:
        return cost_cp(state, *(each for each in item_ids if each not in placed)) <= wealth_cp

    lamps = (each.id for each in catalog.equipment.values() if each.burn_turns)
    has_lamp = any(each in placed or holder_of(state, each) for each in lamps)
    has_light = may_have(TINDER, *[TORCH] * (not has_lamp)) or _may_meet_magic(state, outline, classes)
    lastings = {LIGHT, *(each.kind for each in (lastings_of(catalog) if _asks_for_an_effect(outline) else ()))}
    effects = {*_HARDSHIPS, *_afflictions(outline), *(lastings if has_light else lastings - {LIGHT})}
    sees = LIGHT in effects or any(each.light != "dark" for each in world.levels.values())
    return Means(
        is_sure=False,
        picks_locks=knocks or (has_thief and sees and (may_have(TOOLS) or may_find_items(outline))),
        knocks=knocks,
        searches=sees or any("infravision" in each.traits for each in classes),
        wedges=may_have(SPIKES),
        effects=frozenset(effects),
        windfall_cp=windfall_cp,
    )


def _asks_for_an_effect(outline: Outline) -> bool:
    asked = (*(each for _, each in outline.leaves()), *leaves(outline.presences()))
    return any(isinstance(each, story.EffectActive) for each in asked)


def _items_placed(outline: Outline) -> set[str]:
    """In caches, in gifts, and in the packs of the adventure's people."""
    people = (*outline.world.adventure.characters, *candidates_of(outline.world))
    gifts = (each.item_id for each in outline.consequences.values() if isinstance(each, cmd.GrantItem))
    caches = (each.feature.holds_ids for each in outline.fixtures.values())
    return set(gifts).union(*caches, *(each.item_ids or () for each in people))


def _may_meet_magic(state: State, outline: Outline, classes: Iterable[CharacterClass]) -> bool:
    """Whether a caster, an item or a monster might give light, or a member bears some effect already."""
    catalog = state.catalog
    spawned = (each.template_id for each in outline.consequences.values() if isinstance(each, cmd.SpawnMonsters))
    powers = filter(None, map(catalog.monster_powers.get, {*_keyed_kinds(outline), *spawned}))
    return (
        any(any(rank.spells) for each in classes for rank in each.ranks)
        or any(each.spells or any(_gives_light(special.power) for special in each.specials) for each in powers)
        or bool(state.enchantments or candidates_of(outline.world))
        or any(each.effects for each in state.party.values())
        or not _items_placed(outline).isdisjoint(catalog.magic_items)
        or may_find_items(outline)
    )


def _gives_light(power: Power | None) -> bool:
    if not power:
        return False
    is_bright = power.lasting is not None and LIGHT in (power.lasting.kind, *power.lasting.traits)
    return is_bright or any(map(_gives_light, (*power.then, power.on_save, power.otherwise)))


def _keyed_kinds(outline: Outline) -> set[str]:
    keyed = (area.encounter for level in outline.world.levels.values() for area in level.areas)
    return {line.template_id for each in keyed if each for line in each.monsters}


def is_needed(state: State, member: Member) -> bool:
    """Whether it is a companion, or has skills or spells that the party's means may rest on."""
    return bool(member.companion or member.spell_book or rank_of(state, member).skills.get("open_locks"))


def coin_of(state: State) -> int:
    return sum(each.inventory.purse.value_cp for each in state.party.values())


def may_find_items(outline: Outline) -> bool:
    """Whether rolled treasure, or the kit of other adventurers, may hold an item."""
    shares = (share for name, _ in rolled_types(outline.world, average_of) for share in treasure_types()[name])
    return _has_endless_finds(outline) or any(each.what == "magic" for each in shares)


def _has_endless_finds(outline: Outline) -> bool:
    has_people = any(isinstance(each, cmd.SpawnNpcParty | cmd.JoinParty) for each in outline.consequences.values())
    return has_people or any(each.wandering.chance_in_six for each in outline.world.levels.values())


def _windfall_cp(outline: Outline) -> int:
    """Where no table gives the most, it is taken to have no bound."""
    world, consequences = outline.world, outline.consequences.values()
    has_gold = any(
        world.catalog.monsters[each].lair_gp or getattr(world.catalog.monster_powers.get(each), "carries_gp", None)
        for each in _keyed_kinds(outline)
    )
    is_rolled = any(
        getattr(each, "coins_dice", None) or (isinstance(each, cmd.GrantValuable) and each.value_gp is None)
        for each in consequences
    )
    return RICHES if has_gold or is_rolled or _has_endless_finds(outline) else int(most_rolled_cp(world))


def _placed_cp(state: State, outline: Outline) -> float:
    """A gift that can be repeated has no bound."""
    caches = sum(placed_cp(each.feature) for each in outline.fixtures.values())
    gifts = ((watch, worth_cp(each, len(state.party))) for watch in outline.watches for each in watch.consequences)
    return caches + sum(RICHES if watch.repeats else worth for watch, worth in gifts if worth)


def passes_walls(state: State, outline: Outline) -> bool:
    powers = (*_powers_at_hand(state), *powers_placed(outline))
    return any(each.lasting and "passage" in each.lasting.traits for each in powers)


def cost_cp(state: State, *item_ids: str) -> int:
    """Of those that the party lacks."""
    return sum(state.catalog.equipment[each].cost_gp * GP for each in item_ids if not holder_of(state, each))


def _can_have(state: State, *item_ids: str) -> bool:
    cost = cost_cp(state, *item_ids)
    has_shop = state.world.adventure.town.offers("outfitter")
    return not cost or (has_shop and any(each.inventory.purse.value_cp >= cost for each in state.living))


def _may_learn_to_unlock(state: State, kind: CharacterClass) -> bool:
    spells = (each for each in state.catalog.spells.values() if each.suits(kind))
    return any(power.does == "unlock" for each in spells for power in each.modes.values())


def _powers_at_hand(state: State) -> Iterator[Power]:
    """Those of the spells that a member can cast, and of the magic items that it carries."""
    for member in state.living:
        slots, spells = rank_of(state, member).spells, state.catalog.spells
        known = [each for each in map(spells.__getitem__, member.spell_book) if any(slots[each.level - 1 : each.level])]
        yield from (power for each in known for power in each.modes.values())
        for lot in member.inventory.everything().items:
            if enchantment := state.enchantments.get(lot.item_id):
                yield from _powers_of(state.world.catalog, catalog_id(state, lot.item_id), enchantment.spells)


def powers_placed(outline: Outline) -> Iterator[Power]:
    catalog = outline.world.catalog
    for feature in (each.feature for each in outline.fixtures.values()):
        for item_id in feature.magic_item_ids:
            yield from _powers_of(catalog, item_id, ())
        for item in feature.magic_items:
            yield from _powers_of(catalog, item.template_id, item.spell_ids)
    for command in outline.consequences.values():
        if isinstance(command, cmd.GrantItem):
            yield from _powers_of(catalog, command.item_id, command.spell_ids)


def _powers_of(catalog: Catalog, item_id: str, spell_ids: Iterable[str]) -> Iterator[Power]:
    if item := catalog.magic_items.get(item_id):
        yield from item.uses.values()
        yield from (power for each in (*spell_ids, *item.spell_ids) for power in catalog.spells[each].modes.values())


def _afflictions(outline: Outline) -> Iterator[str]:
    """The kinds of effect that a trap or a hazard lays."""
    effects: list[TrapEffect] = [
        trap.effect for level in outline.world.levels.values() for trap in traps_of(level).values()
    ]
    effects += [each.effect for each in outline.consequences.values() if isinstance(each, cmd.ApplyHazard)]
    for effect in effects:
        yield from filter(
            None, [effect.condition, *((effect.modifier.id, effect.modifier.label) if effect.modifier else ())]
        )


def circumstance_of(leaf: story.Alternative) -> tuple[story.Alternative, bool]:
    """The plain condition that a leaf tests, and whether the leaf wants it to hold."""
    if isinstance(leaf, story.TimeOfDay):
        return story.TimeOfDay("day"), (leaf.period == "day") != leaf.negate
    return replace(leaf, negate=False), not leaf.negate
