"""A history as rows, and every die that was rolled in it."""

from collections.abc import Collection, Iterator

from delvelog.domain.base.dice import seeded
from delvelog.domain.entry import EngineCommand, Entry
from delvelog.domain.game import Game
from delvelog.domain.rulebook import rulebook_of
from delvelog.domain.rules.play import Refusal
from delvelog.domain.state import State, clone, fold
from delvelog.projections.rolls import Die
from delvelog.projections.rows import Row, Tabulator
from delvelog.replay.checkpoints import SPACING
from delvelog.replay.history import History, reading_of
from delvelog.replay.reading import Reading
from delvelog.replay.verifier.auditor import UNPLAYABLE


def rows(game: History, kinds: Collection[str]) -> Iterator[tuple[str, Row]]:
    """Those of the entries in force, each with its kind, in one walk."""
    reading = reading_of(game)
    thrown = _dice(reading)
    return Tabulator(kinds, lambda seq: next(dice for at, dice in thrown if at == seq)).rows(reading.walk)


def _dice(reading: Reading) -> Iterator[tuple[int, list[Die]]]:
    """A log counts each stream's dice, and holds neither their sides nor most of their faces.

    So each command that rolled is executed again. If it comes out otherwise, its dice have only their purposes.
    """
    # A recent state, and the entries since. They put the game right after a command that came out otherwise.
    saved, since = reading.state_after(-1), list[Entry]()
    state = clone(saved)
    for entry in reading.hashed_entries(0, None):
        if not entry.draws:
            fold(state, (entry,))
        elif (dice := _rolled_again(state, entry)) is not None:
            yield entry.seq, dice
        else:
            fold(saved, since)
            counts = {stream: count - saved.draws.get(stream, 0) for stream, count in entry.draws.items()}
            fold(saved, (entry,))
            state, since = clone(saved), []
            yield entry.seq, [Die(stream) for stream, count in counts.items() for _ in range(count)]
            continue
        since.append(entry)
        if len(since) == SPACING:
            saved, since = clone(state), []


def _rolled_again(state: State, entry: Entry) -> list[Die] | None:
    dice, roll = list[Die](), seeded(state.seed)

    def die(stream: str, n: int, sides: int) -> int:
        dice.append(Die(stream, sides, face := roll(stream, n, sides)))
        return face

    if entry.seq and isinstance(entry.command, EngineCommand):
        return None
    try:
        entry = rulebook_of(state).typed(entry)
        step = Game(state, die).play(entry.command)
    except (Refusal, *UNPLAYABLE):
        return None
    return dice if (step.events, step.draws) == (entry.events, entry.draws) else None
