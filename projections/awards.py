"""Each award of XP to the party, with what earned it.

The rules keep a tally of what the next award will be. This only notes how each entry moved that tally, so the parts of
an award add up to it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import GP
from delvelog.domain.rules.party.tally import new_treasure_cp
from delvelog.domain.state import State
from delvelog.projections.cursor import Cursor, Projection
from delvelog.projections.treasure import TreasureProjection


class Earning(Frozen):
    seq: int
    kind: Literal["fight", "haul", "loss"]
    what: str
    xp: int
    # What a haul or a loss was worth.
    value_cp: int = 0


class Award(Frozen):
    seq: int
    xp: int
    earnings: tuple[Earning, ...]


class _Tally(Frozen, array_like=True):
    """The tally after an event. In an award's own note it is what was awarded."""

    seq: int
    sent_seq: int
    monster_xp: int
    treasure_cp: int
    kind: Literal["moved", "awarded", "closed"]
    beaten: str | None = None


class AwardsProjection(Projection[_Tally, tuple[Award, ...]]):
    handles = (*TreasureProjection.handles, ev.TallyKeptEvent, ev.MonsterDefeatedEvent, ev.AdventureAwardEvent)
    note_type = _Tally

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        state, when = cursor.state, (cursor.entry.seq, cursor.sent.seq)
        match event:
            case ev.AdventureAwardEvent(monster_xp, treasure_xp):
                self.notes.append(_Tally(*when, monster_xp, treasure_xp * GP, "awarded"))
            case ev.TallyKeptEvent(None, 0):
                self.notes.append(_Tally(*when, 0, 0, "closed"))
            case ev.MonsterDefeatedEvent(monster_id):
                beaten = cursor.glossary.species(monster_id) or "Monster"
                self.notes.append(_Tally(*when, state.monster_xp, new_treasure_cp(state), "moved", beaten))
            case _ if state.carried_in_cp is not None or state.monster_xp:
                self.notes.append(_Tally(*when, state.monster_xp, new_treasure_cp(state), "moved"))

    def result(self, notes: Sequence[_Tally], state: State, for_players: bool) -> tuple[Award, ...]:
        awards: list[Award] = []
        earnings: list[Earning] = []
        before = _NOTHING
        for seq, of_entry in groupby(notes, attrgetter("sent_seq" if for_players else "seq")):
            now, beaten = before, Counter[str]()
            for note in of_entry:
                beaten.update([note.beaten] if note.beaten else [])
                if note.kind == "awarded":
                    earnings += _earnings(seq, before, note, beaten, rounded=True)
                    awards.append(Award(seq, note.monster_xp + note.treasure_cp // GP, tuple(earnings)))
                if note.kind == "moved":
                    now = note
                else:
                    earnings, before, now, beaten = [], _NOTHING, _NOTHING, Counter()
            earnings += _earnings(seq, before, now, beaten)
            before = now
        return tuple(awards)


_NOTHING = _Tally(0, 0, 0, 0, "closed")


def _earnings(seq: int, before: _Tally, now: _Tally, beaten: Counter[str], rounded: bool = False) -> Iterator[Earning]:
    """A find that is worth less than 1 XP is listed too, since it counts towards the next."""
    if fought := now.monster_xp - before.monster_xp:
        foes = ", ".join(f"{label} ({count})" for label, count in beaten.items())
        yield Earning(seq, "fight", foes or "Monsters", fought)
    value_cp, xp = now.treasure_cp - before.treasure_cp, now.treasure_cp // GP - before.treasure_cp // GP
    if value_cp > 0:
        yield Earning(seq, "haul", "Treasure taken", xp, value_cp)
    elif value_cp and (xp or not rounded):
        yield Earning(seq, "loss", "Treasure dropped, spent or lost", xp, value_cp)
