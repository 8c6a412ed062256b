"""One walk through a log, as the referee reads it or as players do. Nothing else in the viewer touches the state."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from delvelog.domain.adventure.world import World
from delvelog.projections.awards import AwardsProjection
from delvelog.projections.cursor import Cursor, Reader
from delvelog.projections.glossary import Glossary
from delvelog.projections.seats.filter import Told, retell
from delvelog.projections.sittings import Sittings
from delvelog.projections.views.game import player_glance, referee_glance
from delvelog.replay.history import History, PlayerHistory, reading_of, with_later_names
from delvelog.replay.replayer import Progress
from delvelog.report.magic_items import MagicItems
from delvelog.report.plans import plan, region
from delvelog.report.recording import Recording


def referees_reading(game: History, progress: Progress | None) -> dict[str, Any]:
    """A moment for each entry in force, and for each undo that the game went on from."""
    recording, magic, tally = Recording(), MagicItems(), AwardsProjection()
    # Each as it was last amended.
    worlds: dict[str, World] = {}
    for cursor, glossary, stands in _walk(game, recording, [magic, tally], False, progress):
        if stands:
            worlds[cursor.state.adventure_id] = cursor.state.world
            recording.add(cursor.entry, referee_glance(cursor.state), glossary)
        else:
            recording.set_aside(cursor.entry, glossary)
    secrets = {
        "head": cursor.entry.hash,
        "firings": game.project("triggers", cursor.entry.seq).firings,
        "region": next((region(each.country) for each in reversed(worlds.values()) if each.country), []),
        "plans": [plan(worlds[adventure_id].floors[key]) for adventure_id, key in recording.levels],
    }
    awards = tally.result(tally.notes, cursor.state, for_players=False)
    return recording.result() | _books(game, cursor, magic) | {"awards": awards, "referee": secrets}


def players_reading(game: History, progress: Progress | None) -> dict[str, Any]:
    """A moment for each batch that players were told of, or that changed what they see."""
    recording, magic, before = Recording(), MagicItems(), None
    for cursor, glossary, stands in _walk(game, recording, [magic], True, progress):
        # A log may have been rebuilt to an entry within a batch.
        if len(cursor.batch) <= cursor.sent.follow_ups and cursor.entry.seq < cursor.spans[0].stop - 1:
            continue
        told = next(retell(cursor.batch), None)
        if not stands:
            if told:
                recording.set_aside(told, glossary)
            continue
        view = with_later_names(player_glance(cursor.state), glossary.names)
        view = replace(view, seq=0)
        if told or view != before:
            recording.add(told or replace(_UNTOLD, seq=cursor.sent.seq), view, glossary)
        before = view
    # The tally is kept by secret events, which this walk shows to no reader.
    awards = reading_of(game).awards(cursor.entry.seq, for_players=True)
    return recording.result() | _books(game.player(), cursor, magic) | {"awards": awards}


_UNTOLD = Told(0, "", None, None, (), 0)


def _walk(
    game: History, recording: Recording, readers: list[Reader], for_players: bool, progress: Progress | None
) -> Iterator[tuple[Cursor, Glossary, bool]]:
    """With whether the entry stands: it is in force, or is an undo that the game went on from."""
    reading, sittings, undos = reading_of(game), Sittings(), None
    for cursor in reading.walk(readers, for_players=for_players):
        seq, undos = cursor.entry.seq, undos or {span.start - 1 for span in cursor.spans}
        if progress and seq % 1_000 == 0:
            progress(seq)
        if sittings.begins_at(cursor.entry):
            recording.begin_sitting()
        glossary = cursor.glossary if cursor.in_force else reading.glossary(cursor.glossary.names, seq, for_players)
        yield cursor, glossary, cursor.in_force or seq in undos


def _books(game: History | PlayerHistory, end: Cursor, magic: MagicItems) -> dict[str, Any]:
    treasure = game.project("treasure", end.entry.seq)
    return {
        "journal": game.project("journal", end.entry.seq).entries,
        "postings": sorted([*treasure.postings, *magic.postings], key=lambda each: each.seq),
        "magic_items": magic.namings,
        "valuables": [(each.instance_id, each.name or each.kind) for each in treasure.valuables],
    }
