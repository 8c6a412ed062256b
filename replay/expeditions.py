"""One game played by the bot with no store, and what came of it. Nobody replaces the dead."""

from collections.abc import Callable, Sequence
from typing import Literal, Self

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.grid import step
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import GP
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.game import Game, Step
from delvelog.domain.rights import FULL_RIGHTS
from delvelog.domain.rulebook import Rulebook
from delvelog.domain.rules.places.gates import CALM
from delvelog.domain.rules.play import IN_PLAY
from delvelog.domain.state import TOWN, State, clone, opening
from delvelog.projections.cursor import Cursor, Reader
from delvelog.projections.encounters import Killers
from delvelog.projections.seats.filter import visible
from delvelog.projections.views.game import player_view
from delvelog.replay.bot.combat import STALEMATE
from delvelog.replay.bot.player import AnyBot
from delvelog.replay.bot.referee import HOME, host_flags
from delvelog.replay.bot.table import BOT, REFEREE
from delvelog.stores.log.chain import HASH, Page
from delvelog.stores.log.entries import Sender, fixed_clock, page_for, timestamp

# `retired`: alive, with nothing left to try. `cut_off`: still playing at the limit of commands.
# `forced_victory`: won, but only after the referee set a flag that nothing in the adventure sets.
# A game of one room or one encounter ends in `victory` if the monsters are beaten or there are none, and may also end
# as `parted`, in peace, or `fled`.
ExpeditionEnding = Literal["victory", "wipe", "retired", "cut_off", "forced_victory", "parted", "fled"]

# How often the bot runs out of places to go with nothing gained, before the referee steps in or it gives up.
PATIENCE = 2
# What a party does only to get out of a room, or to pass the time in it.
_LEAVING = (
    *(cmd.UseStairs, cmd.TravelToTown, cmd.LeaveDungeon),
    *(cmd.OpenDoor, cmd.ForceDoor, cmd.ListenAtDoor, cmd.Search, cmd.Rest),
)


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
    ending: ExpeditionEnding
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


class Scorekeeper(Reader):
    """Executes commands, and keeps count from their events."""

    handles = (
        *(ev.PartyMovedEvent, ev.DeathEvent, ev.XpAwardedEvent, ev.ItemAcquiredEvent, ev.ItemsDroppedEvent),
        *(ev.MemberAddedEvent, ev.GroupAppearedEvent, ev.EncounterEndedEvent),
    )

    def __init__(self, state: State, pages: list[Page] | None) -> None:
        """`pages` are those of the log so far, if one is to be kept."""
        self.game, self.state, self.pages = Game(state), state, pages
        self.commands = 0
        self.forced_flags: dict[str, None] = {}
        self.deaths: list[Death] = []
        self.xp = self.treasure_cp = 0
        # How the last encounter ended.
        self.outcome: ExpeditionEnding | None = None
        self._killers = Killers()
        self._cursor = Cursor(clone(state), [self, self._killers])
        self.rooms: dict[Room, None] = {_room(state): None}

    @classmethod
    def of_a_new_game(cls, start: StartSession, rulebook: Rulebook, *, keeps_log: bool) -> Self:
        chronicle = cls(rulebook.handed_to(opening(start)), None)
        first = chronicle.game.play(start)
        if keeps_log:
            chronicle.pages = [page_for([first], 0, b"", timestamp(fixed_clock), Sender(), stamped=True)]
        chronicle._read([first], 0)
        return chronicle

    def execute(self, command: cmd.Command, *, stamped: bool = False) -> _Receipt:
        first = self.state.seq + 1
        result = self.game.execute(command)
        if result.rejections:
            return _Receipt(False, (), result.rejections)
        self.commands += 1
        if self.pages:
            sender = Sender(BOT, seat=True) if isinstance(command, cmd.PlayerCommand) else Sender(REFEREE)
            head = self.pages[-1].lines[-1][HASH]
            self.pages.append(page_for(result.steps, first, head, timestamp(fixed_clock), sender, stamped=stamped))
        self._read(result.steps, first)
        return _Receipt(True, visible([event for each in result.steps for event in each.events]), ())

    def take_from_a_seat(self, given: object) -> tuple[cmd.Command, _Receipt]:
        command = given if isinstance(given, cmd.Command) else self.game.rulebook.parse(given)
        rejections = FULL_RIGHTS.check(self.state, command)
        return command, _Receipt(False, (), rejections) if rejections else self.execute(command)

    def xp_due(self) -> int:
        """What the party would be awarded if it went home now. A copy of the game is taken there, to ask the rules."""
        if self.state.in_town or not self.state.living:
            return 0
        game = Game(clone(self.state))
        game.execute(cmd.EndEncounter())
        events = [event for each in game.execute(HOME).steps[:1] for event in each.events]
        return sum(event.modified_award for event in events if isinstance(event, ev.XpAwardedEvent))

    def _read(self, steps: Sequence[Step], first: int) -> None:
        self._cursor.read(
            Entry(hash="", seq=seq, at="", cause=each.cause, command=each.command, events=each.events)
            for seq, each in enumerate(steps, first)
        )

    def before(self, cursor: Cursor, event: ev.Event) -> None:
        match event:
            case ev.DeathEvent(target_id, cause) if member := cursor.state.party.get(target_id):
                name, room = self._killer(cursor, event), _room(cursor.state)
                self.deaths.append(Death(member.name, member.class_id, room, cause, name, cursor.entry.seq))
            case ev.EncounterEndedEvent(outcome):
                is_peaceful = cursor.state.fight.stance in CALM and cursor.state.mode == "encounter"
                self.outcome = "victory" if outcome == "victory" else "parted" if is_peaceful else "fled"
            case ev.XpAwardedEvent(modified_award=award):
                self.xp += award
            case ev.ItemAcquiredEvent(_, goods, "treasure"):
                self.treasure_cp += goods.value_cp
            case ev.ItemsDroppedEvent(_, goods):
                self.treasure_cp -= goods.value_cp
            case ev.MemberAddedEvent() | ev.GroupAppearedEvent():
                cursor.glossary.learn(event)

    def _killer(self, cursor: Cursor, death: ev.DeathEvent) -> str | None:
        """The cursor has no names for those who were met before a game was resumed, but the state has."""
        if not (killer := self._killers.of(cursor, death)) or not killer.id or killer.side == "party":
            return killer.name if killer else None
        creature = cursor.state.find_creature(killer.id)
        return killer.kind or (creature.name if creature else killer.name)

    def after(self, cursor: Cursor, event: ev.Event) -> None:
        if isinstance(event, ev.PartyMovedEvent):
            self.rooms[_room(cursor.state)] = None


def _room(state: State, cell: tuple[int, int] | None = None) -> Room:
    if state.level == TOWN:
        return Room(None, None, None)
    area = state.floor.areas.get(cell or state.cell)
    return Room(*state.level, area.id if area else None)


def expedition_of(
    chronicle: Scorekeeper, ending: ExpeditionEnding, seed: str, members: int, log: str | None
) -> Expedition:
    state, treasure_gp = chronicle.state, max(0, chronicle.treasure_cp // GP)
    deaths, flags = tuple(chronicle.deaths), tuple(chronicle.forced_flags)
    row = GameRow(seed, ending, chronicle.commands, chronicle.xp // max(1, members), treasure_gp, deaths, flags, log)
    objectives = tuple((quest_id, each) for quest_id, quest in state.quests.items() for each in quest.done)
    return Expedition(row, tuple(chronicle.rooms), tuple(state.fired), objectives)


def _progress(state: State) -> tuple[int, int, int]:
    explored = sum(len(level.explored) for level in state.levels.values())
    explored += len(state.journey.chart) if state.journey else 0
    return explored, len(state.fired), sum(len(quest.done) for quest in state.quests.values())


def play_to_the_end(chronicle: Scorekeeper, bot: AnyBot, commands: int) -> ExpeditionEnding:
    state = chronicle.state
    unforced = host_flags(state.world.adventure)
    sweeps, fruitless, progress = 0, 0, _progress(state)
    for _ in range(commands):
        if state.mode not in IN_PLAY:
            break
        if getattr(bot, "sweeps", 0) > sweeps and not state.encounter:
            sweeps, fruitless = sweeps + 1, fruitless + 1 if progress == _progress(state) else 0
            progress = _progress(state)
            if fruitless >= PATIENCE and any(unforced.values()):
                # The players have tried everything. The rest of the adventure can be seen only if this is given them.
                fruitless = 0
                for key in [key for key, values in unforced.items() if values]:
                    chronicle.execute(cmd.SetFlag(key, unforced[key].pop(0)))
                    chronicle.forced_flags[key] = None
        elif (fruitless >= PATIENCE and state.mode == "town") or not _take_a_turn(chronicle, bot):
            return "retired"
    if state.mode == "victory":
        return "forced_victory" if chronicle.forced_flags else "victory"
    return "wipe" if state.mode == "game_over" else "cut_off" if state.mode in IN_PLAY else "retired"


def play_a_scene(chronicle: Scorekeeper, bot: AnyBot, commands: int, room: Room | None) -> ExpeditionEnding:
    """Until the encounter is over; or in a room, until the party is about to leave it."""
    state = chronicle.state

    def stays(command: object) -> bool:
        if isinstance(command, cmd.MoveParty):
            return _room(state, step(state.cell, command.direction)) == room
        return not isinstance(command, _LEAVING)

    for _ in range(commands):
        if state.mode not in IN_PLAY:
            break
        if state.encounter:
            if not _take_a_turn(chronicle, bot):
                return "retired"
        elif _room(state) != room or not _take_a_turn(chronicle, bot, stays):
            break
    return "wipe" if state.mode == "game_over" else "cut_off" if state.encounter else chronicle.outcome or "victory"


def _take_a_turn(chronicle: Scorekeeper, bot: AnyBot, allows: Callable[[object], bool] = bool) -> bool:
    """False if the party does nothing more. The referee ends an encounter that gets nowhere."""
    state = chronicle.state
    is_stalemate = state.encounter and state.encounter.round >= 2 * STALEMATE
    if not is_stalemate and (chosen := bot.choose(player_view(state))) and allows(chosen):
        bot.observe(*chronicle.take_from_a_seat(chosen))
        return True
    return bool(state.encounter) and chronicle.execute(cmd.EndEncounter()).accepted
