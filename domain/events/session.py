"""A session's beginning and end, and its clock."""

from delvelog.domain.events.base import PublicEvent, SecretEvent
from delvelog.domain.values import TimeUnit


class SessionStartedEvent(PublicEvent, tag="session.started"):
    adventure_name: str


class SessionForkedEvent(SecretEvent, tag="session.forked"):
    seed: str | None


class GameOverEvent(PublicEvent, tag="session.game_over"):
    pass


class ClockMovedEvent(PublicEvent, tag="session.clock.moved"):
    rounds: int


class TimeAdvancedEvent(SecretEvent, tag="session.time.advanced"):
    n: int
    unit: TimeUnit
    rounds_total: int


class DiceRolledEvent(SecretEvent, tag="adjudication.dice_rolled"):
    expression: str
    rolls: tuple[int, ...]
    total: int
