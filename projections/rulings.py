"""A session's rulings, as a manifest."""

from msgspec import UNSET, UnsetType

from delvelog.domain import events as ev
from delvelog.domain.entry import Entry
from delvelog.domain.rulings.casebook import Casebook
from delvelog.domain.rulings.manifest import SCHEMA, Manifest
from delvelog.domain.state.table import amend
from delvelog.projections.seats.filter import Told


class RulingsProjection:
    def __init__(self) -> None:
        self._casebook = Casebook()
        self._table: str | UnsetType = UNSET

    def apply(self, entry: Entry | Told) -> None:
        for event in entry.events:
            amend(self._casebook, event)
            if isinstance(event, ev.TableNamedEvent):
                self._table = event.table

    def result(self) -> Manifest:
        return Manifest(SCHEMA, tuple(self._casebook.policies.values()), self._table)
