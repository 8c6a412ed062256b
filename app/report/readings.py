"""One pass over a log, as the referee reads it or as players do. Nothing else in the viewer touches the state."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from msgspec.structs import replace

from delvelog.domain.adventure.world import World
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.state import State, fold, opening
from delvelog.domain.state.undos import spans_in_force
from delvelog.projections.seats.filter import Told, retell
from delvelog.projections.story import TriggersProjection
from delvelog.projections.text.narration import Narrator
from delvelog.projections.views.game import player_view, referee_view
from delvelog.replay.history import History
from delvelog.replay.replayer import Progress
from delvelog.report.plans import plan
from delvelog.report.recording import Recording


def referees_reading(game: History, progress: Progress | None) -> dict[str, Any]:
    """A moment for each entry in force, and for each undo that the game went on from."""
    narrator = Narrator()
    recording, triggers = Recording(narrator), TriggersProjection()
    # Each as it was last amended.
    worlds: dict[str, World] = {}
    for entry, state in _folded(game, progress):
        narrator.read(entry)
        if not state:
            recording.set_aside(entry)
            continue
        worlds[state.adventure_id] = state.world
        recording.add(entry, referee_view(_without_lists(state)))
        triggers.apply(entry)
    secrets = {
        "head": entry.hash,
        "firings": triggers.result().firings,
        "plans": [plan(worlds[adventure_id].floors[key]) for adventure_id, key in recording.levels],
    }
    return recording.result() | {"referee": secrets}


def players_reading(game: History, progress: Progress | None) -> dict[str, Any]:
    """A moment for each batch that players were told of, or that changed what they see."""
    narrator = Narrator(for_players=True)
    recording, before = Recording(narrator), None
    for batch, state in _batches(_folded(game, progress)):
        for entry in batch:
            narrator.read(entry)
        told = next(retell(batch), None)
        if not state:
            if told:
                recording.set_aside(told)
            continue
        view = replace(player_view(_without_lists(state)), seq=0)
        if told or view != before:
            recording.add(told or Told(batch[0].seq, "", None, None, ()), view)
        before = view
    return recording.result()


def _without_lists(state: State) -> State:
    """A view copies these whole, at a cost that grows with the game. The recording takes them from events instead."""
    return replace(state, flags={}, fired={}, journal=[])


def _batches(folded: Iterable[tuple[Entry, State | None]]) -> Iterator[tuple[list[Entry], State | None]]:
    batch: list[Entry] = []
    for entry, state in folded:
        batch.append(entry)
        if len(batch) > batch[0].follow_ups:
            yield batch, state
            batch = []
    if batch:  # a log rebuilt to an entry within a batch
        yield batch, state


def _folded(game: History, progress: Progress | None) -> Iterator[tuple[Entry, State | None]]:
    """Each entry with the state after it, or with None if it was undone.

    What an undo took back is never folded, so the undo itself has nothing left to change.
    """
    last, rewinds = game._read(None, lambda state: (state.seq, state.rewinds))
    ahead, state = list(spans_in_force(rewinds, last)), None
    for entry in game.log(until=last):
        if progress and entry.seq % 1_000 == 0:
            progress(entry.seq)
        state = state or opening(cast(StartSession, entry.command))
        while entry.seq >= ahead[-1].stop:
            ahead.pop()
        if entry.seq in ahead[-1] or entry.command.never_undone:
            fold(state, [entry])
        elif entry.seq != ahead[-1].start - 1:
            yield entry, None
            continue
        yield entry, state
