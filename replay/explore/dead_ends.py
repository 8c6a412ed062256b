"""Looking for positions from which the adventure can't be won. Here the party may leave harmless deeds undone."""

from collections import deque
from collections.abc import Iterator

from delvelog.domain.rules.places.gates import CALM
from delvelog.domain.rules.story.quests import quest_status
from delvelog.replay.explore.moves import Move
from delvelog.replay.explore.search import MOST_POSITIONS, Position, PositionSearch

# Once there is one to report, the search for others is cut short after this many moves.
MOVES_FOR_MORE = 600


def dead_ends(search: PositionSearch) -> Iterator[tuple[Position, Position]]:
    """Each with the position before it, from which the party could still win. The nearest come first."""
    for _ in () if search.has_risk else search.walk(search.first):
        if search.has_risk:
            break
    if not search.has_risk:
        return
    pending, met = deque([search.start]), {search.start.outlook.key}
    last_move = None
    while pending and (last_move is None or search.moves_made < last_move):
        if len(pending) > MOST_POSITIONS:
            search.clock.stop()
        before = pending.popleft()
        for after in _successors(search, before):
            if after.outlook.key in met or after.outlook.won:
                continue
            met.add(after.outlook.key)
            assert after.line
            if _is_safe(after.line.move) and not after.line.upshot.cut_short:
                pending.append(after)
            elif search.can_win(after):
                # Going on from a risk that was run finds trouble sooner than putting it off.
                pending.appendleft(after)
            elif not _is_deserved(after):
                yield before, after
                last_move = last_move or search.moves_made + MOVES_FOR_MORE


def _is_deserved(after: Position) -> bool:
    """Whether the party has lost as the author meant it might, or by killing those who met it in peace."""
    state, line = after.outlook.state, after.line
    quests = (each for each in state.world.adventure.quests if each.concludes_adventure)
    if any(quest_status(state, each.id) == "failed" for each in quests):
        return True
    lair = line.move.way.lair if line and line.move.way and line.upshot.beaten and not line.upshot.missed else None
    return bool(lair and lair.encounter and lair.encounter.stance in CALM)


def _is_safe(move: Move) -> bool:
    """A spike only ever helps, and so may help the party into trouble."""
    return move.harmless and move.deed != "wedge"


def _is_a_choice(after: Position) -> bool:
    """Whether the party could have got there and left the monsters alive."""
    return bool(after.line and after.line.upshot.beaten)


def _moves(search: PositionSearch, position: Position) -> list[Move]:
    return [move for move in search.moves(position) if not move.idle and not move.is_mishap]


def _successors(search: PositionSearch, position: Position) -> Iterator[Position]:
    possible = _moves(search, position)
    if all(map(_is_safe, possible)):
        for move in possible:
            # No risk can be run before this deed is done, so it may as well be done now.
            after = search.gains(position, move)
            if after and not _is_a_choice(after) and not _has_risk(search, position, move):
                yield after
                return
    for move in possible:
        yield from search.outcomes(position, move, at_its_best=False)


def _has_risk(search: PositionSearch, position: Position, without: Move) -> bool:
    """Whether the party can come to anything but harmless deeds, while it leaves one undone."""
    while True:
        others = [move for move in _moves(search, position) if move != without]
        if not all(map(_is_safe, others)):
            return True
        after = next(filter(None, (search.gains(position, move) for move in others)), None)
        if not after:
            ends = (search.make(position, move) for move in others)
            return any(each and each.outlook.key != position.outlook.key for each in ends)
        if _is_a_choice(after):
            return True
        position = after
