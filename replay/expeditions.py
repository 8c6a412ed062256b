"""One game played by the bot with no store, and what came of it. Nobody replaces the dead."""

from collections.abc import Sequence
from typing import Literal

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import GP
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.game import Game, Step
from delvelog.domain.rules.play import Rejection
from delvelog.domain.state import State, clone, opening
from delvelog.projections.cursor import Cursor, Reader
from delvelog.projections.encounters import Killers
from delvelog.projections.seats.filter import visible
from delvelog.projections.views.game import player_view
from delvelog.replay.bot import Bot
from delvelog.replay.bot.combat import STALEMATE
from delvelog.replay.bot.referee import host_flags
from delvelog.replay.bot.table import BOT, REFEREE
from delvelog.stores.log.chain import HASH
from delvelog.stores.log.entries import Sender, fixed_clock, page_for, timestamp
from delvelog.stores.log.files import write_log

# `retired`: alive, with nothing left to try. `cut_off`: still playing at the limit of commands.
# `forced_victory`: won, but only after the referee set a flag that nothing in the adventure sets.
Ending = Literal["victory", "wipe", "retired", "cut_off", "forced_victory"]

# How often the bot runs out of places to go with nothing gained, before the referee steps in or it gives up.
PATIENCE = 2


class Room(Frozen):
    """An area; or with no `area_id`, a level's corridors; or with no `dungeon_id`, the town and the road."""

    dungeon_id: str | None
    level_number: int | None
    area_id: str | None


class Death(Frozen):
    name: str
    class_id: str
    room: Room
    # As the event has it: `wounds`, `poison`, `trap` and so on.
    cause: str
    # The monster or the trap that did it, if one did.
    killer: str | None
    seq: int


class GameRow(Frozen):
    # As text, since a JavaScript reader could not hold the number.
    seed: str
    ending: Ending
    commands: int
    # For each character who set out.
    xp: int
    treasure_gp: int
    deaths: tuple[Death, ...]
    forced_flags: tuple[str, ...]
    log: str | None


class Expedition(Frozen):
    row: GameRow
    rooms: tuple[Room, ...]
    triggers: tuple[str, ...]
    objectives: tuple[tuple[str, str], ...]


class _Receipt(Frozen):
    accepted: bool
    events: tuple[ev.Event, ...]
    rejections: tuple[Rejection, ...]


class _Chronicle(Reader):
    """Executes commands, and keeps count from their events."""

    handles = (
        *(ev.PartyMovedEvent, ev.DeathEvent, ev.XpAwardedEvent, ev.ItemAcquiredEvent, ev.ItemsDroppedEvent),
        *(ev.MemberAddedEvent, ev.GroupAppearedEvent),
    )

    def __init__(self, start: StartSession, keeps_log: bool) -> None:
        self.game = Game(opening(start))
        self.commands = 0
        self.forced_flags: dict[str, None] = {}
        self.rooms: dict[Room, None] = {Room(None, None, None): None}
        self.deaths: list[Death] = []
        self.xp = self.treasure_cp = 0
        self._killers = Killers()
        self._cursor = Cursor(clone(self.game.state), [self, self._killers])
        step = self.game.play(start)
        self.pages = [page_for([step], 0, b"", timestamp(fixed_clock), Sender(), stamped=True)] if keeps_log else []
        self._read([step], 0)

    def execute(self, command: cmd.Command) -> _Receipt:
        first = self.game.state.seq + 1
        result = self.game.execute(command)
        if result.rejections:
            return _Receipt(False, (), result.rejections)
        self.commands += 1
        if self.pages:
            sender = Sender(BOT, seat=True) if isinstance(command, cmd.PlayerCommand) else Sender(REFEREE)
            head = self.pages[-1].lines[-1][HASH]
            self.pages.append(page_for(result.steps, first, head, timestamp(fixed_clock), sender, stamped=False))
        self._read(result.steps, first)
        return _Receipt(True, visible([event for step in result.steps for event in step.events]), ())

    def _read(self, steps: Sequence[Step], first: int) -> None:
        self._cursor.read(
            Entry(hash="", seq=seq, at="", cause=step.cause, command=step.command, events=step.events)
            for seq, step in enumerate(steps, first)
        )

    def before(self, cursor: Cursor, event: ev.Event) -> None:
        match event:
            case ev.DeathEvent(target_id, cause) if member := cursor.state.party.get(target_id):
                killer = self._killers.of(cursor, event)
                name = (killer.kind if killer.id and killer.side != "party" else killer.name) if killer else None
                self.deaths.append(Death(member.name, member.class_id, _room(cursor), cause, name, cursor.entry.seq))
            case ev.XpAwardedEvent(modified_award=award):
                self.xp += award
            case ev.ItemAcquiredEvent(_, goods, "treasure"):
                self.treasure_cp += goods.value_cp
            case ev.ItemsDroppedEvent(_, goods):
                self.treasure_cp -= goods.value_cp
            case ev.MemberAddedEvent() | ev.GroupAppearedEvent():
                cursor.glossary.learn(event)

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        if isinstance(event, ev.PartyMovedEvent):
            self.rooms[_room(cursor)] = None


def _room(cursor: Cursor) -> Room:
    place = cursor.place
    return Room(place.dungeon_id, place.level, place.area_id)


def play_out(start: StartSession, commands: int, log: str | None = None, replace: bool = False) -> Expedition:
    chronicle = _Chronicle(start, keeps_log=log is not None)
    ending, state = _play(chronicle, start, commands), chronicle.game.state
    if log:
        write_log(log, chronicle.pages, replace=replace)
    row = GameRow(
        start.seed,
        ending,
        chronicle.commands,
        chronicle.xp // len(start.party),
        max(0, chronicle.treasure_cp // GP),
        tuple(chronicle.deaths),
        tuple(chronicle.forced_flags),
        log,
    )
    objectives = tuple((quest_id, each) for quest_id, quest in state.quests.items() for each in quest.done)
    return Expedition(row, tuple(chronicle.rooms), tuple(state.fired), objectives)


def _progress(state: State) -> tuple[int, int, int]:
    explored = sum(len(level.explored) for level in state.levels.values())
    return explored, len(state.fired), sum(len(quest.done) for quest in state.quests.values())


def _play(chronicle: _Chronicle, start: StartSession, commands: int) -> Ending:
    state, bot = chronicle.game.state, Bot(int(start.seed))
    unforced = host_flags(start.adventure)
    sweeps, fruitless, progress = 0, 0, _progress(state)
    for _ in range(commands):
        if state.mode in ("victory", "game_over"):
            break
        if state.encounter and state.encounter.round >= 2 * STALEMATE:
            chronicle.execute(cmd.EndEncounter())
        elif bot.sweeps > sweeps and not state.encounter:
            sweeps, fruitless = bot.sweeps, fruitless + 1 if progress == _progress(state) else 0
            progress = _progress(state)
            if fruitless >= PATIENCE and any(unforced.values()):
                # The players have tried everything. The rest of the adventure can be seen only if this is given them.
                fruitless = 0
                for key in [key for key, values in unforced.items() if values]:
                    chronicle.execute(cmd.SetFlag(key, unforced[key].pop(0)))
                    chronicle.forced_flags[key] = None
        elif fruitless >= PATIENCE and state.mode == "town":
            return "retired"
        elif command := bot.choose(player_view(state)):
            bot.observe(command, chronicle.execute(command))
        elif not state.encounter or not chronicle.execute(cmd.EndEncounter()).accepted:
            return "retired"
    if state.mode == "victory":
        return "forced_victory" if chronicle.forced_flags else "victory"
    return "wipe" if state.mode == "game_over" else "cut_off"
