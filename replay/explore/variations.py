"""The other ways in which a move might go, once a rehearsal has shown what it hangs on.

Each variation changes one thing: a circumstance, a die, or a part of the party's tactic. Varying those in turn comes to
every combination.
"""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain.adventure import story
from delvelog.domain.adventure.outline import Watch
from delvelog.domain.content.terms import Stance
from delvelog.domain.rules.places.gates import CALM
from delvelog.replay.explore.moves import Move, Tactic
from delvelog.replay.explore.readings import EVERY_ONE, is_easily_changed
from delvelog.replay.explore.rehearsal import CHANCE, COUNT, IDLE_DIE, SAVE, usual_face
from delvelog.replay.explore.wiring import Wiring


class Upshot(Struct, frozen=True):
    """What a rehearsal showed."""

    # The ids of the triggers that fired.
    fired: tuple[str, ...]
    # The pointers of the triggers and quests that the game cut off; and whether it did that or dropped a consequence.
    cut_off: tuple[str, ...]
    cut_short: bool
    # The monsters that the party met, and the kinds that it beat of those that the wiring waits for.
    met: Counter[str]
    beaten: tuple[str, ...]
    rolled: list[tuple[str, int]]
    # The members whose death something waits for, if there was a fight.
    mourned: tuple[str, ...]
    # The circumstances that something asked about.
    asked: tuple[story.Alternative, ...]
    # The pointers of the consequences that were carried out, and that rare luck might have stopped.
    fallible: tuple[str, ...]
    # What waited for one of its events, and was not ready.
    missed: tuple[Watch, ...]


def variations(wiring: Wiring, move: Move, upshot: Upshot, *, at_its_best: bool) -> Iterator[Move]:
    """At its best, the party tries only what might do it some good. Otherwise it tries only what it can bring about."""
    if move.idle:
        return
    for circumstance in upshot.asked:
        if at_its_best or is_easily_changed(circumstance):
            yield replace(move, circumstances=move.circumstances ^ {circumstance})
    yield from (replace(move, spared=move.spared | {each}) for each in upshot.fallible)
    kinds = [each for each in upshot.met if each in wiring.monsters or None in wiring.monsters]
    touchy = [each for each in kinds if not wiring.is_welcome(story.MonsterDefeated(each))]
    for dice in _other_dice(wiring, move, upshot, touchy, at_its_best=at_its_best):
        yield replace(move, dice=dice, harmless=False)
    if touchy or (kinds and not at_its_best) or (upshot.met and is_group(wiring, move)):
        for tactic in _other_tactics(wiring, move, upshot, is_touchy=bool(touchy)):
            if tactic.ending != "stay" or tactic.stance in (None, *CALM):
                yield replace(move, tactic=tactic)
    for member_id in upshot.mourned if at_its_best and move.tactic == Tactic() else ():
        yield replace(move, tactic=Tactic(loses=member_id), harmless=False)


def is_group(wiring: Wiring, move: Move) -> bool:
    """Whether the move enters a room whose monsters a condition asks about."""
    return bool(move.way and move.way.lair and (move.way.end[0], move.way.lair.id) in wiring.groups)


def _other_dice(
    wiring: Wiring, move: Move, upshot: Upshot, touchy: list[str], *, at_its_best: bool
) -> Iterator[frozenset[tuple[int, int]]]:
    counted = [each for each in upshot.met if wiring.counts_heads(each)]
    faces = dict(move.dice)
    for index, (stream, sides) in enumerate(upshot.rolled):
        is_idle = {IDLE_DIE: True, COUNT: set(counted).isdisjoint(touchy), SAVE: not wiring.minds_saves}.get(stream)
        for face in () if is_idle else (1, sides) if stream in (SAVE, CHANCE) else range(sides, 0, -1):
            chosen = faces | {index: face}
            yield frozenset(each for each in chosen.items() if each != (index, usual_face(stream, sides)))
    if counted and not at_its_best:
        yield frozenset((faces | {index: 1 for index, each in enumerate(upshot.rolled) if each[0] == COUNT}).items())


def _other_tactics(wiring: Wiring, move: Move, upshot: Upshot, *, is_touchy: bool) -> Iterator[Tactic]:
    tactic, met = move.tactic, upshot.met
    meetings = [watch.pattern for kind in met for watch in wiring.meetings_with(kind) if watch not in wiring.mourning]
    minds_outcome = any(map(wiring.minds_outcome, met))
    if move.deed != "hunt" or meetings:
        yield from (replace(tactic, ending=each) for each in ("stay", "flee"))
    if meetings or is_group(wiring, move):
        stances: list[Stance | None] = [getattr(each, "stance", None) for each in meetings]
        yield from (replace(tactic, stance=each) for each in dict.fromkeys((*stances, "hostile")))
    if any(isinstance(each, story.ParleyAnswered | story.StanceChanged) for each in meetings):
        yield replace(tactic, talks=True)
    if is_touchy and (tactic.ending != "win" or minds_outcome):
        kills = dict(tactic.kills)
        for kind in filter(wiring.monsters.__contains__, met):
            more = kills | {kind: min(kills.get(kind, 0) + 1, met[kind]) if wiring.counts_heads(kind) else EVERY_ONE}
            if minds_outcome or any(more.get(each, 0) < count for each, count in met.items()):
                yield replace(tactic, kills=frozenset(more.items()))
