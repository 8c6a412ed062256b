"""How the referee carries out a ruling or mends a mistake."""

from delvelog.domain.commands.base import RefereeCommand, check_coins, once_typed
from delvelog.domain.goods import Coins
from delvelog.domain.values import Condition, Id, Positive, Quantity


class DealDamage(RefereeCommand, tag="deal_damage"):
    """Take hit points from a member or a monster, whatever its defences."""

    target_id: Id
    amount: Positive


class Heal(RefereeCommand, tag="heal"):
    """Give hit points back to a living member or monster."""

    target_id: Id
    amount: Positive


class SetCondition(RefereeCommand, tag="set_condition"):
    """Put a condition on a member or a monster, for some rounds or until it is cleared."""

    target_id: Id
    condition: Condition
    rounds: Positive | None = None


class ClearCondition(RefereeCommand, tag="clear_condition"):
    """End a condition. Clearing `dead` brings its bearer back with one hit point."""

    target_id: Id
    condition: Condition


class TakeItem(RefereeCommand, tag="take_item"):
    """Take an item or a valuable out of play."""

    character_id: Id
    item_id: Id
    quantity: Quantity = 1


class TakeCoins(RefereeCommand, tag="take_coins"):
    """Take coins out of play."""

    character_id: Id
    coins: Coins

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class RemoveMember(RefereeCommand, tag="remove_member"):
    """Take a member, living or dead, out of the party with all that it carries."""

    character_id: Id


class EndEncounter(RefereeCommand, tag="end_encounter"):
    """End an encounter. With `defeated`, the monsters still standing count as beaten."""

    defeated: bool = False
