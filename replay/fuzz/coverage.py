"""Counting what the fuzzer's games reach."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry

PARTS = ("areas", "triggers", "objectives")


class Coverage(Frozen):
    reached: dict[str, int]
    missed: tuple[str, ...]


class Reach(msgspec.Struct):
    """How often each type of command was accepted, each event and rejection seen, and each part of an adventure met."""

    games: int = 0
    sent: int = 0
    commands: Counter[str] = msgspec.field(default_factory=Counter)
    events: Counter[str] = msgspec.field(default_factory=Counter)
    rejections: Counter[str] = msgspec.field(default_factory=Counter)
    # By one of `PARTS`, and the part's name.
    parts: Counter[tuple[str, str]] = msgspec.field(default_factory=Counter)

    def add(self, more: "Reach", prefix: str = "") -> None:
        """`prefix` goes before the names of its parts."""
        self.games += more.games
        self.sent += more.sent
        self.commands.update(more.commands)
        self.events.update(more.events)
        self.rejections.update(more.rejections)
        self.parts.update({(kind, prefix + name): times for (kind, name), times in more.parts.items()})

    def read(self, entry: Entry) -> None:
        """A trigger or an objective counts only as a follow-up, since the referee can mark any by hand."""
        for event in entry.events:
            self.events[event.code] += 1
            if type(event) is ev.LocationEnteredEvent and event.location_kind == "area":
                self.parts["areas", f"{event.dungeon_id}/{event.level_number}/{event.location_id}"] += 1
            elif type(event) is ev.TriggerFiredEvent and entry.cause is not None:
                self.parts["triggers", event.trigger_id] += 1
            elif type(event) is ev.ObjectiveCompletedEvent and entry.cause is not None:
                self.parts["objectives", f"{event.quest_id}/{event.objective_id}"] += 1


def parts_of(adventure: Adventure) -> dict[str, list[str]]:
    """Their names, as `Reach` counts them."""
    levels = [(dungeon.id, level) for dungeon in adventure.dungeons for level in dungeon.levels]
    return {
        "areas": [f"{dungeon_id}/{level.number}/{area.id}" for dungeon_id, level in levels for area in level.areas],
        "triggers": [trigger.id for trigger in adventure.triggers],
        "objectives": [f"{quest.id}/{each.id}" for quest in adventure.quests for each in quest.objectives],
    }


def coverage(counts: dict[str, int], known: Iterable[str]) -> Coverage:
    return Coverage(dict(sorted(counts.items())), tuple(sorted({name for name in known if name not in counts})))
