"""What each part of an import works with: the save, the play that retells it, and the list of what is left out."""

import re
import sys
from collections import Counter

from delvelog.domain.base.dice import seeded
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import Cell, LevelKey
from delvelog.domain.rules.play import Budget, Play
from delvelog.domain.state import State
from delvelog.importers.saves.document import Save

MOST_NAMED = 8


class Retelling(Play, kw_only=True):
    save: Save
    what: str
    _levels: dict[str, LevelKey]
    _left: dict[str, Counter[str]] = {}

    @classmethod
    def of(cls, state: State, save: Save, what: str) -> "Retelling":
        levels = {f"{dungeon_id}:{number}": (dungeon_id, number) for dungeon_id, number in state.world.levels}
        # The size of the file bounds an import.
        return cls(
            state, seeded(state.seed), Budget(sys.maxsize, sys.maxsize), {}, save=save, what=what, _levels=levels
        )

    def leave(self, why: str, *things: str) -> None:
        self._left.setdefault(why, Counter()).update(things)

    @property
    def left_out(self) -> tuple[str, ...]:
        def named(things: list[str]) -> str:
            more = f" and {len(things) - MOST_NAMED:,} more" if len(things) > MOST_NAMED else ""
            return f": {', '.join(each[:256] for each in things[:MOST_NAMED])}{more}" if things else ""

        return tuple(f"left out {why}" + named(list(things)) for why, things in self._left.items())

    def fault(self, place: str, problem: str) -> InputError:
        return InputError(f"{self.what}: {problem} - at `{place}`")

    def stray(self, reference: str) -> None:
        self.leave("what the save says of things that its adventure lacks", reference)

    def level_of(self, reference: str) -> tuple[LevelKey | None, str]:
        """The level that a reference begins with, and the rest of it. Ids may hold colons."""
        for end in re.finditer(r":\d+(?=:|$)", reference[:300]):
            if level := self._levels.get(reference[: end.end()]):
                return level, reference[end.end() + 1 :]
        return None, reference

    def cell_of(self, level: LevelKey | None, text: str) -> Cell | None:
        match = re.fullmatch(r"(\d{1,4}),(\d{1,4})", text)
        cell = (int(match[1]), int(match[2])) if match else None
        return cell if level and cell and self.state.world.levels[level].holds(cell) else None
