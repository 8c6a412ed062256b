"""Which deed closed the way, when one move leads from a position that can be won to one that can't."""

from msgspec.structs import replace

from delvelog.domain.adventure import story, words
from delvelog.replay.explore import deeds
from delvelog.replay.explore.moves import Tactic
from delvelog.replay.explore.rehearsal import CHANCE, COUNT
from delvelog.replay.explore.search import Position, PositionSearch, Trail


def blame(search: PositionSearch, before: Position, after: Position) -> tuple[str, str]:
    """A pointer, and words to follow "once"."""
    assert after.line
    line, wiring = after.line, search.wiring
    move, upshot = line.move, line.upshot
    deed = f"the party {deeds.deed(wiring.world, move)}"
    too_soon = f", too soon for {words.watch(upshot.missed[0])}" if upshot.missed else ""
    others = [
        each.line
        for each in search.outcomes(before, replace(move, circumstances=frozenset(), dice=frozenset(), tactic=Tactic()))
        if each.line and search.can_win(each)
    ]
    if others and all(each.move.dice != move.dice for each in others):
        return _bad_luck(search, line, deed)
    spared = any(len(each.upshot.beaten) < len(upshot.beaten) for each in others)
    if spared or any(isinstance(each.pattern, story.MonsterDefeated) for each in upshot.missed):
        where, place = _scene(search, line)
        foes = " and ".join(f'the "{each}"' for each in dict.fromkeys(upshot.beaten))
        return where, f"the party beats {foes} {place}{too_soon}"
    for watch in wiring.watches:
        if (
            watch.role == "trigger"
            and watch.owner.id in upshot.fired
            and watch.where in wiring.harmful
            and not too_soon
        ):
            return watch.where, f"{deed}, and {words.watch(watch)} fires"
    for door in before.outlook.swinging:
        if not after.outlook.is_open(door):
            shuts = f"{words.way('door', (door[0], door[1][:2]), door[1][2])} swings shut, unwedged"
            return wiring.outline.doors[door], f"{deed}, and {shuts}"
    return move.where, deed + too_soon


def _scene(search: PositionSearch, line: Trail) -> tuple[str, str]:
    """The pointer of a move's fight, and where it is."""
    way = line.move.way
    if way and way.lair:
        return (
            f"{search.wiring.outline.areas[way.end[0], way.lair.id]}/encounter",
            f"in {words.area(way.end[0], way.lair)}",
        )
    return line.move.where, f"that it meets when it {deeds.deed(search.wiring.world, line.move)}"


def _bad_luck(search: PositionSearch, line: Trail, deed: str) -> tuple[str, str]:
    streams = {stream for stream, _ in line.upshot.rolled}
    if COUNT in streams:
        where, place = _scene(search, line)
        numbers = " and ".join(f'{count} of the "{kind}"' for kind, count in line.upshot.met.items())
        return where, f"the dice give {numbers} {place}"
    for watch in line.upshot.missed if CHANCE in streams else ():
        if isinstance(watch.owner, story.Trigger) and watch.owner.chance_in_six:
            return watch.where, f"{deed}, and {words.watch(watch)} misses its chance"
    return line.move.where, f"{deed}, and the dice fall badly"
