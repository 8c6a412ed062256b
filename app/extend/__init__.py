"""A host's own rules: commands, events, options, hooks and reactions."""

from delvelog.domain.commands import PlayerCommand, RefereeCommand
from delvelog.domain.events import PublicEvent, SecretEvent
from delvelog.extend.extension import Extension
from delvelog.extend.handles import GameHandle, PlayHandle, require

__all__ = [
    "Extension",
    "GameHandle",
    "PlayHandle",
    "PlayerCommand",
    "PublicEvent",
    "RefereeCommand",
    "SecretEvent",
    "require",
]
