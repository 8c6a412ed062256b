"""The referee's hand in the world."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.character import Character
from delvelog.domain.commands.base import RefereeCommand, check_coins, once_typed
from delvelog.domain.dice import parse_dice
from delvelog.domain.errors import InputError
from delvelog.domain.goods import Coins
from delvelog.domain.grid import Direction
from delvelog.domain.values import (
    DAY,
    MAX_MONSTERS,
    ROUNDS,
    Amount,
    Frozen,
    Id,
    Integer,
    Positive,
    Quantity,
    TimeUnit,
)

MonsterCount = Annotated[int, Meta(ge=1, le=MAX_MONSTERS)]
LONGEST_ADVANCE = 3653 * DAY


class Location(Frozen):
    """Town, or a cell of a dungeon."""

    kind: Literal["town", "dungeon"]
    dungeon_id: Id | None = None
    level_number: Integer | None = None
    position: tuple[Integer, Integer] | None = None
    facing: Direction | None = None


class AddMember(RefereeCommand, tag="add_member"):
    """Bring a new character in at the back of the marching order."""

    character: Character


class GrantItem(RefereeCommand, tag="grant_item"):
    """Put an item in a member's pack."""

    character_id: Id
    item_id: Id
    quantity: Quantity = 1


class GrantCoins(RefereeCommand, tag="grant_coins"):
    """Put coins in a member's purse."""

    character_id: Id
    coins: Coins

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class AwardXP(RefereeCommand, tag="award_xp"):
    """Award XP to one member, modified by prime requisites."""

    character_id: Id
    amount: Amount


class SpawnMonsters(RefereeCommand, tag="spawn_monsters", kw_only=True):
    """Open an encounter, with either `count_dice` or `count_fixed` monsters."""

    template_id: Id
    count_dice: Id | None = None
    count_fixed: MonsterCount | None = None
    distance_feet: Amount

    @once_typed
    def __post_init__(self) -> None:
        if (self.count_dice is None) == (self.count_fixed is None):
            raise InputError("give either `count_dice` or `count_fixed`")
        _check_count(self.count_dice)


class SpawnNpcParty(RefereeCommand, tag="spawn_npc_party", kw_only=True):
    """Open an encounter with a party of adventurers."""

    party_kind: Literal["basic", "expert"]
    count_dice: Id | None = None
    distance_feet: Amount

    @once_typed
    def __post_init__(self) -> None:
        _check_count(self.count_dice)


class SetDoorState(RefereeCommand, tag="set_door_state"):
    """Change any door. What is left out stays as it is."""

    dungeon_id: Id
    level_number: Positive
    x: Integer
    y: Integer
    direction: Direction
    open: bool | None = None
    wedged: bool | None = None
    discovered: bool | None = None
    unlocked: bool | None = None


class PlaceParty(RefereeCommand, tag="place_party"):
    """Put the party somewhere, setting off no trap or encounter."""

    location: Location

    @once_typed
    def __post_init__(self) -> None:
        place = self.location
        given = {each is not None for each in (place.dungeon_id, place.level_number, place.position, place.facing)}
        if given != {place.kind == "dungeon"}:
            raise InputError("a dungeon location has dungeon_id, level_number, position and facing; a town has none")


class AdvanceTime(RefereeCommand, tag="advance_time"):
    """Move the clock on, without wandering monsters. Turns and days end where a turn does."""

    n: Amount
    unit: TimeUnit

    @once_typed
    def __post_init__(self) -> None:
        if self.n * ROUNDS[self.unit] > LONGEST_ADVANCE:
            raise InputError("longer than the limit of 10 years")


class RollDice(RefereeCommand, tag="roll_dice"):
    """Roll dice on the record."""

    expression: Id

    @once_typed
    def __post_init__(self) -> None:
        parse_dice(self.expression)


def _check_count(dice: str | None) -> None:
    if dice and parse_dice(dice).most > MAX_MONSTERS:
        raise InputError("could be more than the limit of 1,000 monsters")
