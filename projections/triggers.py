"""The triggers that have fired."""

from collections.abc import Sequence

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.state import State
from delvelog.projections.cursor import Cursor, Projection


class Firing(Frozen):
    trigger_id: str
    seq: int
    cause: int | None
    adventure_id: str = ""


class Triggers(Frozen):
    # In the adventure in play, and in all of them.
    fired: tuple[str, ...]
    firings: tuple[Firing, ...]


class TriggersProjection(Projection[Firing, Triggers]):
    handles = (ev.TriggerFiredEvent,)
    note_type = Firing

    def after(self, cursor: Cursor, event: ev.TriggerFiredEvent) -> None:
        self.notes.append(Firing(event.trigger_id, cursor.entry.seq, cursor.entry.cause, cursor.state.adventure_id))

    def result(self, notes: Sequence[Firing], state: State, for_players: bool) -> Triggers:
        return Triggers(tuple(state.fired), tuple(notes))
