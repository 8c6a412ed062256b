"""Counting what the fuzzer's games reach."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.values import Frozen
from delvelog.domain.entry import Entry

PARTS = ("areas", "triggers", "objectives")
# Something that a game reached: `events`, `sometimes` or one of `PARTS`, and its name.
Sight = tuple[str, str]


class Coverage(Frozen):
    reached: dict[str, int]
    missed: tuple[str, ...]


class CoverageCounts(msgspec.Struct):
    """How often each type of command was accepted, each event and rejection seen, and each part of an adventure met."""

    games: int = 0
    sent: int = 0
    commands: Counter[str] = msgspec.field(default_factory=Counter)
    events: Counter[str] = msgspec.field(default_factory=Counter)
    rejections: Counter[str] = msgspec.field(default_factory=Counter)
    # The parts of an adventure, and the properties that must sometimes be true.
    parts: Counter[Sight] = msgspec.field(default_factory=Counter)
    # What was reached for the first time since they were last taken, each with its entry.
    sights: dict[Sight, int] = {}

    def add(self, more: "CoverageCounts", prefix: str = "") -> None:
        """`prefix` goes before the names of its parts."""
        self.games += more.games
        self.sent += more.sent
        self.commands.update(more.commands)
        self.events.update(more.events)
        self.rejections.update(more.rejections)
        for (kind, name), times in more.parts.items():
            self.parts[kind, prefix + name if kind in PARTS else name] += times

    def read(self, entry: Entry) -> None:
        """A trigger or an objective counts only as a follow-up, since the referee can mark any by hand."""
        for event in entry.events:
            if event.code not in self.events:
                self.sights["events", event.code] = entry.seq
            self.events[event.code] += 1
            if type(event) is ev.LocationEnteredEvent and event.location_kind == "area":
                self.meet("areas", f"{event.dungeon_id}/{event.level_number}/{event.location_id}", entry.seq)
            elif type(event) is ev.TriggerFiredEvent and entry.cause is not None:
                self.meet("triggers", event.trigger_id, entry.seq)
            elif type(event) is ev.ObjectiveCompletedEvent and entry.cause is not None:
                self.meet("objectives", f"{event.quest_id}/{event.objective_id}", entry.seq)

    def meet(self, kind: str, name: str, seq: int) -> None:
        if (kind, name) not in self.parts:
            self.sights[kind, name] = seq
        self.parts[kind, name] += 1

    def take_sights(self) -> dict[Sight, int]:
        taken, self.sights = self.sights, {}
        return taken


def parts_of(adventure: Adventure) -> dict[str, list[str]]:
    """Their names, as `CoverageCounts` counts them."""
    levels = [(dungeon.id, level) for dungeon in adventure.dungeons for level in dungeon.levels]
    return {
        "areas": [f"{dungeon_id}/{level.number}/{area.id}" for dungeon_id, level in levels for area in level.areas],
        "triggers": [trigger.id for trigger in adventure.triggers],
        "objectives": [f"{quest.id}/{each.id}" for quest in adventure.quests for each in quest.objectives],
    }


def coverage(counts: dict[str, int], known: Iterable[str]) -> Coverage:
    return Coverage(dict(sorted(counts.items())), tuple(sorted({name for name in known if name not in counts})))
