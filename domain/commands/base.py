"""What every command has."""

from collections.abc import Callable
from typing import Annotated, ClassVar, TypeVar

from delvelog.domain.base.dice import check_spacing, parse_dice
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Terse, Text, about, tag_of
from delvelog.domain.content.goods import Coins

Passport = Annotated[Text | None, about("Given by a transfer, to tell the character from any copy of its sheet.")]


class Command(Terse, tag_field="command_type", kw_only=True):
    # Whose idea it was. It is logged, and no rule reads it.
    source: Text | None = None
    # Whether it is no part of play, and so stays in force through an undo.
    never_undone: ClassVar[bool] = False
    # Whether a seat may send it, in some form.
    open_to_seats: ClassVar[bool] = False

    @property
    def command_type(self) -> str:
        return tag_of(type(self))

    @property
    def is_public(self) -> bool:
        """Whether players are shown it, and who sent it."""
        return self.open_to_seats


class PlayerCommand(Command):
    """One that a seat may send."""

    open_to_seats = True


class RefereeCommand(Command):
    """One that a seat may not send."""


C = TypeVar("C", bound=Command)


def once_typed(check: Callable[[C], None]) -> Callable[[C], None]:
    """For `__post_init__`. Built in Python, a field can hold anything, and `parse_command` will say what is wrong."""

    def __post_init__(command: C) -> None:
        try:  # noqa: SIM105 (`suppress` would slow the reading of a log)
            check(command)
        except (AttributeError, KeyError, TypeError):
            pass

    return __post_init__


def check_coins(coins: Coins) -> None:
    if coins.count > 10**9:
        raise InputError("more than the limit of 1,000,000,000 coins")


def check_dice(expression: str, most: int) -> None:
    check_spacing(expression)
    if parse_dice(expression).most > most:
        raise InputError(f"the dice could come to more than the limit of {most:,}")


def check_either(command: Command, one: str, other: str) -> None:
    if (getattr(command, one) is None) == (getattr(command, other) is None):
        raise InputError(f"give either `{one}` or `{other}`")
