"""Spells, each a table of modes."""

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.classes import Tradition
from delvelog.domain.content.rows.powers import Power


class Spell(Terse, frozen=True):
    id: str
    name: str
    tradition: Tradition
    level: int
    modes: dict[str, Power]
    reversed_name: str | None = None
    reversed_modes: dict[str, Power] = {}

    def form(self, reverse: bool) -> dict[str, Power]:
        return self.reversed_modes if reverse else self.modes
