"""Triggers and quests. The interpreter keeps no state, and acts only by issuing ordinary commands."""

from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.rules.places.gates import all_hold
from delvelog.domain.rules.story.happenings import WATCHED, actor_of, fits, happenings
from delvelog.domain.rules.story.quests import is_revealed, quest_status
from delvelog.domain.rules.story.selectors import addressed
from delvelog.domain.state import State

DEEPEST = 4
MOST_FOLLOW_UPS = 10_000
# Triggers, objectives and their conditions that one command may have weighed.
MOST_WEIGHED = 500_000
_CHANGES_OF_ADVENTURE = frozenset({ev.AdventureBegunEvent, ev.AdventureResumedEvent})

# Yields each command with the `seq` that set it off, and is sent the events of the entry that it became.
FollowUps = Generator[tuple[cmd.Command, int], Sequence[ev.Event], None]
_Issuing = Generator[tuple[cmd.Command, int], Sequence[ev.Event], Sequence[ev.Event]]


class TriggerHost(Protocol):
    state: State

    def check(self, command: cmd.Command) -> tuple[Rejection, ...]: ...


class _CutOff(Exception):
    pass


def follow_ups(table: TriggerHost, events: Sequence[ev.Event]) -> FollowUps | None:
    """What the entry just played sets off, depth first. None if no trigger or quest could wait for its events."""
    return None if WATCHED.isdisjoint(map(type, events)) else _set_off(table, events)


def _set_off(table: TriggerHost, events: Sequence[ev.Event]) -> FollowUps:
    root = table.state.seq
    # What happened on the way home from one adventure is nothing to the next.
    if changes := _CHANGES_OF_ADVENTURE.intersection(map(type, events)):
        events = events[list(map(type, events)).index(next(iter(changes))) :]
    try:
        yield from _Cascade(table).react(events, 0)
    except _CutOff as limit:
        yield cmd.RecordNote(f"follow-ups cut off at the limit of {limit}", source="interpreter"), root


class _Moment(NamedTuple):
    """An event, as the wiring sees it."""

    happenings: list[story.Pattern]
    actor_id: str | None
    # The `seq` of its entry, and how many reactions deep a reaction to it is.
    cause: int
    depth: int


class _Cascade:
    def __init__(self, table: TriggerHost) -> None:
        self._table = table
        self._root = table.state.seq
        self._weighed = 0

    def react(self, events: Sequence[ev.Event], depth: int) -> FollowUps:
        state = self._table.state
        cause, world = state.seq, state.world
        for event in events:
            if type(event) not in WATCHED:
                continue
            moment = _Moment(happenings(state, event), actor_of(event), cause, depth + 1)
            if isinstance(event, ev.RewardsDueEvent):
                yield from self._carry_out(world.quests[event.quest_id].rewards, f"quest:{event.quest_id}", moment)
            for quest_id in event.fulfilled_quests if isinstance(event, ev.AdventureAmendedEvent) else ():
                # The reward of one may have completed the next.
                if quest_status(state, quest_id) == "active":
                    yield from self._complete(world.quests[quest_id], moment)
            for watcher in world.watchers(moment.happenings):
                self._weigh(1 + len(watcher.objectives) if isinstance(watcher, story.Quest) else 1)
                if isinstance(watcher, story.Quest):
                    yield from self._advance(watcher, moment)
                    continue
                armed = watcher.repeatable or watcher.id not in state.fired
                if armed and self._met(watcher.when, watcher.conditions, moment):
                    yield from self._fire(watcher, moment)

    def _weigh(self, count: int) -> None:
        self._weighed += count
        if self._weighed > MOST_WEIGHED:
            raise _CutOff(f"{MOST_WEIGHED:,} triggers and conditions weighed")

    def _met(self, pattern: story.Pattern, conditions: Sequence[story.Requirement], moment: _Moment) -> bool:
        self._weigh(len(conditions))
        state = self._table.state
        return any(fits(state, pattern, each) for each in moment.happenings) and all_hold(state, conditions)

    def _says(self, clause: story.Clause | None, moment: _Moment) -> bool:
        return clause is not None and self._met(clause.pattern, clause.conditions, moment)

    def _issue(self, command: cmd.Command, source: str, moment: _Moment) -> _Issuing:
        """Returns the command's events."""
        if self._table.state.seq - self._root >= MOST_FOLLOW_UPS - 1:
            raise _CutOff(f"{MOST_FOLLOW_UPS:,}")
        events = yield replace(command, source=source), moment.cause
        yield from self.react(events, moment.depth)
        return events

    def _too_deep(self, source: str, moment: _Moment) -> FollowUps:
        note = cmd.RecordNote(f"{source} was cut off: the cascade is deeper than {DEEPEST}")
        yield from self._issue(note, source, moment)

    def _fire(self, trigger: story.Trigger, moment: _Moment) -> FollowUps:
        source, says = f"trigger:{trigger.id}", trigger.says
        if moment.depth > DEEPEST + 1:
            yield from self._too_deep(source, moment)
            return
        if trigger.chance_in_six:
            events = yield from self._issue(cmd.RollDice("1d6"), source, moment)
            if any(isinstance(each, ev.DiceRolledEvent) and each.total > trigger.chance_in_six for each in events):
                return
        yield from self._issue(cmd.MarkTriggerFired(trigger.id, says.fired or None), source, moment)
        yield from self._carry_out(trigger.consequences, source, moment)
        if says.journal:
            yield from self._issue(cmd.AddJournalEntry(says.journal, says.speaker or None), source, moment)

    def _carry_out(self, consequences: Sequence[story.Consequence], source: str, moment: _Moment) -> FollowUps:
        for index, consequence in enumerate(consequences):
            commands = addressed(self._table.state, consequence, moment.actor_id)
            dropped = f"{source}: consequence {index} ({consequence.command_type}) was dropped"
            if not commands:
                why = "it names nobody who is here" if self._table.state.living else "nobody is alive"
                yield from self._issue(cmd.RecordNote(f"{dropped}: {why}"), source, moment)
            for command in commands:
                refused = self._table.check(command)
                yield from self._issue(
                    cmd.RecordNote(f"{dropped}: {refused[0].code}") if refused else command, source, moment
                )

    def _advance(self, quest: story.Quest, moment: _Moment) -> FollowUps:
        source, state = f"quest:{quest.id}", self._table.state
        for command in self._steps(quest, moment):
            if moment.depth > DEEPEST + 1:
                yield from self._too_deep(source, moment)
                return
            yield from self._issue(command, source, moment)
            if isinstance(command, cmd.CompleteObjective) and quest.is_fulfilled_by(len(state.quests[quest.id].done)):
                yield from self._complete(quest, moment._replace(cause=state.seq))

    def _complete(self, quest: story.Quest, moment: _Moment) -> FollowUps:
        source = f"quest:{quest.id}"
        yield from self._issue(cmd.CompleteQuest(quest.id), source, moment)
        yield from self._carry_out(quest.rewards, source, moment._replace(cause=self._table.state.seq))

    def _steps(self, quest: story.Quest, moment: _Moment) -> Iterable[cmd.Command]:
        """Each is weighed only once the one before it has landed."""
        state = self._table.state
        if quest_status(state, quest.id) == "inactive" and self._says(quest.activation, moment):
            yield cmd.ActivateQuest(quest.id)
        if quest_status(state, quest.id) == "active" and self._says(quest.failure, moment):
            yield cmd.FailQuest(quest.id)
        for objective in quest.objectives:
            if quest_status(state, quest.id) != "active" or objective.id in state.quests[quest.id].done:
                continue
            if not is_revealed(state, quest, objective) and self._says(objective.reveal_when, moment):
                yield cmd.RevealObjective(quest.id, objective.id)
            if self._says(objective.when, moment):
                yield cmd.CompleteObjective(quest.id, objective.id)
