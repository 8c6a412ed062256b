"""The bot: it looks at a seat's view, offers a command, and learns from the receipt."""

from collections.abc import Sequence
from random import Random
from typing import Protocol, cast, get_args

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.errors import InputError
from delvelog.domain.base.grid import TOWN
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.rules.powers.item_use import SIP
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.journeys import JourneyView
from delvelog.replay.bot import combat, wilderness
from delvelog.replay.bot.chart import ChartCell, ChartLeg, RoomKey, place_of
from delvelog.replay.bot.dungeon import delve
from delvelog.replay.bot.memory import BotMemory, EncounterPolicy, Ideas
from delvelog.replay.bot.newcomers import carry_on
from delvelog.replay.bot.town import in_town

_ONCE_ONLY = (cmd.Search, cmd.ListenAtDoor, cmd.InspectTreasure, cmd.RemoveTreasureTrap)


class BotReceipt(Protocol):
    """What the bot reads of a receipt."""

    @property
    def accepted(self) -> bool: ...
    @property
    def events(self) -> Sequence[ev.Event]: ...
    @property
    def rejections(self) -> Sequence[Rejection]: ...


class AnyBot(Protocol):
    """What a simulation needs of a host's own bot. It may choose a command, or the JSON form of one."""

    def choose(self, view: PlayerView) -> object: ...

    def observe(self, command: cmd.Command, receipt: BotReceipt) -> None: ...


class Bot:
    """Plays one session, from any point in it. The same seed, views and receipts give the same commands."""

    def __init__(self, seed: int = 0, policy: str | None = None) -> None:
        """A `policy` is what it does about all monsters: fight, talk or flee."""
        if policy not in (None, *get_args(EncounterPolicy)):
            raise InputError(f"there is no policy {policy!r:.40}; there are {', '.join(get_args(EncounterPolicy))}")
        self._mind = BotMemory(Random(seed), cast(EncounterPolicy | None, policy))
        # It remembers each adventure of a campaign by itself, since they may use the same ids.
        self._minds: dict[str, BotMemory] = {}
        self._here: ChartCell | None = None
        self._taken: ChartLeg | None = None
        self._has_just_come_in = False
        self._journey: JourneyView | None = None

    @property
    def sweeps(self) -> int:
        """How many times it has run out of places to go."""
        return self._mind.sweep

    def choose(self, view: PlayerView) -> cmd.Command | None:
        """None when the game is over, or the party can do nothing without a referee."""
        mind = self._mind_for(view.adventure.id)
        self._look(view)
        for command in self._ideas(view):
            if command not in mind.refused and (self._here, command) not in mind.used_up:
                return command
        mind.refused.clear()  # the referee may change things before it is asked again
        return None

    def observe(self, command: cmd.Command, receipt: BotReceipt) -> None:
        mind, here = self._mind, self._here
        if isinstance(command, _ONCE_ONLY) or (isinstance(command, cmd.UseItem) and command.mode == SIP):
            mind.used_up.add((here, command))
        if isinstance(command, cmd.Interact):
            deed = here[:2] if here else TOWN, command.feature_id, command.use_id
            mind.handled[deed] += receipt.accepted
            mind.put_off[deed] = mind.news
        if not receipt.accepted:
            mind.refused[command] = receipt.rejections[0].code
            return
        mind.refused.clear()
        if self._journey:
            for event in receipt.events:
                wilderness.take_note(mind.road, self._journey, event)
        told = {event.code for event in receipt.events}
        came_in = self._has_just_come_in and isinstance(command, cmd.Approach)
        self._has_just_come_in = "exploration.location.entered" in told and not isinstance(command, cmd.Evade)
        if isinstance(command, cmd.OpenDoor | cmd.ForceDoor):
            mind.paid_toll = any(isinstance(event, ev.ItemConsumedEvent) for event in receipt.events)
        if "encounter.started" in told:
            mind.met_on_entering, mind.battles = came_in or "exploration.location.entered" in told, 0
        mind.battles += "battle.started" in told
        if here and (room := mind.chart.room(here)):
            self._remember(room, command, receipt.events)
        if isinstance(command, cmd.TakeTreasure | cmd.ResolveBattleRound | cmd.Interact):
            mind.news += 1
        elif here and isinstance(command, cmd.MoveParty | cmd.UseStairs):
            # A chute opens once, so where it led says nothing of the map.
            if "exploration.trap.sprung" not in told:
                self._taken = here, command.direction if isinstance(command, cmd.MoveParty) else "stairs"
            if mind.trip and mind.trip.route:
                mind.trip.route.pop()

    def _mind_for(self, adventure_id: str) -> BotMemory:
        if adventure_id not in self._minds:
            self._minds[adventure_id] = BotMemory(self._mind.whim, self._mind.policy)
        if self._minds[adventure_id] is not self._mind:
            self._mind, self._here, self._taken = self._minds[adventure_id], None, None
        return self._mind

    def _remember(self, room: RoomKey, command: cmd.Command, events: Sequence[ev.Event]) -> None:
        """How an encounter in the room ended, if one did."""
        mind = self._mind
        outcome = next((event.outcome for event in events if isinstance(event, ev.EncounterEndedEvent)), None)
        if outcome == "victory":
            for rooms in (mind.shunned, mind.fled, mind.guarded):
                rooms.discard(room)
        elif isinstance(command, cmd.Evade) and command.stay and mind.met_on_entering:
            mind.guarded.add(room)
        elif outcome and any(isinstance(event, ev.PartyMovedEvent | ev.LocationEnteredEvent) for event in events):
            mind.shunned.add(room)
            mind.fled.add(room)

    def _look(self, view: PlayerView) -> None:
        mind, chart, here = self._mind, self._mind.chart, place_of(view)
        mapped = len(chart.cells)
        chart.copy_from(view)
        if not mapped:
            mind.swept.update(place for place in chart.cells if place != here)
        mind.news += len(chart.cells) > mapped
        if self._taken:
            start, way = self._taken
            if here:
                chart.ways[start][way] = here
            else:
                mind.barred[self._taken] = mind.news
        if not here and self._here and chart.cells[self._here].entrance and chart.room(self._here) in mind.shunned:
            # What holds the very first room shuts off the whole dungeon.
            mind.dungeons_swept.add(self._here[0])
        self._here, self._taken, self._journey = here, None, view.journey
        if not here:
            mind.trip = None

    def _ideas(self, view: PlayerView) -> Ideas:
        mind, here, encounter = self._mind, self._here, view.encounter
        if view.mode == "town":
            yield from in_town(mind, view)
        elif view.mode == "exploring" and view.surroundings and here:
            if view.surroundings.calm_monsters and self._has_just_come_in:
                yield cmd.Approach()  # it may be strong enough by now for what they guard
            yield from delve(mind, view, view.surroundings, here)
        elif view.mode == "traveling" and view.journey:
            yield from wilderness.travel(mind, view, view.journey)
        elif view.mode == "game_over":
            yield from carry_on(view)
        elif view.mode in ("encounter", "battle") and encounter:
            room = mind.chart.room(here) if here else None
            if room and encounter.stance in ("attacks", "hostile") and combat.odds(view, encounter) < 1:
                mind.shunned.add(room)
            must_pass = room in mind.fled or combat.is_shut_out(mind)
            if view.mode == "battle":
                yield from combat.fight(mind, view, encounter, must_pass=must_pass)
            else:
                yield from combat.meet(mind, view, encounter, must_pass=must_pass)
