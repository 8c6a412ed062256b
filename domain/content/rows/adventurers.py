"""Who makes up a party of NPC adventurers, and what each of them carries."""

from functools import cache

from delvelog.domain.base.values import Terse


class AdventurerRow(Terse, frozen=True):
    """A class, with the dice for its level in a basic party and in an expert one."""

    class_id: str
    basic_level: str
    expert_level: str


@cache
def adventurer_rows() -> tuple[AdventurerRow, ...]:
    """The eight results of a d8, lowest first."""
    return (
        AdventurerRow("cleric", "1d3", "1d6+3"),
        AdventurerRow("dwarf", "1d3", "1d6+6"),
        AdventurerRow("elf", "1d3", "1d6+2"),
        AdventurerRow("fighter", "1d3", "1d6+3"),
        AdventurerRow("fighter", "1d3", "1d6+5"),
        AdventurerRow("halfling", "1d3", "1d6+2"),
        AdventurerRow("magic_user", "1d3", "1d6+3"),
        AdventurerRow("thief", "1d3", "1d6+4"),
    )


@cache
def kits() -> dict[str, tuple[str, ...]]:
    """Equipment ids by class, all usable at once. The rules leave the choice to the referee."""
    return {
        "cleric": ("chainmail", "shield", "mace"),
        "dwarf": ("chainmail", "shield", "war_hammer"),
        "elf": ("chainmail", "shield", "sword"),
        "fighter": ("plate_mail", "shield", "sword"),
        "halfling": ("leather", "shield", "short_sword"),
        "magic_user": ("dagger",),
        "thief": ("leather", "short_sword", "dagger"),
    }
