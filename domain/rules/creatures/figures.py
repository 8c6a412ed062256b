"""What can be read off a creature: its conditions, figures and gear."""

from delvelog.domain.content.rows.classes import CharacterClass, Rank
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.rows.monster_powers import MonsterPowers
from delvelog.domain.content.rows.monsters import Defences, Monster
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.terms import Ability, Condition, SaveCategory
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.play import require
from delvelog.domain.state import Creature, Foe, Member, State

HELPLESS: frozenset[Condition] = frozenset({"paralysed", "asleep", "petrified", "unconscious"})
# With one of these a creature can defend itself, but does not choose what it does.
DISTRACTED: frozenset[Condition] = HELPLESS | {"afraid", "turned", "stunned", "entranced", "confused"}
ROOTED: frozenset[Condition] = HELPLESS | {"entangled", "stunned", "swallowed"}
UNARMOURED = 9

_UNDEFENDED, _NO_POWERS = Defences(), MonsterPowers()


def conditions(creature: Creature) -> tuple[Condition, ...]:
    lasting = tuple(dict.fromkeys(effect.condition for effect in creature.effects if effect.condition))
    return lasting if creature.current_hp else ("dead", *lasting)


# Every blow asks these many times, and a bare loop is thrice as fast as a comprehension.
def has(creature: Creature, condition: Condition) -> bool:
    for effect in creature.effects:  # noqa: SIM110
        if effect.condition == condition:
            return True
    return False


def trait(creature: Creature, name: Trait) -> int:
    total = 0
    for effect in creature.effects:
        if name in effect.traits:
            total += effect.traits[name]
    return total


def best(creature: Creature, name: Trait) -> int:
    """For a trait that sets a figure, where `trait` is for one that adds to it."""
    most = 0
    for effect in creature.effects:
        if name in effect.traits:
            most = max(most, effect.traits[name])
    return most


def hit_points(creature: Creature) -> int:
    """As a sheet shows them: 0 or less for one whom a house rule has spared."""
    return creature.current_hp - trait(creature, "below")


def is_past_healing(creature: Creature) -> bool:
    """Whether nothing raises its hit points, as with one who was lately raised from the dead."""
    return trait(creature, "no_healing") > 0 and trait(creature, "no_cures") > 0


def can_act(creature: Creature) -> bool:
    for effect in creature.effects:
        if effect.condition in DISTRACTED or (effect.bound and effect.condition == "charmed"):
            return False
    return creature.current_hp > 0


def is_able(creature: Creature) -> bool:
    for effect in creature.effects:
        if effect.condition in HELPLESS:
            return False
    return creature.current_hp > 0


def is_mobile(creature: Creature) -> bool:
    for effect in creature.effects:
        if effect.condition in ROOTED or "barred" in effect.traits:
            return False
    return creature.current_hp > 0


def is_flesh(creature: Creature) -> bool:
    """Neither dead nor stone: still someone to fight."""
    return creature.current_hp > 0 and not (creature.effects and has(creature, "petrified"))


def class_of(state: State, member: Member) -> CharacterClass:
    return state.catalog.classes[member.class_id]


def rank_of(state: State, member: Member) -> Rank:
    return state.catalog.classes[member.class_id].ranks[max(0, member.level - 1)]


def kind_of(state: State, foe: Foe) -> Monster:
    return state.catalog.monsters[foe.template_id]


def true_form(state: State, foe: Foe) -> Monster:
    """Its kind before any change of form."""
    was = next((effect.kind for effect in foe.effects if "true_form" in effect.traits), foe.template_id)
    return state.catalog.monsters.get(was) or kind_of(state, foe)


def powers_of(state: State, foe: Foe) -> MonsterPowers:
    return state.catalog.monster_powers.get(foe.template_id, _NO_POWERS)


def half_dice(state: State, creature: Member | Foe) -> int:
    """Hit Dice or levels, counted in halves so that 4+1 Hit Dice come between 4 and 5."""
    if isinstance(creature, Member):
        return max(1, 2 * creature.level)
    kind = kind_of(state, creature)
    return max(1, 2 * (kind.hit_dice + trait(creature, "hit_dice")) + (kind.hp_bonus > 0))


def score(member: Member, ability: Ability) -> int:
    if ability == "str" and member.effects:
        return (best(member, "strength") or member.scores[ability]) - trait(member, "strength_lost")
    return member.scores[ability]


def bonus(member: Member, ability: Ability) -> int:
    return arithmetic.modifier(score(member, ability) if member.effects else member.scores[ability])


def tags(state: State, creature: Member | Foe) -> tuple[str, ...]:
    return kind_of(state, creature).tags if isinstance(creature, Foe) else ("person", "intelligent", creature.race)


def kinds(state: State, creature: Member | Foe) -> set[str]:
    """All that a power may ask a creature to be."""
    if isinstance(creature, Foe):
        its = {
            creature.template_id,
            *powers_of(state, creature).kinds,
            *(["spell_user"] if creature.memorized_spells else []),
        }
    elif tradition := class_of(state, creature).magic:
        its = {tradition, "spell_user"}
    else:
        its = set() if rank_of(state, creature).skills else {"warrior"}
    return its.union(tags(state, creature), (["flying"] if trait(creature, "aloft") else []))


def defences(state: State, creature: Member | Foe) -> Defences:
    return kind_of(state, creature).defences if isinstance(creature, Foe) else _UNDEFENDED


def gear(state: State, item_id: str) -> Equipment | None:
    """An item's figures. A magic weapon or suit has its ordinary kind's; other magic items have none."""
    if enchantment := state.enchantments.get(item_id):
        return state.catalog.equipment.get(enchantment.base_item_id or "")
    if item_id in state.templates:
        return state.templates[item_id].as_row()
    return state.catalog.equipment.get(item_id)


def wielded_weapons(state: State, member: Member) -> dict[str, Equipment]:
    """Magic ones first, since whoever equips one means to use it."""
    wielded = sorted(member.inventory.in_slot("wielded"), key=lambda each: each not in state.enchantments)
    return {each: weapon for each in wielded if (weapon := gear(state, each))}


def plus(state: State, item_id: str) -> int:
    """The bonus of a magic weapon or suit, and nothing for any other item."""
    enchantment = state.enchantments.get(item_id)
    return state.catalog.magic_items[enchantment.template_id].bonus - enchantment.tarnish if enchantment else 0


def armour_class(state: State, creature: Member | Foe, *, shielded: bool = True, melee: bool = True) -> int | None:
    """None for a monster that needs no hit roll."""
    if isinstance(creature, Foe):
        printed = kind_of(state, creature).ac
        return None if printed is None else printed - trait(creature, "ac")
    suit, shield = UNARMOURED, 0
    for each in creature.inventory.equipped:
        if each.slot == "armour" and (item := gear(state, each.item_id)):
            suit = item.ac - (_proven(state, creature, each.item_id) if state.enchantments else 0)
        elif each.slot == "shield" and shielded and (item := gear(state, each.item_id)):
            shield = item.ac + (_proven(state, creature, each.item_id) if state.enchantments else 0)
    if not creature.effects:
        return suit - shield - bonus(creature, "dex")
    marks = {name for effect in creature.effects for name in effect.traits}
    armour = (UNARMOURED if "unarmoured" in marks else suit - shield) - bonus(creature, "dex")
    if "shield" in marks:
        armour = min(armour, 4 if melee else 2)
    return -2 if "gaseous" in marks else armour - trait(creature, "ac")


def _proven(state: State, wearer: Member, item_id: str) -> int:
    """A battle identifies what the party wears, and until then a sheet must not give it away."""
    enchantment = state.enchantments.get(item_id)
    return plus(state, item_id) if enchantment and (enchantment.identified or wearer.id in state.foes) else 0


def thac0(state: State, creature: Member | Foe) -> int:
    own = kind_of(state, creature).thac0 if isinstance(creature, Foe) else rank_of(state, creature).thac0
    return min(own, best(creature, "thac0") or own) if creature.effects else own


def save_needed(state: State, creature: Member | Foe, category: SaveCategory) -> int:
    return (kind_of(state, creature) if isinstance(creature, Foe) else rank_of(state, creature)).saves[category]


def named_member(state: State, character_id: str) -> Member:
    require(character_id not in state.waiting, "party.roster.waiting", character=character_id)
    return require(state.party.get(character_id), "session.command.unknown_member", character=character_id)


def able_member(state: State, character_id: str) -> Member:
    member = named_member(state, character_id)
    require(_is_up(member), "session.command.member_incapacitated", character=character_id)
    return member


def fit_member(state: State, character_id: str) -> Member:
    """One who is well enough to use the skills of a class."""
    member = able_member(state, character_id)
    require(not trait(member, "sick"), "session.command.member_incapacitated", character=character_id)
    return member


def able_members(state: State) -> list[Member]:
    """For a deed of the whole party, which someone must be there to do."""
    return require([each for each in state.party.values() if _is_up(each)], "session.command.no_living_members")


def _is_up(member: Member) -> bool:
    return is_able(member) and not has(member, "stunned")
