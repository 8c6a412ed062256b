"""What a member means to do in a round of battle. Commands, events and the state all hold these."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.values import Id, Ids, Terse, about

BattleAction = Literal[
    "attack", "cast", "turn_undead", "move", "use_item", "hold", "hide", "give_item", "wake", "ready_item"
]
GazeDefense = Literal["avert_eyes", "mirror"]
BattleMove = Literal["close", "fighting_withdrawal", "retreat"]


D20 = Annotated[int, Meta(ge=1, le=20)]


class OwnRolls(Terse):
    """What a player's own dice showed, before any bonus. The engine rolls what is left out."""

    attack: D20 | None = None
    damage: Annotated[int, Meta(ge=-1_000, le=1_000_000)] | None = None


class BattleDeclaration(Terse):
    """What one member does this round. An attack with no `weapon_id` uses a wielded weapon, unless it is `unarmed`."""

    character_id: Id
    action: BattleAction
    target_group_id: Id | None = None
    weapon_id: Id | None = None
    spell_id: Id | None = None
    spell_mode: Id | None = None
    reversed: bool = False
    targets: Ids = ()
    move: BattleMove | None = None
    # The item to use or, in an attack, the magic or silver ammunition to shoot.
    item_id: Id | None = None
    # Safe from a gaze this round, at -4 to hit and +2 to be hit.
    avert_eyes: bool = False
    # A thief's blow from behind, which is an ordinary one if the foe turns out to be aware.
    back_stab: bool = False
    # Wait with a spear or pole arm set, for double damage if the foe closes this round.
    brace: bool = False
    gaze_defense: Annotated[
        GazeDefense | None, about("`avert_eyes` is as that field. A mirror keeps off a gaze too, at -1 to hit.")
    ] = None
    replacement_id: Annotated[
        Id | None, about("With a move back: the member trades places with this one, and the party stays.")
    ] = None
    unarmed: bool = False
    splinter: Annotated[bool, about("Under `shield_splinter`: give up the shield to stop the first blow.")] = False
    rolls: Annotated[OwnRolls | None, about("Under `own_dice`, for an attack.")] = None

    @property
    def averts_eyes(self) -> bool:
        return self.gaze_defense == "avert_eyes" or (self.avert_eyes and not self.gaze_defense)

    @property
    def trades_places(self) -> bool:
        return self.action == "move" and self.move != "close" and self.replacement_id is not None
