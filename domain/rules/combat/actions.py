"""A checked declaration, and its place in the round."""

from collections.abc import Callable
from enum import IntEnum

from delvelog.domain.base.values import Frozen
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.casts import Casting
from delvelog.domain.state import Member


class Phase(IntEnum):
    # Before the party moves: the blow of one who is about to withdraw.
    PARTING = 0
    MISSILES = 1
    MAGIC = 2
    MELEE = 3
    # After the other side, whoever won initiative.
    SLOW = 4


class Action(Frozen):
    actor: Member
    phase: Phase
    perform: Callable[[Play], None]
    # A spell is lost when its caster is stopped, so it is performed come what may.
    spell: Casting | None = None
