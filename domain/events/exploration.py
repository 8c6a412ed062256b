"""Getting about a dungeon."""

from typing import Literal

from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.grid import Direction


class LocationEnteredEvent(PublicEvent, tag="exploration.location.entered"):
    """The widest border that a move crossed. A new area is told apart, after the step into it."""

    location_kind: Literal["town", "dungeon", "level", "area"]
    location_id: str
    dungeon_id: str | None = None
    level_number: int | None = None
    via: str | None = None
    narrative: str | None = None


class GatePassedEvent(PublicEvent, tag="exploration.gate.passed"):
    """What the author says of a gate within one level, where no border is crossed to tell it with."""

    narrative: str


class PartyMovedEvent(PublicEvent, tag="exploration.party.moved"):
    x: int
    y: int
    facing: Direction
    # How much of this turn's movement is spent, in thirds of a foot.
    pace: int


class PartyTurnedEvent(PublicEvent, tag="exploration.party.turned"):
    facing: Direction


class TurnEndedEvent(SecretEvent, tag="exploration.turn.ended"):
    turns_unchecked: int
    turns_unrested: int


class WanderingCheckedEvent(SecretEvent, tag="exploration.wandering.checked"):
    chance: int
    roll: int
    encounter: bool


class DoorEvent(PublicEvent):
    x: int
    y: int
    direction: Direction


class DoorOpenedEvent(DoorEvent, tag="exploration.door.opened"):
    narrative: str | None


class DoorForcedEvent(DoorEvent, tag="exploration.door.forced"):
    character_id: str
    narrative: str | None


class DoorStuckEvent(DoorEvent, tag="exploration.door.stuck"):
    character_id: str


class DoorClosedEvent(DoorEvent, tag="exploration.door.closed"):
    pass


class DoorSwungShutEvent(DoorEvent, tag="exploration.door.swung_shut"):
    pass


class DoorWedgedEvent(DoorEvent, tag="exploration.door.wedged"):
    pass


class DoorUnlockedEvent(DoorEvent, tag="exploration.door.unlocked"):
    pass


class DoorFoundEvent(DoorEvent, tag="exploration.door.found"):
    pass


class LockHeldEvent(DoorEvent, tag="exploration.door.lock_held"):
    character_id: str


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


class AreaNotedEvent(SecretEvent, tag="exploration.area.noted"):
    """Its monsters were heard, alerted or cleared out, or its treasure or their hoard was rolled."""

    area_id: str
    note: Literal["heard", "alerted", "cleared", "stocked", "hoarded"]


class DetectionRolledEvent(SecretEvent, tag="exploration.detection.rolled"):
    character_id: str
    kind: str
    chance: int
    roll: int | None
    passed: bool
    # Names a try that can't be made again.
    attempt: str | None


class HeardEvent(PublicEvent, tag="exploration.listen.heard"):
    character_id: str
    direction: Direction


class HeardNothingEvent(PublicEvent, tag="exploration.listen.silent"):
    character_id: str
    direction: Direction


class SearchFoundEvent(PublicEvent, tag="exploration.search.found"):
    character_id: str
    kind: str
    found: tuple[str, ...]


class SearchFailedEvent(PublicEvent, tag="exploration.search.nothing"):
    character_id: str
    kind: str


class TrapEvent(PublicEvent):
    # "area:ID" or "cache:ID", on the party's level.
    trap_ref: str
    character_id: str


class TrapFoundEvent(TrapEvent, tag="exploration.trap.found"):
    pass


class TrapRemovedEvent(TrapEvent, tag="exploration.trap.removed"):
    pass


class TrapSafeEvent(TrapEvent, tag="exploration.trap.safe"):
    pass


class TrapSprungEvent(TrapEvent, tag="exploration.trap.sprung"):
    pass


class RulingNeededEvent(SecretEvent, tag="adjudication.ruling_needed"):
    """Something happened that only the referee can resolve."""

    kind: str
    subject_id: str
    character_id: str
    detail: str


class LightEvent(PublicEvent):
    character_id: str


class LightLitEvent(LightEvent, tag="exploration.light.lit"):
    item_id: str


class LightFailedEvent(LightEvent, tag="exploration.light.failed"):
    pass


class LightExtinguishedEvent(LightEvent, tag="exploration.light.extinguished"):
    pass


class LightExpiredEvent(LightEvent, tag="exploration.light.expired"):
    pass


class RestedEvent(PublicEvent, tag="exploration.rest.rested"):
    kind: Literal["turn", "night", "day"]


class RestInterruptedEvent(PublicEvent, tag="exploration.rest.interrupted"):
    kind: Literal["turn", "night", "day"]


class FatigueGainedEvent(PublicEvent, tag="exploration.fatigue.gained"):
    pass


class FatigueRecoveredEvent(PublicEvent, tag="exploration.fatigue.recovered"):
    pass


class FedEvent(PublicEvent, tag="exploration.provisions.consumed"):
    character_id: str
    days: int


class WentShortEvent(PublicEvent, tag="exploration.provisions.short"):
    character_id: str
    kind: Literal["food", "water"]
    # In a row, so far.
    days: int
