"""Telling the referee of the monsters' traits that need a ruling."""

from collections.abc import Iterable

from delvelog.domain import events as ev
from delvelog.domain.content.rows.monster_notes import Note, NoteOccasion, monster_notes
from delvelog.domain.rules.creatures.figures import powers_of
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member


def tell_referee(play: Play, creatures: Iterable[Member | Foe], *moments: NoteOccasion) -> None:
    """One event for each kind of monster among them, with all of its notes for these moments."""
    by_kind: dict[str, list[Foe]] = {}
    for creature in creatures:
        if isinstance(creature, Foe):
            by_kind.setdefault(creature.template_id, []).append(creature)
    for kind, monsters in by_kind.items():
        notes = monster_notes().get(play.state.catalog.monsters[kind].base or kind, ())
        due = [each for each in notes if each.when in moments and each.least <= len(monsters)]
        background = [each for each in due if each.when == "first_meeting"]
        if background and kind not in play.state.introduced:
            play.emit(ev.MonsterIntroducedEvent(kind, _written(background)))
        pressing = [each for each in due if each.when != "first_meeting"]
        details = [_written(pressing)] if pressing else []
        if "meeting" in moments or "battle" in moments:
            # The engine can't tell when an author's own power matters, so it says so at both.
            details += powers_of(play.state, monsters[0]).unsettled
        for detail in details:
            if (ruling := ev.RulingNeededEvent("monster", kind, monsters[0].id, detail)) not in play.events:
                play.emit(ruling)


def _written(notes: Iterable[Note]) -> str:
    return " ".join(f"{note.trait}: {note.text}." for note in notes)
