"""Triggers and quests. The interpreter keeps no state, and acts only by issuing ordinary commands."""

from collections.abc import Generator, Iterable, Sequence
from typing import Protocol

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.rules.places.gates import catalog_id, holds
from delvelog.domain.rules.play import Rejection
from delvelog.domain.rules.story.quests import is_revealed, quest_status
from delvelog.domain.state import Member, State

DEEPEST = 4
MOST_FOLLOW_UPS = 10_000
# Triggers, objectives and their conditions that one command may have weighed.
MOST_WEIGHED = 500_000
WATCHED = frozenset(
    {
        ev.LocationEnteredEvent,
        ev.ItemAcquiredEvent,
        ev.MonsterDefeatedEvent,
        ev.FlagSetEvent,
        ev.FeatureUsedEvent,
        ev.AdventureAmendedEvent,
    }
)

# Yields each command with the `seq` that set it off, and is sent the events of the entry that it became.
FollowUps = Generator[tuple[cmd.Command, int], Sequence[ev.Event], None]


class Table(Protocol):
    state: State

    def check(self, command: cmd.Command) -> tuple[Rejection, ...]: ...


class _CutOff(Exception):
    pass


def is_watching(state: State, events: Iterable[ev.Event]) -> bool:
    adventure = state.world.adventure
    return bool(adventure.triggers or adventure.quests) and not WATCHED.isdisjoint(map(type, events))


def follow_ups(table: Table, events: Sequence[ev.Event]) -> FollowUps:
    """What the entry just played sets off, depth first."""
    root = table.state.seq
    try:
        yield from _Cascade(table).react(events, 0)
    except _CutOff as limit:
        yield cmd.RecordNote(f"follow-ups cut off at the limit of {limit}", source="interpreter"), root


def _patterns(state: State, event: ev.Event) -> list[story.Pattern]:
    """Those that an event fits, but for a flag's value."""
    match event:
        case ev.LocationEnteredEvent("area", area_id, str(dungeon_id), int(number)):
            return [story.AreaEntered(dungeon_id, number, area_id)]
        case ev.LocationEnteredEvent("level", _, str(dungeon_id), int(number)):
            return [story.LevelEntered(dungeon_id, number)]
        case ev.LocationEnteredEvent("dungeon", _, str(dungeon_id), int(number)):
            return [story.LevelEntered(dungeon_id, number), story.DungeonEntered(dungeon_id)]
        case ev.LocationEnteredEvent("town", via=None):
            return [story.TownEntered()]
        case ev.ItemAcquiredEvent(goods=goods):
            return [story.ItemAcquired(catalog_id(state, lot.item_id)) for lot in goods.items]
        case ev.MonsterDefeatedEvent(template_id=template_id):
            return [story.MonsterDefeated(template_id)]
        case ev.FlagSetEvent(key, value):
            return [story.FlagSet(key, value)]
        case ev.FeatureUsedEvent(feature_id=feature_id):
            return [story.FeatureUsed(feature_id)]
    return []


def _matches(state: State, pattern: story.Pattern, event: ev.Event) -> bool:
    return any(map(pattern.fits, _patterns(state, event)))


def _held(state: State, member: Member, item_id: str) -> str | None:
    """A document names a magic item by its kind, and a command by its own id."""
    lots = member.inventory.everything().items
    return next((lot.item_id for lot in lots if catalog_id(state, lot.item_id) == item_id), None)


class _Cascade:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._root = table.state.seq
        self._weighed = 0

    def react(self, events: Sequence[ev.Event], depth: int) -> FollowUps:
        cause, world = self._table.state.seq, self._table.state.world
        for event in events:
            if isinstance(event, ev.AdventureAmendedEvent):
                for quest_id in event.fulfilled_quests:
                    # The reward of one may have completed the next.
                    if quest_status(self._table.state, quest_id) == "active":
                        yield from self._complete(world.quests[quest_id], cause, depth + 1)
            for watcher in world.watchers(_patterns(self._table.state, event)) if type(event) in WATCHED else ():
                self._weigh(1 + len(watcher.objectives) if isinstance(watcher, story.Quest) else 1)
                if isinstance(watcher, story.Quest):
                    yield from self._advance(watcher, event, cause, depth + 1)
                    continue
                armed = watcher.repeatable or watcher.id not in self._table.state.fired
                if armed and self._met(watcher.when, watcher.conditions, event):
                    yield from self._fire(watcher, cause, depth + 1)

    def _weigh(self, count: int) -> None:
        self._weighed += count
        if self._weighed > MOST_WEIGHED:
            raise _CutOff(f"{MOST_WEIGHED:,} triggers and conditions weighed")

    def _met(self, pattern: story.Pattern, conditions: Sequence[story.Requirement], event: ev.Event) -> bool:
        self._weigh(len(conditions))
        state = self._table.state
        return _matches(state, pattern, event) and all(holds(state, condition) for condition in conditions)

    def _says(self, clause: story.Clause | None, event: ev.Event) -> bool:
        return clause is not None and self._met(clause.pattern, clause.conditions, event)

    def _issue(self, command: cmd.Command, source: str, cause: int, depth: int) -> FollowUps:
        if self._table.state.seq - self._root >= MOST_FOLLOW_UPS - 1:
            raise _CutOff(f"{MOST_FOLLOW_UPS:,}")
        events = yield replace(command, source=source), cause
        yield from self.react(events, depth)

    def _too_deep(self, source: str, cause: int) -> FollowUps:
        yield from self._issue(
            cmd.RecordNote(f"{source} was cut off: the cascade is deeper than {DEEPEST}"), source, cause, 0
        )

    def _fire(self, trigger: story.Trigger, cause: int, depth: int) -> FollowUps:
        source = f"trigger:{trigger.id}"
        if depth > DEEPEST + 1:
            yield from self._too_deep(source, cause)
            return
        yield from self._issue(cmd.MarkTriggerFired(trigger.id, trigger.says.fired or None), source, cause, depth)
        yield from self._carry_out(trigger.consequences, source, cause, depth)
        if trigger.says.journal:
            yield from self._issue(cmd.AddJournalEntry(trigger.says.journal), source, cause, depth)

    def _carry_out(self, consequences: Sequence[story.Consequence], source: str, cause: int, depth: int) -> FollowUps:
        for index, consequence in enumerate(consequences):
            commands = self._addressed(consequence)
            if not commands:
                note = f"{source}: consequence {index} ({consequence.command_type}) was dropped: nobody is alive"
                yield from self._issue(cmd.RecordNote(note), source, cause, depth)
            for command in commands:
                if refused := self._table.check(command):
                    command = cmd.RecordNote(
                        f"{source}: consequence {index} ({command.command_type}) was dropped: {refused[0].code}"
                    )
                yield from self._issue(command, source, cause, depth)

    def _addressed(self, command: story.Consequence) -> list[cmd.Command]:
        if not isinstance(command, story.Personal):
            return [command]
        state = self._table.state
        members = state.living[: 1 if command.character_id == story.LEADER else None]
        if not isinstance(command, cmd.TakeItem):
            return [replace(command, character_id=member.id) for member in members]
        if command.character_id == story.CARRIER:
            members = ([each for each in members if _held(state, each, command.item_id)] or members)[:1]
        return [
            replace(command, character_id=each.id, item_id=_held(state, each, command.item_id) or command.item_id)
            for each in members
        ]

    def _advance(self, quest: story.Quest, event: ev.Event, cause: int, depth: int) -> FollowUps:
        source = f"quest:{quest.id}"
        for command in self._steps(quest, event):
            if depth > DEEPEST + 1:
                yield from self._too_deep(source, cause)
                return
            yield from self._issue(command, source, cause, depth)
            state = self._table.state
            if isinstance(command, cmd.CompleteObjective) and quest.is_fulfilled_by(len(state.quests[quest.id].done)):
                yield from self._complete(quest, state.seq, depth)

    def _complete(self, quest: story.Quest, cause: int, depth: int) -> FollowUps:
        source = f"quest:{quest.id}"
        yield from self._issue(cmd.CompleteQuest(quest.id), source, cause, depth)
        yield from self._carry_out(quest.rewards, source, self._table.state.seq, depth)

    def _steps(self, quest: story.Quest, event: ev.Event) -> Iterable[cmd.Command]:
        """Each is weighed only once the one before it has landed."""
        if quest_status(self._table.state, quest.id) == "inactive" and self._says(quest.activation, event):
            yield cmd.ActivateQuest(quest.id)
        for objective in quest.objectives:
            state = self._table.state
            if quest_status(state, quest.id) != "active" or objective.id in state.quests[quest.id].done:
                continue
            if not is_revealed(state, quest, objective) and self._says(objective.reveal_when, event):
                yield cmd.RevealObjective(quest.id, objective.id)
            if self._says(objective.when, event):
                yield cmd.CompleteObjective(quest.id, objective.id)
