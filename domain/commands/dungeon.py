"""Getting about a dungeon."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import Direction
from delvelog.domain.base.hexes import Hex
from delvelog.domain.base.values import Amount, Frozen, Id, Ids, Integer, Positive, Prose, SomeIds, about
from delvelog.domain.commands.base import (
    PlayerCommand,
    RefereeCommand,
    check_coins,
    check_dice,
    check_either,
    once_typed,
)
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.goods import Coins
from delvelog.domain.content.hazards import TrapEffect
from delvelog.domain.content.terms import DAY, ROUNDS, TimeUnit

SearchKind = Literal["secret_doors", "room_traps", "construction"]
Skill = Literal["hide", "move_silently", "climb", "pick_pockets"]
TrapSetting = Literal["armed", "disarmed", "sprung"]
LONGEST_ADVANCE = 3653 * DAY


class EnterDungeon(PlayerCommand, tag="enter_dungeon"):
    """Travel from town to a dungeon's entrance; or, on a map, go in from its hex."""

    dungeon_id: Id


class TravelToTown(PlayerCommand, tag="travel_to_town"):
    """Go home from the entrance, or from anywhere after a victory, and earn the trip's XP."""


class EndExpedition(PlayerCommand, tag="end_expedition"):
    """Earn the XP of a trip that is still open in town, as `place_party` can leave one."""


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
    """Have a thief spend a turn on a trap that was found. Unless the ruleset says otherwise, failure springs it."""

    character_id: Id
    feature_id: Id


class TakeTreasure(PlayerCommand, tag="take_treasure"):
    """Spend a turn emptying a cache, or the `pile` on this cell, into one pack or everyone's."""

    feature_id: Id
    recipient_id: Id | None = None


class Interact(PlayerCommand, tag="interact"):
    """Use a feature on this cell or in town, such as a lever or a person. The adventure's triggers say what it does."""

    character_id: Annotated[Id | None, about("With null, it is the first member who can act.")]
    feature_id: Id
    use_id: Annotated[Id | None, about("Which of its uses, if it offers several.")] = None


class UseSkill(PlayerCommand, tag="use_skill"):
    """Spend a round on a thief's skill, or a halfling's hiding. `target_id` is whose pocket is picked."""

    character_id: Id
    skill: Skill
    target_id: Id | None = None


class TakeFromBody(PlayerCommand, tag="take_from_body"):
    """Take what a dead member carried, into one pack or everyone's. In town, what it banked comes too."""

    character_id: Id
    recipient_id: Id | None = None


class LightSource(PlayerCommand, tag="light_source"):
    """Light a torch, a lantern, or a flask of oil dropped on this cell."""

    character_id: Id
    item_id: Id
    until_lit: Annotated[bool, about("Go on striking the tinder box, for a turn at most.")] = False


class ExtinguishSource(PlayerCommand, tag="extinguish_source"):
    """Put out a character's lights. What is left of them is lost."""

    character_id: Id


class Rest(PlayerCommand, tag="rest"):
    """Rest for a turn, a night, or a day that heals."""

    kind: Literal["turn", "night", "day"]
    hidden: Annotated[bool, about("The party lies low, so that wandering monsters are less likely.")] = False
    days: Annotated[int, Meta(ge=1, le=28), about("Each further day is a follow-up, unless something stops it.")] = 1

    def __post_init__(self) -> None:
        if self.days != 1 and self.kind != "day":
            raise InputError("only a rest of the kind `day` lasts several `days`")


class DropItems(PlayerCommand, tag="drop_items"):
    """Leave things on this cell, or behind the party as bait in a pursuit."""

    character_id: Id
    item_ids: Ids = ()
    coins: Coins = Coins()

    @once_typed
    def __post_init__(self) -> None:
        check_coins(self.coins)


class Location(Frozen):
    """Town, the wilderness, or a cell of a dungeon."""

    kind: Literal["town", "dungeon", "wilderness"]
    dungeon_id: Id | None = None
    level_number: Integer | None = None
    position: tuple[Integer, Integer] | None = None
    facing: Direction | None = None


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
    unstuck: bool | None = None
    held_turns: Annotated[int, Meta(ge=0, le=100_000)] | None = None
    hold_caster_level: Annotated[int, Meta(ge=1, le=36)] | None = None
    wizard_lock_level: Annotated[int, Meta(ge=0, le=36)] | None = None


class SetTrapState(RefereeCommand, tag="set_trap_state"):
    """Arm or disarm the trap of an area or a feature, or mark it as sprung. Nobody is hurt."""

    dungeon_id: Id
    level_number: Positive
    state: TrapSetting
    area_id: Id | None = None
    feature_id: Id | None = None
    witnessed: bool = True

    def __post_init__(self) -> None:
        check_either(self, "area_id", "feature_id")


class SetHiddenState(RefereeCommand, tag="set_hidden_state"):
    """Mark a hidden cache, or the hidden transition on a cell, as found; or hide it again."""

    dungeon_id: Id
    level_number: Positive
    found: bool
    feature_id: Id | None = None
    x: Integer | None = None
    y: Integer | None = None
    side: Direction | None = None

    def __post_init__(self) -> None:
        if not (self.x is None) == (self.y is None) == (self.feature_id is not None):
            raise InputError("give either `feature_id`, or `x` and `y`")


class ResolveArea(RefereeCommand, tag="resolve_area"):
    """Send a keyed room's monsters away for good. They earn no XP, and leave their hoard only if they were met."""

    dungeon_id: Id
    level_number: Positive
    area_id: Id


class ApplyHazard(RefereeCommand, tag="apply_hazard"):
    """Strike members with a trap's effect, where there is no trap. Players are told the `text` first."""

    character_ids: SomeIds
    effect: TrapEffect
    text: Prose = ""

    @once_typed
    def __post_init__(self) -> None:
        faults = Faults()
        faults.unless_effect(self.effect, "effect")
        if faults:
            raise InputError(f"`{faults[0].path}`: {faults[0].problem}")


class LiftModifier(RefereeCommand, tag="lift_modifier"):
    """End the curse or boon that a trap or a hazard left."""

    character_ids: SomeIds
    modifier_id: Id


class PlaceParty(RefereeCommand, tag="place_party"):
    """Put the party somewhere, setting off no trap or encounter. Leaving town opens a trip, and coming back ends it."""

    location: Location
    ends_expedition: Annotated[
        bool | None, about("For town: true ends the trip with its XP, after any encounter. False leaves it open.")
    ] = None
    hex: Annotated[Hex | None, about("For the wilderness.")] = None
    town_id: Annotated[Id | None, about("For a town of the setting other than the adventure's own.")] = None

    @once_typed
    def __post_init__(self) -> None:
        place = self.location
        given = {each is not None for each in (place.dungeon_id, place.level_number, place.position, place.facing)}
        if given != {place.kind == "dungeon"}:
            raise InputError("a dungeon location has dungeon_id, level_number, position and facing; a town has none")
        if (self.hex is None) == (place.kind == "wilderness") or (self.town_id and place.kind != "town"):
            raise InputError("a place in the wilderness has a `hex`, and only a town has a `town_id`")
        if self.ends_expedition and place.kind != "town":
            raise InputError("only a move to town ends a trip")


class AdvanceTime(RefereeCommand, tag="advance_time"):
    """Move the clock on, without wandering monsters. Turns and days end where a turn does."""

    n: Amount | None
    unit: TimeUnit
    n_dice: Id | None = None

    @once_typed
    def __post_init__(self) -> None:
        check_either(self, "n", "n_dice")
        if self.n_dice:
            check_dice(self.n_dice, LONGEST_ADVANCE // ROUNDS[self.unit])
        elif self.n and self.n * ROUNDS[self.unit] > LONGEST_ADVANCE:
            raise InputError("longer than the limit of 10 years")


REJECTIONS = {
    "exploration.action.requires_light": "That needs light.",
    "exploration.door.already_closed": "The door to the {direction} is already closed.",
    "exploration.door.already_open": "The door to the {direction} is already open.",
    "exploration.door.gate_refused": "The door will not open. {refusal}",
    "exploration.door.held": "Magic holds the door to the {direction} shut.",
    "exploration.door.locked": "The door to the {direction} is locked.",
    "exploration.door.no_door": "There is no door to the {direction}.",
    "exploration.door.no_spike": "Nobody has an iron spike.",
    "exploration.door.not_stuck": "The door to the {direction} is not stuck.",
    "exploration.door.stuck": "The door to the {direction} is stuck, and must be forced.",
    "exploration.door.wedged": "The door to the {direction} is wedged.",
    "exploration.feature.cannot_pay": "The party can't pay for that. {refusal}",
    "exploration.feature.gate_refused": "That can't be done. {refusal}",
    "exploration.feature.not_calm": "The monsters won't stand for that.",
    "exploration.feature.use_required": "There are several things to do with {feature}: name one.",
    "exploration.feature.use_unknown": "{feature} offers no {use}.",
    "exploration.feature.emptied": "{feature} is already empty.",
    "exploration.feature.unknown": "There is no {feature} here.",
    "exploration.light.no_flame": "That needs a flame or a tinder box.",
    "exploration.light.not_a_source": "{item} gives no light.",
    "exploration.light.not_burning": "{character} bears no flame.",
    "exploration.listen.already_tried": "{character} has already listened at this door.",
    "exploration.lock.locked_out": "{character} can't try this lock again before gaining a level.",
    "exploration.lock.no_tools": "{character} has no thieves' tools.",
    "exploration.lock.not_a_thief": "{character} is no thief.",
    "exploration.lock.not_locked": "The door to the {direction} is not locked.",
    "exploration.move.blocked": "The way {direction} is blocked.",
    "exploration.move.cannot_move": "The party can't move: someone is overloaded or can't walk.",
    "exploration.search.already_tried": "{character} has already tried that here.",
    "exploration.skill.mid_pursuit": "There is no time for that while running.",
    "exploration.skill.unknown": "{character} has no skill to {kind}.",
    "exploration.stairs.none": "There are no stairs here.",
    "exploration.transition.gate_refused": "The way is barred. {refusal}",
    "exploration.trap.already_resolved": "The trap on {feature} is gone.",
    "exploration.trap.not_a_thief": "{character} is no thief.",
    "exploration.trap.not_found": "No trap has been found on {feature}.",
    "exploration.travel.not_at_entrance": "The party must be at the entrance to leave.",
    "town.expedition.none_open": "There is no trip to end.",
    "party.body.no_room": "There is no room to carry any of it.",
    "party.body.not_dead": "{character} is not dead.",
    "party.body.nothing_left": "{character} has nothing left to take.",
    "party.modifier.not_carried": "{character} bears no such curse or boon.",
    "session.area.encounter_open": "The party is meeting the monsters of {area}: end the encounter first.",
    "session.area.no_encounter": "{area} has no monsters of its own.",
    "session.command.no_transition": "There are no stairs there, and no passage.",
    "session.command.no_trap": "There is no trap there.",
    "session.command.not_hidden": "That is not a hidden thing.",
    "session.command.unknown_area": "That level has no area {area}.",
    "session.command.unknown_feature": "That level has no feature {feature}.",
    "session.command.no_door": "There is no door there.",
    "session.command.out_of_bounds": "That is off the level's grid.",
    "session.command.unknown_location": "There is no such place in {dungeon}.",
}
