"""A session's rulings, as a manifest."""

from collections.abc import Sequence
from typing import get_args

from msgspec import UNSET, UnsetType

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.rulings.casebook import Casebook
from delvelog.domain.rulings.manifest import SCHEMA, Manifest
from delvelog.domain.state import State
from delvelog.domain.state.table import amend
from delvelog.projections.cursor import Cursor, Projection

_RulingEvent = (
    ev.RulingRecordedEvent
    | ev.RulingReversedEvent
    | ev.RulingRemovedEvent
    | ev.SecretRulingRecordedEvent
    | ev.SecretRulingReversedEvent
    | ev.SecretRulingRemovedEvent
    | ev.TableNamedEvent
)


class _Ruled(Frozen, array_like=True):
    seq: int
    event: _RulingEvent


class RulingsProjection(Projection[_Ruled, Manifest]):
    handles = get_args(_RulingEvent)
    note_type = _Ruled

    def after(self, cursor: Cursor, event: _RulingEvent) -> None:
        self.notes.append(_Ruled(cursor.entry.seq, event))

    def result(self, notes: Sequence[_Ruled], state: State, for_players: bool) -> Manifest:
        """The state's casebook won't do for players: a secret ruling there may have replaced one that they know."""
        casebook = Casebook()
        table: str | UnsetType = UNSET
        for event in (each.event for each in notes if not for_players or isinstance(each.event, ev.PublicEvent)):
            amend(casebook, event)
            if isinstance(event, ev.TableNamedEvent):
                table = event.table
        return Manifest(SCHEMA, tuple(casebook.policies.values()), table)
