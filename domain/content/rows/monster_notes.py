"""What monsters' pages say and the engine does not do. The referee is told at the moment when each note matters."""

from functools import cache
from typing import Literal

from delvelog.domain.base.values import Terse
from delvelog.domain.content.rows.files import read_rows

NoteOccasion = Literal[
    "first_meeting",  # background, told once in a game, which asks for no ruling
    "meeting",
    "lair",  # a meeting in a room where the monsters live
    "battle",  # as it starts
    "kill",  # it has killed someone
    "defeat",  # an encounter ends with one of them slain
]


class Note(Terse, frozen=True):
    monsters: tuple[str, ...]
    # The trait's heading on the monster's page.
    trait: str
    when: NoteOccasion
    text: str
    # The least number of them for which it holds.
    least: int = 1


@cache
def monster_notes() -> dict[str, list[Note]]:
    """By monster id."""
    notes: dict[str, list[Note]] = {}
    for note in read_rows("monster_notes", Note):
        for monster_id in note.monsters:
            notes.setdefault(monster_id, []).append(note)
    return notes
