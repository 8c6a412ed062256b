"""The names that `delvelog` itself offers."""

from delvelog.domain.adventure.document import Adventure, Setting
from delvelog.domain.base.errors import (
    ConflictError,
    DamagedLogError,
    DelvelogError,
    ExtensionError,
    InputError,
    LogError,
    NewerLogError,
    SessionExistsError,
    SessionNotFoundError,
    StoreError,
    StoreWentBackError,
)
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.commands import Command
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import Entry
from delvelog.domain.events import Event
from delvelog.domain.rules.party.creation import create_character
from delvelog.domain.rules.play import Option
from delvelog.domain.rulings import QueryReceipt
from delvelog.importers.documents import load_adventure, load_party, load_setting
from delvelog.projections.journal import Journal
from delvelog.projections.menu import MenuItem
from delvelog.projections.party import Party
from delvelog.projections.seats.filter import Told
from delvelog.projections.text.lines import describe
from delvelog.projections.treasure import Treasure
from delvelog.projections.triggers import Triggers
from delvelog.projections.views.game import PlayerView, RefereeView
from delvelog.projections.views.sheets import MemberView
from delvelog.projections.why import Explanation
from delvelog.sessions.engine import Engine, Imported, open
from delvelog.sessions.erasure import Erased
from delvelog.sessions.feed import FeedItem
from delvelog.sessions.queries import query
from delvelog.sessions.read_models import ReadModel
from delvelog.sessions.receipts import Receipt, RecordedRefusal
from delvelog.sessions.referee import Referee
from delvelog.sessions.seat import Seat
from delvelog.sessions.session import Session
from delvelog.stores.directory import FoundSession
from delvelog.stores.store import Tombstone

__all__ = [
    "Adventure",
    "Character",
    "Command",
    "ConflictError",
    "DamagedLogError",
    "DelvelogError",
    "Engine",
    "Entry",
    "Erased",
    "Event",
    "Explanation",
    "ExtensionError",
    "FeedItem",
    "FoundSession",
    "Imported",
    "InputError",
    "Journal",
    "LogError",
    "MemberView",
    "MenuItem",
    "NewerLogError",
    "Option",
    "Party",
    "PlayerView",
    "QueryReceipt",
    "ReadModel",
    "Receipt",
    "RecordedRefusal",
    "Referee",
    "RefereeView",
    "Rejection",
    "Ruleset",
    "Seat",
    "Session",
    "SessionExistsError",
    "SessionNotFoundError",
    "Setting",
    "StoreError",
    "StoreWentBackError",
    "Told",
    "Tombstone",
    "Treasure",
    "Triggers",
    "create_character",
    "describe",
    "load_adventure",
    "load_party",
    "load_setting",
    "open",
    "query",
]
