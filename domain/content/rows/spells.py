"""Spells, each a table of modes."""

from typing import Annotated

from msgspec import Meta

from delvelog.domain.base.values import Id, Terse, about
from delvelog.domain.content.rows.classes import CharacterClass, Tradition
from delvelog.domain.content.rows.powers import Modes, Power


class Spell(Terse, frozen=True):
    """A spell, with a power for each way of casting it."""

    id: Annotated[Id, about("What commands and spell books name.")]
    name: Annotated[Id, about("What people call it.")]
    tradition: Annotated[Tradition, about("Which casters have it.")]
    level: Annotated[int, Meta(ge=1, le=6), about("The level of the slot that it takes.")]
    modes: Annotated[Modes, Meta(min_length=1), about("What it does, by mode. An empty power asks for a ruling.")]
    reversed_name: Annotated[Id | None, about("The name of its reverse, if it has one.")] = None
    reversed_modes: Annotated[Modes, about("What its reverse does, by mode.")] = {}
    spell_list: Annotated[Id | None, about("Only classes that name this list have it.")] = None
    well_known: Annotated[
        bool, about("Homebrew is offered to players from the start, and turns up on rolled scrolls, only with this.")
    ] = False

    def form(self, reverse: bool) -> dict[str, Power]:
        return self.reversed_modes if reverse else self.modes

    def suits(self, kind: CharacterClass) -> bool:
        """Whether it is on that class's list."""
        return self.spell_list == kind.spell_list and bool(self.spell_list or self.tradition == kind.magic)
