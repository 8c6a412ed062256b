"""An event-sourced engine for B/X tabletop dungeon crawls."""

from delvelog.domain.base.errors import (
    ConflictError,
    DamagedLogError,
    DelvelogError,
    InputError,
    LogError,
    NewerLogError,
    SessionExistsError,
    SessionNotFoundError,
    StoreError,
)
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.rules.party.creation import create_character
from delvelog.domain.rules.play import Option
from delvelog.engine import Engine, open
from delvelog.files import load_adventure, load_party
from delvelog.projections.narration import describe
from delvelog.queries import query
from delvelog.receipts import Receipt
from delvelog.session import Seat, Session

__all__ = [
    "Character",
    "ConflictError",
    "DamagedLogError",
    "DelvelogError",
    "Engine",
    "InputError",
    "LogError",
    "NewerLogError",
    "Option",
    "Receipt",
    "Ruleset",
    "Seat",
    "Session",
    "SessionExistsError",
    "SessionNotFoundError",
    "StoreError",
    "create_character",
    "describe",
    "load_adventure",
    "load_party",
    "open",
    "query",
]
