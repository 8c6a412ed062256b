"""An event-sourced engine for B/X tabletop dungeon crawls."""

from delvelog.domain.character import Character
from delvelog.domain.creation import create_character
from delvelog.domain.errors import (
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
from delvelog.domain.ruleset import Ruleset
from delvelog.engine import Engine, open
from delvelog.files import load_adventure, load_party
from delvelog.projections.narration import describe
from delvelog.queries import query
from delvelog.session import Receipt, Seat, Session

__all__ = [
    "Character",
    "ConflictError",
    "DamagedLogError",
    "DelvelogError",
    "Engine",
    "InputError",
    "LogError",
    "NewerLogError",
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
