"""What can be read off a creature: its conditions, figures and gear."""

from delvelog.domain.catalog.classes import CharacterClass, Rank, classes
from delvelog.domain.catalog.equipment import Equipment
from delvelog.domain.catalog.monsters import Defences, Monster
from delvelog.domain.rules import tables
from delvelog.domain.rules.play import require
from delvelog.domain.state import Creature, Foe, Member, State
from delvelog.domain.values import Ability, Condition, SaveCategory

HELPLESS: frozenset[Condition] = frozenset({"paralysed", "asleep", "petrified"})
UNARMOURED = 9

_UNDEFENDED = Defences()


def conditions(creature: Creature) -> tuple[Condition, ...]:
    lasting = tuple(dict.fromkeys(effect.condition for effect in creature.effects if effect.condition))
    return lasting if creature.current_hp else ("dead", *lasting)


def has(creature: Creature, condition: Condition) -> bool:
    return any(effect.condition == condition for effect in creature.effects) if creature.effects else False


def trait(creature: Creature, name: str) -> int:
    return sum([effect.traits.get(name, 0) for effect in creature.effects]) if creature.effects else 0


def is_able(creature: Creature) -> bool:
    for effect in creature.effects:
        if effect.condition in HELPLESS:
            return False
    return creature.current_hp > 0


def is_mobile(creature: Creature) -> bool:
    return is_able(creature) and not has(creature, "entangled")


def is_flesh(creature: Creature) -> bool:
    """Neither dead nor stone: still someone to fight."""
    return creature.current_hp > 0 and not has(creature, "petrified")


def class_of(member: Member) -> CharacterClass:
    return classes()[member.class_id]


def rank_of(member: Member) -> Rank:
    return classes()[member.class_id].ranks[member.level - 1]


def kind_of(state: State, foe: Foe) -> Monster:
    return state.world.monsters[foe.template_id]


def bonus(member: Member, ability: Ability) -> int:
    return tables.modifier(member.scores[ability])


def tags(state: State, creature: Member | Foe) -> tuple[str, ...]:
    return kind_of(state, creature).tags if isinstance(creature, Foe) else ("person", "intelligent", creature.race)


def defences(state: State, creature: Member | Foe) -> Defences:
    return kind_of(state, creature).defences if isinstance(creature, Foe) else _UNDEFENDED


def gear(state: State, item_id: str) -> Equipment | None:
    """An item's figures. A magic weapon or suit has its ordinary kind's; other magic items have none."""
    if enchantment := state.enchantments.get(item_id):
        return state.world.equipment.get(enchantment.base_item_id or "")
    if item_id in state.templates:
        return state.templates[item_id].as_row()
    return state.world.equipment.get(item_id)


def armour_class(state: State, creature: Member | Foe, *, shielded: bool = True) -> int | None:
    """None for a monster that needs no hit roll."""
    if isinstance(creature, Foe):
        printed = kind_of(state, creature).ac
        return None if printed is None else printed - trait(creature, "ac")
    suit, shield = UNARMOURED, 0
    for each in creature.inventory.equipped:
        if each.slot == "armour" and (item := gear(state, each.item_id)):
            suit = item.ac
        elif each.slot == "shield" and shielded and (item := gear(state, each.item_id)):
            shield = item.ac
    return suit - shield - bonus(creature, "dex") - trait(creature, "ac")


def thac0(state: State, creature: Member | Foe) -> int:
    return kind_of(state, creature).thac0 if isinstance(creature, Foe) else rank_of(creature).thac0


def save_needed(state: State, creature: Member | Foe, category: SaveCategory) -> int:
    return (kind_of(state, creature) if isinstance(creature, Foe) else rank_of(creature)).saves[category]


def named_member(state: State, character_id: str) -> Member:
    return require(state.party.get(character_id), "session.command.unknown_member", character=character_id)


def able_member(state: State, character_id: str) -> Member:
    member = named_member(state, character_id)
    require(is_able(member), "session.command.member_incapacitated", character=character_id)
    return member
