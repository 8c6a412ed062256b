"""What every command has."""

from delvelog.domain.errors import InputError
from delvelog.domain.goods import Coins
from delvelog.domain.values import Terse, Text, tag_of


class Command(Terse, tag_field="command_type", kw_only=True):
    # Whose idea it was. It is logged, and no rule reads it.
    source: Text | None = None

    @property
    def command_type(self) -> str:
        return tag_of(type(self))


class PlayerCommand(Command):
    """One that a seat may send."""


class RefereeCommand(Command):
    """One that a seat may not send."""


def check_coins(coins: Coins) -> None:
    if coins.count > 10**9:
        raise InputError("more than the limit of 1,000,000,000 coins")
