"""The party's members, gear, XP and retainers."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.values import Amount, Id, Ids, Integer, Name, Quantity, SomeIds, Text, about
from delvelog.domain.commands.base import (
    Passport,
    PlayerCommand,
    RefereeCommand,
    check_coins,
    check_dice,
    check_either,
    once_typed,
)
from delvelog.domain.content.character import Character
from delvelog.domain.content.declaration import D20
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.terms import Ability, SaveCategory

Adjustment = Annotated[int, Meta(ge=-2, le=2)]
Recipient = Annotated[
    Id | None, about("A member's id, or in an adventure a selector. With null, it is left on the floor.")
]


OwnRoll = Annotated[D20, about("Under `own_dice`: what the player's own d20 showed.")]


class ReorderParty(PlayerCommand, tag="reorder_party"):
    """Set the marching order."""

    order: SomeIds


class SetPartyColumns(PlayerCommand, tag="set_party_columns"):
    """Stand at most this many abreast, or with null as many as there is room for."""

    columns: Integer | None = None


class ReadyItem(PlayerCommand, tag="ready_item"):
    """Take up a weapon or a shield among monsters, putting away whatever is in its way."""

    character_id: Id
    item_id: Id


class TakeItems(PlayerCommand, tag="take_items"):
    """Take coins, and one of each thing named, from a member who is dead or helpless."""

    character_id: Id
    from_id: Id
    item_ids: Ids = ()
    coins: Coins = Coins()

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class WakeMember(PlayerCommand, tag="wake_member"):
    """Slap a member out of a magical sleep."""

    character_id: Id
    target_id: Id


class EquipItem(PlayerCommand, tag="equip_item"):
    """Wear or wield something from the pack."""

    character_id: Id
    item_id: Id


class UnequipItem(PlayerCommand, tag="unequip_item"):
    """Put something back in the pack."""

    character_id: Id
    item_id: Id


class GiveItems(PlayerCommand, tag="give_items"):
    """Hand over coins, and one of each item or valuable named."""

    character_id: Id
    recipient_id: Id
    item_ids: Ids = ()
    coins: Coins = Coins()

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class HireRetainer(RefereeCommand, tag="hire_retainer"):
    """Roll for whether an applicant takes an offer. `offer_modifier` is how generous the referee finds it."""

    employer_id: Id
    character: Character
    wage_gp: Annotated[int, Meta(ge=0, le=10_000)] = 1
    share_percent: Annotated[int, Meta(ge=0, le=100)] = 50
    offer_modifier: Adjustment = 0


class CheckLoyalty(RefereeCommand, tag="check_loyalty"):
    """Test a retainer in peril. One who fails leaves."""

    character_id: Id
    modifier: Annotated[int, Meta(ge=-12, le=12)] = 0


class DismissRetainer(PlayerCommand, tag="dismiss_retainer"):
    """Pay a retainer off."""

    character_id: Id


class ChooseClass(PlayerCommand, tag="choose_class"):
    """Have a normal human who has earned XP take up a class, at its first level."""

    character_id: Id
    class_id: Id
    # An arcane caster's one starting spell.
    spell_ids: Ids = ()


class AddMember(RefereeCommand, tag="add_member"):
    """Bring a new character in at the back of the marching order."""

    character: Character


class BringMember(RefereeCommand, tag="bring_member"):
    """Bring in a character as `characters()` gives it, with all its goods. It keeps its id if that is free."""

    character: Character
    passport: Passport = None


class LeaveBehind(PlayerCommand, tag="leave_behind"):
    """Have a member wait in town, with its retainers, until it rejoins. It earns, eats and risks nothing."""

    character_id: Id


class Rejoin(PlayerCommand, tag="rejoin"):
    """Bring back a member who waits in town, at the back of the marching order."""

    character_id: Id


class GrantValuable(RefereeCommand, tag="grant_valuable", kw_only=True):
    """Give a member a gem or a piece of jewellery."""

    character_id: Recipient
    name: Name = ""
    value_gp: Annotated[Amount | None, about("Its worth in gold pieces. With null, that is rolled.")]
    kind: Literal["gem", "jewellery"] = "gem"
    weight_coins: Amount = 0
    id: Annotated[Name, about("What the adventure's wiring calls it, as an `item_id`.")] = ""


class SetCarryingTreasure(RefereeCommand, tag="set_carrying_treasure"):
    """Rule that a member carries enough treasure to be slowed under basic encumbrance, or take that back."""

    character_id: Id
    carrying: bool


class GrantItem(RefereeCommand, tag="grant_item"):
    """Put an item in a member's pack."""

    character_id: Recipient
    item_id: Id
    quantity: Quantity = 1
    spell_ids: Annotated[tuple[Id, ...], Meta(max_length=20), about("The spells on a scroll, if not rolled.")] = ()


class GrantCoins(RefereeCommand, tag="grant_coins"):
    """Put coins in a member's purse."""

    character_id: Recipient
    coins: Coins | None = None
    coins_dice: Annotated[Id | None, about("Dice for how many there are, in place of `coins`.")] = None
    denomination: Annotated[Literal["pp", "gp", "ep", "sp", "cp"], about("The coins that the dice count.")] = "gp"

    @once_typed
    def __post_init__(self) -> None:
        check_either(self, "coins", "coins_dice")
        check_coins(self.coins or Coins())
        if self.coins_dice:
            check_dice(self.coins_dice, 10**9)


class AwardXP(RefereeCommand, tag="award_xp"):
    """Award XP to one member, modified by prime requisites."""

    character_id: Id
    amount: Amount


class AdjustXP(RefereeCommand, tag="adjust_xp"):
    """Put a member's XP right, by exactly this much. Levels come and go with it. The players are told the reason."""

    character_id: Id
    amount: Annotated[int, Meta(ge=-(10**9), le=10**9)]
    reason: Text


class CheckAbility(RefereeCommand, tag="check_ability"):
    """Roll a d20, to equal a score or come under it. `modifier` is added to the roll: -4 is easy, and 4 difficult."""

    character_id: Id
    ability: Ability
    modifier: Annotated[int, Meta(ge=-20, le=20)] = 0
    roll: OwnRoll | None = None


class SavingThrow(RefereeCommand, tag="saving_throw"):
    """Have a member or a monster roll a save. What comes of it is for the referee to say."""

    character_id: Id
    category: SaveCategory
    modifier: Annotated[int, Meta(ge=-20, le=20)] = 0
    roll: OwnRoll | None = None


Shortfall = Literal["equipped", "no_valuable", "not_magic", "not_poured"]
# What is said in place of the line for `exploration.item.not_carried`, by its param `cause`.
SHORTFALLS: dict[Shortfall, str] = {
    "equipped": "{item} is already equipped.",
    "no_valuable": "{item} can't be sold: only gems and jewellery are bought in town.",
    "not_magic": "{item} is no magic item, and has no power to call on.",
    "not_poured": "No {item} lies on the floor here: drop a flask first.",
}
REJECTIONS = {
    "exploration.give.same_member": "The giver and the recipient are the same.",
    "exploration.item.not_carried": "There is not enough {item} for that.",
    "exploration.item.not_equipped": "{item} is not equipped.",
    "exploration.party.bad_columns": "The party can stand from 1 to {max_columns} abreast.",
    "exploration.take.source_able": "{character} can act, and must hand things over.",
    "exploration.take.source_petrified": "All that {character} carries is stone.",
    "exploration.wake.not_asleep": "{character} is in no magical sleep.",
    "party.class.bad_book": "That is no starting spell book: {reason}.",
    "exploration.party.bad_order": "The order must name every member once.",
    "items.equip.armour_forbidden": "That class wears no armour.",
    "items.equip.armour_not_allowed": "That class can't wear {item}.",
    "items.equip.not_equippable": "{item} can't be equipped.",
    "items.equip.not_usable": "That class can't use {item}.",
    "items.equip.shield_forbidden": "That class uses no shield.",
    "items.equip.two_handed_with_shield": "A shield can't be used with a two-handed weapon.",
    "items.equip.weapon_forbidden": "{item} is too big for that class.",
    "items.equip.weapon_not_allowed": "That class can't wield {item}.",
    "items.ring.hands_full": "Two rings are already worn.",
    "party.add.carries_instances": "A newcomer can't bring magic items or valuables.",
    "party.add.id_assigned": "A newcomer has no id yet.",
    "party.add.party_full": "A party has at most {limit} living members.",
    "party.add.under_effects": "A newcomer can't be under a condition or a modifier.",
    "party.class.not_due": "{character} is no normal human who has earned XP.",
    "party.class.not_open": "{character} can't take up the class {kind}.",
    "party.roster.employer_waits": "{character} waits with its employer, and rejoins with it.",
    "party.roster.full": "At most {limit:,} can wait in town.",
    "party.roster.last_member": "Without {character}, the party would have nobody alive.",
    "party.roster.not_waiting": "{character} is not waiting in town.",
    "party.roster.waiting": "{character} is waiting in town.",
    "retainer.hire.employer_is_retainer": "{character} is a retainer, and hires nobody.",
    "retainer.hire.level_too_high": "A retainer can't be above the employer's level, {limit}.",
    "retainer.hire.too_many": "The employer's Charisma allows only {limit} retainer(s).",
    "retainer.not_a_retainer": "{character} is no retainer.",
    "session.command.member_incapacitated": "{character} can't act.",
    "session.command.no_living_members": "Nobody is able to.",
    "session.command.scroll_spells": "{item} can't hold those spells.",
    "session.command.valuable_id": "{item} is the id of an item, or one that the engine gives.",
    "session.grant.no_floor": "In town, a grant needs a member to take it.",
    "session.command.unknown_item": "There is no item {item}.",
    "session.command.unknown_member": "There is no member {character}.",
}
