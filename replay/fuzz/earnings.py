"""A second count of treasure, kept apart from the rules' own tally so that it can catch them out."""

from collections import Counter

from delvelog.domain import events as ev
from delvelog.domain.content.goods import GP
from delvelog.domain.entry import Entry


class Earnings:
    """The XP that treasure has earned, beside the worth of all that came to the party for the first time."""

    def __init__(self) -> None:
        self._found_cp = self._xp = 0
        # What lies in each pile and has never been the party's.
        self._unfound_cp = Counter[str]()

    def apply(self, entry: Entry) -> None:
        for event in entry.events:
            match event:
                case ev.ItemsLeftBehindEvent(goods, source, place) if source != place:
                    self._unfound_cp[place] += goods.value_cp
                case ev.ItemAcquiredEvent(goods=goods, place=place) if place.startswith("pile:"):
                    found_cp = min(goods.value_cp, self._unfound_cp[place])
                    self._unfound_cp[place] -= found_cp
                    self._found_cp += found_cp
                case ev.ItemAcquiredEvent(goods=goods):
                    self._found_cp += goods.value_cp
                case ev.AdventureAwardEvent(treasure_xp=xp):
                    self._xp += xp

    @property
    def excess_xp(self) -> int:
        return max(0, self._xp - self._found_cp // GP)
