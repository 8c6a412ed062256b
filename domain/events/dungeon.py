"""Getting about a dungeon, and the time that it takes."""

from typing import Literal

from delvelog.domain.base.grid import Cell, Direction
from delvelog.domain.content.goods import Hoard
from delvelog.domain.content.terms import TimeUnit
from delvelog.domain.events.base import PublicEvent, SecretEvent


class LocationEnteredEvent(PublicEvent, tag="exploration.location.entered"):
    """The widest border that a move crossed. A new area is told apart, after the step into it."""

    location_kind: Literal["town", "dungeon", "level", "area", "wilderness"]
    location_id: str
    dungeon_id: str | None = None
    level_number: int | None = None
    via: str | None = None
    narrative: str | None = None
    line = "The party enters {location}. {narrative}"


class GatePassedEvent(PublicEvent, tag="exploration.gate.passed"):
    """What the author says of a gate within one level, where no border is crossed to tell it with."""

    narrative: str
    line = "The way is open. {narrative}"


class PartyMovedEvent(PublicEvent, tag="exploration.party.moved"):
    x: int
    y: int
    facing: Direction
    # How much of this turn's movement is spent, in thirds of a foot.
    pace: int
    line = "The party moves to ({x}, {y}), facing {facing}."


class PartyTurnedEvent(PublicEvent, tag="exploration.party.turned"):
    facing: Direction
    line = "The party faces {facing}."


class TurnEndedEvent(SecretEvent, tag="exploration.turn.ended"):
    turns_unchecked: int
    turns_unrested: int
    line = "A turn ends, {turns_unrested} after the last rest."


class WanderingCheckedEvent(SecretEvent, tag="exploration.wandering.checked"):
    chance: int
    roll: int
    encounter: bool
    line = "Wandering monsters: {roll}, on {chance} or less."


class DoorEvent(PublicEvent):
    x: int
    y: int
    direction: Direction


class DoorOpenedEvent(DoorEvent, tag="exploration.door.opened"):
    narrative: str | None
    line = "The door to the {direction} opens. {narrative}"


class DoorForcedEvent(DoorEvent, tag="exploration.door.forced"):
    character_id: str
    narrative: str | None
    line = "{character_id} forces the door to the {direction}. {narrative}"


class DoorStuckEvent(DoorEvent, tag="exploration.door.stuck"):
    character_id: str
    line = "{character_id} can't budge the door to the {direction}."


class DoorClosedEvent(DoorEvent, tag="exploration.door.closed"):
    line = "The door to the {direction} is closed."


class DoorSwungShutEvent(DoorEvent, tag="exploration.door.swung_shut"):
    line = "A door swings shut behind the party."


class DoorWedgedEvent(DoorEvent, tag="exploration.door.wedged"):
    line = "The door to the {direction} is wedged."


class DoorUnlockedEvent(DoorEvent, tag="exploration.door.unlocked"):
    line = "The door to the {direction} is unlocked."


class DoorFoundEvent(DoorEvent, tag="exploration.door.found"):
    line = "There is a secret door to the {direction}."


class LockHeldEvent(DoorEvent, tag="exploration.door.lock_held"):
    character_id: str
    line = "{character_id} can't pick the lock to the {direction}."


class DoorSetEvent(SecretEvent, tag="session.door.set"):
    dungeon_id: str
    level_number: int
    x: int
    y: int
    direction: Direction
    open: bool | None
    wedged: bool | None
    discovered: bool | None
    unlocked: bool | None
    unstuck: bool | None = None
    wizard_lock_level: int | None = None
    line = "The referee changes the door {direction} of ({x}, {y}) in {dungeon_id}, level {level_number}."


class AreaNotedEvent(SecretEvent, tag="exploration.area.noted"):
    """Its monsters were heard, alerted or cleared out, or its treasure or their hoard was rolled."""

    area_id: str
    note: Literal["heard", "alerted", "cleared", "stocked", "hoarded"]
    line = "Area {area_id} is marked as {note}."


class LevelAlteredEvent(SecretEvent):
    """A change to any level, and not only to the party's."""

    dungeon_id: str
    level_number: int


class AreaResolvedEvent(LevelAlteredEvent, tag="session.area.resolved"):
    area_id: str
    line = "The monsters of {area_id} are gone for good."


class TrapSetEvent(LevelAlteredEvent, tag="session.trap.set"):
    trap_ref: str
    # None for a trap that is armed, and that the party would walk into.
    truth: Literal["found", "gone"] | None
    belief: Literal["found", "sprung", "removed"] | None
    # The tries that may be made again.
    attempts: tuple[str, ...] = ()
    line = "The state of a trap is set."


class HiddenSetEvent(LevelAlteredEvent, tag="session.hidden.set"):
    hidden_ref: str
    found: bool
    attempts: tuple[str, ...] = ()
    line = "Whether something hidden has been found is set to {found}."


class ModifierLaidEvent(PublicEvent, tag="party.modifier.laid"):
    character_id: str
    label: str
    line = "{character_id} comes under this: {label}."


class DetectionRolledEvent(SecretEvent, tag="exploration.detection.rolled"):
    character_id: str
    kind: str
    chance: int
    roll: int | None
    passed: bool
    # Names a try that can't be made again.
    attempt: str | None
    line = "A hidden roll for {character_id} ({kind}): {roll}, on {chance} or less."


class HeardEvent(PublicEvent, tag="exploration.listen.heard"):
    character_id: str
    direction: Direction
    line = "{character_id} hears something to the {direction}."


class HeardNothingEvent(PublicEvent, tag="exploration.listen.silent"):
    character_id: str
    direction: Direction
    line = "{character_id} hears nothing to the {direction}."


class SearchFoundEvent(PublicEvent, tag="exploration.search.found"):
    character_id: str
    kind: str
    found: tuple[str, ...]
    line = "{character_id} finds {found}."


class SearchFailedEvent(PublicEvent, tag="exploration.search.nothing"):
    character_id: str
    kind: str
    line = "{character_id} finds no {kind}."


class TrapEvent(PublicEvent):
    # "area:ID" or "cache:ID", on the party's level.
    trap_ref: str
    character_id: str


class TrapFoundEvent(TrapEvent, tag="exploration.trap.found"):
    line = "{character_id} finds a trap ({trap_ref})."


class TrapRemovedEvent(TrapEvent, tag="exploration.trap.removed"):
    line = "{character_id} removes the trap ({trap_ref})."


class TrapSafeEvent(TrapEvent, tag="exploration.trap.safe"):
    line = "{character_id} does not set off the trap ({trap_ref})."


class TrapHeldEvent(TrapEvent, tag="exploration.trap.removal_failed"):
    line = "{character_id} can't remove the trap ({trap_ref})."


class TrapSprungEvent(TrapEvent, tag="exploration.trap.sprung"):
    line = "{character_id} springs a trap ({trap_ref})."


class FeatureUsedEvent(PublicEvent, tag="exploration.feature.used"):
    character_id: str
    feature_id: str
    line = "{character_id} uses {feature_id}."


class UseMadeEvent(PublicEvent, tag="exploration.feature.use_made"):
    """One of the uses that a feature lists. In town it has no dungeon."""

    character_id: str
    feature_id: str
    use_id: str
    label: str
    narrative: str | None
    dungeon_id: str | None
    level_number: int | None
    line = "{character_id}: {label}. {narrative}"


class StealthTriedEvent(PublicEvent, tag="exploration.skill.tried"):
    """Players are not told how it went."""

    character_id: str
    kind: str
    line = "{character_id} tries to {kind}."


class SkillEvent(PublicEvent):
    character_id: str
    kind: str
    target_id: str | None


class SkillWorkedEvent(SkillEvent, tag="exploration.skill.worked"):
    line = "{character_id} manages to {kind}."


class SkillFailedEvent(SkillEvent, tag="exploration.skill.failed"):
    line = "{character_id} fails to {kind}."


class TheftNoticedEvent(PublicEvent, tag="exploration.skill.noticed"):
    character_id: str
    target_id: str | None
    line = "{character_id} is caught with a hand in a pocket."


class LightEvent(PublicEvent):
    character_id: str


class LightLitEvent(LightEvent, tag="exploration.light.lit"):
    item_id: str
    line = "{character_id} lights the {item_id}."


class LightFailedEvent(LightEvent, tag="exploration.light.failed"):
    line = "{character_id}'s tinder does not catch."


class LightExtinguishedEvent(LightEvent, tag="exploration.light.extinguished"):
    line = "{character_id}'s light is put out."


class LightExpiredEvent(LightEvent, tag="exploration.light.expired"):
    line = "{character_id}'s light burns out."


class LightTakenEvent(LightEvent, tag="exploration.light.taken"):
    from_id: str

    line = "{character_id} takes the light from {from_id}."


class LongRestEvent(PublicEvent, tag="exploration.rest.long"):
    """The first event of a day's rest that more are meant to follow."""

    days: int
    hidden: bool

    line = "The party means to rest for {days} days more."


class RestedEvent(PublicEvent, tag="exploration.rest.rested"):
    kind: Literal["turn", "night", "day"]
    line = "The party rests for a {kind}."


class RestInterruptedEvent(PublicEvent, tag="exploration.rest.interrupted"):
    kind: Literal["turn", "night", "day"]
    line = "The {kind}'s rest is interrupted."


class FatigueGainedEvent(PublicEvent, tag="exploration.fatigue.gained"):
    line = "The party is tired, and needs a rest."


class FatigueRecoveredEvent(PublicEvent, tag="exploration.fatigue.recovered"):
    line = "The party is fresh again."


class FedEvent(PublicEvent, tag="exploration.provisions.consumed"):
    character_id: str
    days: int
    line = "{character_id} is fed for {days} day(s)."


class WentShortEvent(PublicEvent, tag="exploration.provisions.short"):
    character_id: str
    kind: Literal["food", "water"]
    # In a row, so far.
    days: int
    line = "{character_id} has gone without {kind} for {days} day(s)."


class HoardGeneratedEvent(SecretEvent, tag="treasure.hoard.generated"):
    feature_id: str
    cell: Cell
    hoard: Hoard
    line = "The hoard {feature_id} is rolled."


class CacheEmptiedEvent(PublicEvent, tag="treasure.cache.emptied"):
    feature_id: str
    line = "The party empties {feature_id}."


class PileGatheredEvent(PublicEvent, tag="treasure.pile.gathered"):
    """The pile on the party's cell was picked up. What was not taken is left behind again."""

    line = "The party goes through what lies here."


class ClockMovedEvent(PublicEvent, tag="session.clock.moved"):
    rounds: int
    line = "It is now {time}."


class TimeAdvancedEvent(SecretEvent, tag="session.time.advanced"):
    n: int
    unit: TimeUnit
    rounds_total: int
    line = "The referee lets {n} {unit}(s) pass."
