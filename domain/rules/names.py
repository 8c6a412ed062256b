"""What the players call things. No name here tells them more than their view does."""

import re
from collections.abc import Callable, Sequence

from delvelog.domain.adventure.document import Price
from delvelog.domain.content.goods import GP
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.rules.creatures.figures import gear
from delvelog.domain.rules.creatures.sides import group_of
from delvelog.domain.state import Foe, Member, State

_PIECES = {
    "Torches (6)": "Torch",
    "Rations (iron, 7 days)": "Iron rations",
    "Rations (standard, 7 days)": "Standard rations",
}

# Between the words of an id, such as `top_shelf` or `top-shelf`.
_JOINTS = re.compile(r"_|(?<=[a-z])-(?=[a-z])")


def in_words(an_id: str) -> str:
    return _JOINTS.sub(" ", an_id)


def piece_name(item: Equipment) -> str:
    """The catalog names some things by the lot in which they are sold, such as "Torches (6)"."""
    return _PIECES.get(item.name) or (item.name.partition(" (")[0] if item.lot > 1 else item.name)


def item_name(state: State, item_id: str, name_of: Callable[[Equipment], str] = piece_name) -> str:
    """An unidentified item goes by its looks."""
    ordinary, enchantment = gear(state, item_id), state.enchantments.get(item_id)
    if not enchantment:
        return name_of(ordinary) if ordinary else item_id
    template = state.catalog.magic_items[enchantment.seems or enchantment.template_id]
    if enchantment.identified:
        return template.name
    return f"{name_of(ordinary) if ordinary else template.looks.capitalize()} (unidentified)"


def belongings(state: State, member: Member) -> dict[str, str]:
    """The names of a member's items and valuables, by their ids."""
    inventory = member.inventory
    item_ids = (*inventory.pack, *(each.item_id for each in inventory.equipped))
    names = {item_id: item_name(state, item_id) for item_id in item_ids}
    for valuable in inventory.valuables:
        names[valuable.instance_id] = f"{valuable.name or valuable.kind} ({valuable.value_gp:,} gp)"
    return names


def spell_name(state: State, spell_id: str, reverse: bool = False) -> str:
    spell = state.catalog.spells[spell_id]
    return (spell.reversed_name or f"{spell.name} (reversed)") if reverse else spell.name


def dungeon_name(state: State, dungeon_id: str) -> str:
    dungeon = next(each for each in state.world.adventure.dungeons if each.id == dungeon_id)
    return dungeon.name or in_words(dungeon.id)


def creature_name(state: State, creature: Member | Foe) -> str:
    """A monster goes by its group's label, and its number if it has company."""
    if creature.id in state.followers:
        return _among(creature, list(state.followers))
    if creature.id in state.party or not state.encounter:
        return creature.name
    group = group_of(state, creature)
    if group.summoned:
        return _among(creature, group.foe_ids)
    return f"{group.label} {group.foe_ids.index(creature.id) + 1}" if len(group.foe_ids) > 1 else group.label


def _among(ally: Member | Foe, ids: Sequence[str]) -> str:
    return f"{ally.name} (ally {ids.index(ally.id) + 1})" if len(ids) > 1 else ally.name


def price_in_words(state: State, price: Price) -> str:
    """Such as `12 gp, 5 sp, 2 Torch`. A magic item or a valuable in a price has its true name."""
    gp, cp = divmod(price.value_cp, GP)
    coins = [f"{count:,} {coin}" for count, coin in ((gp, "gp"), (cp // 10, "sp"), (cp % 10, "cp")) if count]
    items = [f"{each.quantity} " * (each.quantity > 1) + _wanted(state, each.item_id) for each in price.items]
    return ", ".join(coins + items)


def _wanted(state: State, item_id: str) -> str:
    if item := state.catalog.equipment.get(item_id):
        return piece_name(item)
    magic = state.catalog.magic_items.get(item_id)
    return magic.name if magic else state.world.valuable_names.get(item_id, "a valuable")
