"""Each award of XP for an expedition, with the fights and hauls that earned it."""

from collections import Counter
from typing import Literal

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry
from delvelog.projections.seats.filter import Told


class Earning(Frozen):
    seq: int
    kind: Literal["fight", "haul", "loss"]
    what: str
    # XP for a fight, and copper pieces for the others.
    value: int


class Award(Frozen):
    seq: int
    xp: int
    earnings: tuple[Earning, ...]


class AwardsProjection:
    """It reads public events alone, so that players get it too."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._in_town = True
        self._earnings: list[Earning] = []
        self._awards: list[Award] = []

    def apply(self, record: Entry | Told) -> None:
        beaten = Counter[str]()
        xp = gained_cp = lost_cp = awarded = 0
        was_in_town = self._in_town
        for event in record.events:
            match event:
                case ev.GroupAppearedEvent(label=label, monster_ids=monster_ids):
                    self._labels |= dict.fromkeys(monster_ids, label)
                case ev.MonsterDefeatedEvent():
                    beaten[self._labels.get(event.monster_id, "Monster")] += 1
                    xp += event.xp
                case ev.ItemAcquiredEvent(goods=goods) if not self._in_town:
                    gained_cp += goods.value_cp
                case ev.ItemsDroppedEvent(goods=goods) | ev.ItemsLostEvent(goods=goods) if not self._in_town:
                    lost_cp += goods.value_cp
                case ev.LocationEnteredEvent(location_kind=kind):
                    self._in_town = kind == "town"
                case ev.AdventureAwardEvent():
                    awarded += event.monster_xp + event.treasure_xp

        foes = ", ".join(f"{label} ({count})" for label, count in beaten.items())
        earnings = (
            Earning(record.seq, "fight", foes, xp),
            Earning(record.seq, "haul", "Treasure taken", gained_cp),
            Earning(record.seq, "loss", "Treasure dropped or lost", lost_cp),
        )
        self._earnings += [each for each in earnings if each.value]
        if awarded:
            losses_last = sorted(self._earnings, key=lambda each: each.kind == "loss")
            self._awards.append(Award(record.seq, awarded, tuple(losses_last)))
        # A trip that earned nothing ends with no award.
        if awarded or (self._in_town and not was_in_town):
            self._earnings = []

    def result(self) -> tuple[Award, ...]:
        return tuple(self._awards)
