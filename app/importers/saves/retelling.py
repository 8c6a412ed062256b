"""What each part of an import works with: the save, the play that retells it, and the list of what is left out."""

import re
import sys
from collections import Counter

from msgspec import Struct

from delvelog.domain.base.dice import seeded
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import STEPS, Cell, Edge, LevelKey, edge_at
from delvelog.domain.content.rows.powers import Lasting
from delvelog.domain.rules.play import Budget, Play
from delvelog.domain.state import State
from delvelog.importers.saves.blocks import SavedChapter
from delvelog.importers.saves.document import SavedEffect, SavedMonster, Unused

MOST_NAMED = 16


class Retelling(Play, kw_only=True):
    save: SavedChapter
    what: str
    # The effects that the catalog can lay, by osrlib's names. It is filled in when first needed.
    lastings: dict[str, list[Lasting]] = {}
    monsters: dict[str, SavedMonster]
    # The running effects, by what they lie on.
    borne: dict[str, list[SavedEffect]]
    _levels: dict[str, LevelKey]
    _left: dict[str, Counter[str]] = {}

    @classmethod
    def of(cls, state: State, save: SavedChapter, what: str) -> "Retelling":
        levels = {f"{dungeon_id}:{number}": (dungeon_id, number) for dungeon_id, number in state.world.levels}
        borne: dict[str, list[SavedEffect]] = {}
        for effect in save.ledger.effects:
            borne.setdefault(effect.target_ref, []).append(effect)
        monsters = {each.id: each for each in save.monsters}
        budget = Budget(sys.maxsize, sys.maxsize)  # the size of the file bounds an import
        return cls(
            state, seeded(state.seed), budget, {}, save=save, what=what, monsters=monsters, borne=borne, _levels=levels
        )

    def leave(self, why: str, *things: str) -> None:
        self._left.setdefault(why, Counter()).update(things)

    def leave_unused(self, part: Struct) -> None:
        hints = type(part).__annotations__
        if names := [name for name, hint in hints.items() if hint is Unused and getattr(part, name)]:
            self.leave("what only osrlib's own rules read", *names)

    @property
    def numbered(self) -> dict[str, int]:
        """The highest number that the import has given to each kind of id."""
        return dict(self._issued)

    @property
    def left_out(self) -> tuple[str, ...]:
        def named(things: list[str]) -> str:
            more = f" and {len(things) - MOST_NAMED:,} more" if len(things) > MOST_NAMED else ""
            return f": {', '.join(each[:256] for each in things[:MOST_NAMED])}{more}" if things else ""

        return tuple(f"left out {why}" + named(list(things)) for why, things in self._left.items())

    def fault(self, place: str, problem: str) -> InputError:
        """`place` is as in a save of schema 5."""
        key, dot, rest = place.partition(".")
        return InputError(f"{self.what}: {problem} - at `{self.save.places.get(key, key)}{dot}{rest}`")

    def stray(self, reference: str) -> None:
        self.leave("what the save says of things that its adventure lacks", reference)

    def level_of(self, reference: str) -> tuple[LevelKey | None, str]:
        """The level that a reference begins with, and the rest of it. Ids may hold colons."""
        for end in re.finditer(r":\d+(?=:|$)", reference[:300]):
            if level := self._levels.get(reference[: end.end()]):
                return level, reference[end.end() + 1 :]
        return None, reference

    def edge_of(self, level: LevelKey | None, text: str) -> Edge | None:
        """None unless it has a door."""
        place, _, side = text.partition(":")
        cell = self.cell_of(level, place)
        edge = edge_at(cell, side) if cell and side in STEPS else None
        return edge if level and edge in self.state.world.floors[level].doors else None

    def cell_of(self, level: LevelKey | None, text: str) -> Cell | None:
        match = re.fullmatch(r"(\d{1,4}),(\d{1,4})", text)
        cell = (int(match[1]), int(match[2])) if match else None
        return cell if level and cell and self.state.world.levels[level].holds(cell) else None
