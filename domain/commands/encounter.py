"""Meeting monsters, and fighting them."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.commands.base import PlayerCommand
from delvelog.domain.values import MAX_LIST, Id, Ids, Terse


class Parley(PlayerCommand, tag="parley"):
    """Talk, for a new reaction roll with the speaker's Charisma."""

    character_id: Id


class Evade(PlayerCommand, tag="evade"):
    """Leave or flee before a battle begins, perhaps dropping bait."""

    drop: Literal["none", "treasure", "food"] = "none"


class Wait(PlayerCommand, tag="wait"):
    """Let a round pass, or keep running in a pursuit."""


class EngageBattle(PlayerCommand, tag="engage_battle"):
    """Begin the fight."""


class BattleDeclaration(Terse):
    """What one member does this round. An attack with no `weapon_id` is unarmed."""

    character_id: Id
    action: Literal["attack", "cast", "turn_undead", "move", "use_item", "hold"]
    target_group_id: Id | None = None
    weapon_id: Id | None = None
    spell_id: Id | None = None
    spell_mode: Id | None = None
    reversed: bool = False
    targets: Ids = ()
    move: Literal["close", "fighting_withdrawal", "retreat"] | None = None
    # The item to use or, in an attack, the magic ammunition to shoot.
    item_id: Id | None = None
    # Safe from a gaze this round, at -4 to hit and +2 to be hit.
    avert_eyes: bool = False


class ResolveBattleRound(PlayerCommand, tag="resolve_battle_round"):
    """Fight a round, with one declaration for each of the view's `encounter.declarers`."""

    declarations: Annotated[tuple[BattleDeclaration, ...], Meta(max_length=MAX_LIST)] = ()
