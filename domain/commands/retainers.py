"""Hiring, testing and parting with retainers."""

from typing import Annotated

from msgspec import Meta

from delvelog.domain.character import Character
from delvelog.domain.commands.base import PlayerCommand, RefereeCommand
from delvelog.domain.values import Id

Adjustment = Annotated[int, Meta(ge=-2, le=2)]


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
    modifier: Adjustment = 0


class DismissRetainer(PlayerCommand, tag="dismiss_retainer"):
    """Pay a retainer off."""

    character_id: Id
