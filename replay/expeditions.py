"""One game played by the bot with no store, and what came of it. Nobody replaces the dead."""

from typing import Literal

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import GP
from delvelog.domain.entry import StartSession
from delvelog.domain.game import Game
from delvelog.domain.rules.play import Rejection
from delvelog.domain.state import TOWN, opening
from delvelog.projections.seat import visible
from delvelog.projections.views import player_view
from delvelog.replay.bot import Bot
from delvelog.replay.bot.fighting import STALEMATE
from delvelog.replay.bot.referee import host_flags

# `retired`: alive, with nothing left to try. `cut_off`: still playing at the limit of commands.
Ending = Literal["victory", "wipe", "retired", "cut_off"]

# How often the bot runs out of places to go, once the referee has nothing more to give, before it gives up.
PATIENCE = 2


class Room(Frozen):
    """An area; or with no `area_id`, a level's corridors; or with no `dungeon_id`, the town and the road."""

    dungeon_id: str | None
    level_number: int | None
    area_id: str | None


class Expedition(Frozen):
    ending: Ending
    rooms: tuple[Room, ...]
    # Where each character died.
    deaths: tuple[Room, ...]
    triggers: tuple[str, ...]
    objectives: tuple[tuple[str, str], ...]
    # For each character who set out.
    xp: int
    treasure_gp: int


class _Receipt(Frozen):
    accepted: bool
    events: tuple[ev.Event, ...]
    rejections: tuple[Rejection, ...]


class _Chronicle:
    """Executes commands, and keeps count from their events."""

    def __init__(self, start: StartSession) -> None:
        self.game = Game(opening(start))
        self.game.play(start)
        self.level: LevelKey = TOWN
        self.room = Room(None, None, None)
        self.rooms: dict[Room, None] = {self.room: None}
        self.deaths: list[Room] = []
        self.members = set(self.game.state.party)
        self.xp = self.treasure_cp = 0

    def execute(self, command: cmd.Command) -> _Receipt:
        result = self.game.execute(command)
        if result.rejections:
            return _Receipt(False, (), result.rejections)
        events = [event for step in result.steps for event in step.events]
        for event in events:
            self._count(event)
        return _Receipt(True, visible(events), ())

    def _count(self, event: ev.Event) -> None:
        match event:
            case ev.PartyMovedEvent(x, y):
                area = self.game.state.world.floors[self.level].areas.get((x, y))
                self.room = Room(*self.level, area.id if area else None)
                self.rooms[self.room] = None
            case ev.LocationEnteredEvent("town"):
                self.room = Room(None, None, None)
            case ev.LocationEnteredEvent(_, _, str(dungeon_id), int(number)):
                self.level = dungeon_id, number
            case ev.MemberAddedEvent(member_id):
                self.members.add(member_id)
            case ev.DeathEvent(target_id) if target_id in self.members:
                self.deaths.append(self.room)
            case ev.XpAwardedEvent(modified_award=award):
                self.xp += award
            case ev.ItemAcquiredEvent(_, goods, "treasure"):
                self.treasure_cp += goods.value_cp
            case ev.ItemsDroppedEvent(_, goods):
                self.treasure_cp -= goods.value_cp


def play_out(start: StartSession, commands: int) -> Expedition:
    chronicle = _Chronicle(start)
    ending, state = _play(chronicle, start, commands), chronicle.game.state
    return Expedition(
        ending,
        tuple(chronicle.rooms),
        tuple(chronicle.deaths),
        tuple(state.fired),
        tuple((quest_id, each) for quest_id, quest in state.quests.items() for each in quest.done),
        chronicle.xp // len(start.party),
        max(0, chronicle.treasure_cp // GP),
    )


def _play(chronicle: _Chronicle, start: StartSession, commands: int) -> Ending:
    state, bot = chronicle.game.state, Bot(int(start.seed))
    flags = host_flags(start.adventure)
    last_sweep, sweeps = max(map(len, flags.values()), default=0) + PATIENCE, 0
    for _ in range(commands):
        if state.mode in ("victory", "game_over"):
            break
        if state.encounter and state.encounter.round >= 2 * STALEMATE:
            chronicle.execute(cmd.EndEncounter())
        elif bot.sweeps > sweeps and not state.encounter:
            # The players have tried everything, so they are taken to have pulled the lever or spoken the word.
            sweeps += 1
            for key in [key for key, values in flags.items() if sweeps <= len(values)]:
                chronicle.execute(cmd.SetFlag(key, flags[key][sweeps - 1]))
        elif sweeps >= last_sweep and state.mode == "town":
            return "retired"
        elif command := bot.choose(player_view(state)):
            bot.observe(command, chronicle.execute(command))
        elif not state.encounter or not chronicle.execute(cmd.EndEncounter()).accepted:
            return "retired"
    return "victory" if state.mode == "victory" else "wipe" if state.mode == "game_over" else "cut_off"
