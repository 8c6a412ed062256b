"""One pass over a log, as the referee reads it or as players do. Nothing else in the viewer touches the state."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from msgspec.structs import replace

from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.state import State, fold, opening
from delvelog.projections.seat import Told, retell
from delvelog.projections.story import TriggersProjection
from delvelog.projections.views import player_view, referee_view
from delvelog.report.plans import plan
from delvelog.report.recording import Recording


def referees_reading(entries: Iterable[Entry]) -> dict[str, Any]:
    """A moment for each entry."""
    recording, triggers = Recording(), TriggersProjection()
    for entry, state in _folded(entries):
        recording.add(entry, referee_view(_without_lists(state)))
        triggers.apply(entry)
    secrets = {
        "head": entry.hash,
        "firings": triggers.result().firings,
        "plans": [plan(state.world.floors[key]) for key in recording.levels],
    }
    return recording.result() | {"referee": secrets}


def players_reading(entries: Iterable[Entry]) -> dict[str, Any]:
    """A moment for each batch that players were told of, or that changed what they see."""
    recording, before = Recording(), None
    for batch, state in _batches(entries):
        view, told = replace(player_view(_without_lists(state)), seq=0), next(retell(batch), None)
        if told or view != before:
            recording.add(told or Told(batch[0].seq, "", None, None, ()), view)
        before = view
    return recording.result()


def _without_lists(state: State) -> State:
    """A view copies these whole, at a cost that grows with the game. The recording takes them from events instead."""
    return replace(state, flags={}, fired={}, journal=[])


def _batches(entries: Iterable[Entry]) -> Iterator[tuple[list[Entry], State]]:
    batch: list[Entry] = []
    for entry, state in _folded(entries):
        batch.append(entry)
        if len(batch) > batch[0].follow_ups:
            yield batch, state
            batch = []
    if batch:  # a log rebuilt to an entry within a batch
        yield batch, state


def _folded(entries: Iterable[Entry]) -> Iterator[tuple[Entry, State]]:
    state = None
    for entry in entries:
        state = state or opening(cast(StartSession, entry.command))
        fold(state, [entry])
        yield entry, state
