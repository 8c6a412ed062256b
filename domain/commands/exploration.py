"""Getting about a dungeon."""

from typing import Literal

from delvelog.domain.commands.base import PlayerCommand
from delvelog.domain.grid import Direction
from delvelog.domain.values import Id

SearchKind = Literal["secret_doors", "room_traps", "construction"]


class EnterDungeon(PlayerCommand, tag="enter_dungeon"):
    """Travel from town to a dungeon's entrance."""

    dungeon_id: Id


class TravelToTown(PlayerCommand, tag="travel_to_town"):
    """Go home from the entrance, and earn the adventure's XP."""


class MoveParty(PlayerCommand, tag="move_party"):
    """Step one cell."""

    direction: Direction


class TurnParty(PlayerCommand, tag="turn_party"):
    """Face another way."""

    facing: Direction


class UseStairs(PlayerCommand, tag="use_stairs"):
    """Take the stairs, trapdoor or chute on this cell."""


class OpenDoor(PlayerCommand, tag="open_door"):
    """Open a door that is neither stuck nor locked."""

    direction: Direction


class CloseDoor(PlayerCommand, tag="close_door"):
    """Close an open door."""

    direction: Direction


class ForceDoor(PlayerCommand, tag="force_door"):
    """Put a shoulder to a stuck door, noisily."""

    direction: Direction
    character_id: Id


class WedgeDoor(PlayerCommand, tag="wedge_door"):
    """Spend an iron spike, so that a door can't swing shut."""

    direction: Direction


class ListenAtDoor(PlayerCommand, tag="listen_at_door"):
    """Listen, once for each character and door."""

    direction: Direction
    character_id: Id


class PickLock(PlayerCommand, tag="pick_lock"):
    """Have a thief spend a turn on a lock."""

    direction: Direction
    character_id: Id


class Search(PlayerCommand, tag="search"):
    """Spend a turn searching this cell, once for each character and kind."""

    character_id: Id
    kind: SearchKind


class InspectTreasure(PlayerCommand, tag="inspect_treasure"):
    """Have a thief spend a turn looking for a trap on a cache."""

    character_id: Id
    feature_id: Id


class RemoveTreasureTrap(PlayerCommand, tag="remove_treasure_trap"):
    """Have a thief spend a turn on a trap that was found. Failure springs it."""

    character_id: Id
    feature_id: Id


class TakeTreasure(PlayerCommand, tag="take_treasure"):
    """Spend a turn emptying a cache, or the `pile` on this cell, into one pack or everyone's."""

    feature_id: Id
    recipient_id: Id | None = None


class LightSource(PlayerCommand, tag="light_source"):
    """Light a torch, a lantern, or a flask of oil dropped on this cell."""

    character_id: Id
    item_id: Id


class ExtinguishSource(PlayerCommand, tag="extinguish_source"):
    """Put out a character's lights. What is left of them is lost."""

    character_id: Id


class Rest(PlayerCommand, tag="rest"):
    """Rest for a turn, a night, or a day that heals."""

    kind: Literal["turn", "night", "day"]
