"""What the bot keeps between commands."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Literal

from delvelog.domain.adventure.itineraries import Stop
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.base.hexes import Heading
from delvelog.domain.commands import Command
from delvelog.projections.views.journeys import HexView
from delvelog.projections.views.sheets import MemberView
from delvelog.replay.bot.chart import Chart, ChartCell, ChartLeg, RoomKey

# Commands, best first. The code after a `yield` runs only if that command was refused, or has been used up here.
Ideas = Iterator[Command]
# A level, a feature's id and a use's.
DeedKey = tuple[LevelKey, str, str | None]

EncounterPolicy = Literal["fight", "talk", "flee"]


@dataclass
class Trip:
    """One outing from town."""

    # How the party stood on setting out.
    strength: int
    health: float
    torches: int
    wealth_cp: int
    homeward: bool = False
    route: list[ChartLeg] = field(default_factory=list)
    # The sheets as they were when nothing about them needed seeing to.
    settled: tuple[MemberView, ...] = ()
    turns_waited: int = 0
    # Sweeps that ended with no way home.
    sweeps_lost: int = 0


@dataclass
class Wayfaring:
    """Its travels on a setting's map. Each hex is where it believed itself to be."""

    goal: str | None = None
    trip: Trip | None = None
    homeward: bool = False
    # Whether it has yet to call at the adventure's own town, at first or after a dungeon.
    is_due_home: bool = True
    # The hex of the town that it has just left, until it moves on.
    last_town: str | None = None
    # Since it was last sure where it was: what it has seen, the steps that it could not take, and where it knew itself
    # to be lost.
    seen: dict[str, HexView] = field(default_factory=dict)
    barred: set[tuple[Stop, Heading]] = field(default_factory=set)
    lost_near: str | None = None
    # In this sweep: where it has been, where it means to look, and the boats that it could not buy in a hex.
    visited: set[str] = field(default_factory=set)
    to_scout: list[str] | None = None
    not_for_sale: set[tuple[str, str]] = field(default_factory=set)
    scouted: set[str] = field(default_factory=set)
    # While it gathers the price of a boat in one purse, it neither banks nor shops.
    is_pooling: bool = False


@dataclass
class BotMemory:
    whim: Random
    # Without one, it judges each encounter by the odds.
    policy: EncounterPolicy | None = None
    chart: Chart = field(default_factory=Chart)
    trip: Trip | None = None
    road: Wayfaring = field(default_factory=Wayfaring)
    # The rejection code of each command refused since one was last accepted.
    refused: dict[Command, str] = field(default_factory=dict)
    # Tries that a character gets only once in a place.
    used_up: set[tuple[ChartCell | None, Command]] = field(default_factory=set)
    # The searches for newcomers that it has made, each with how many members had been lost by then.
    searches: set[tuple[Command, int]] = field(default_factory=set)
    # How often it has done each thing with a feature in this sweep, and the count of `news` when one was refused.
    handled: Counter[DeedKey] = field(default_factory=Counter)
    put_off: dict[DeedKey, int] = field(default_factory=dict)
    stuck: set[ChartLeg] = field(default_factory=set)
    # Whether the last door that it opened took an item, and so had better not swing shut.
    paid_toll: bool = False
    # Ways that would not open, each with the count of `news` at the time.
    barred: dict[ChartLeg, int] = field(default_factory=dict)
    # Counts what might have opened a way: new rooms, hauls, fights and levers.
    news: int = 0
    treasure: set[ChartCell] = field(default_factory=set)
    # A sweep visits all that can be reached of every dungeon. Each looks harder for secret doors than the last.
    sweep: int = 0
    # How many sweeps in a row have mapped nothing new, and how many cells were mapped when this one began.
    stalls: int = 0
    mapped: int = 0
    swept: set[ChartCell] = field(default_factory=set)
    dungeons_swept: set[str] = field(default_factory=set)
    dungeon_id: str = ""
    shunned: set[RoomKey] = field(default_factory=set)
    # Rooms that it has fled from. It goes back into one only if it must get through.
    fled: set[RoomKey] = field(default_factory=set)
    # Rooms whose monsters it has left in peace, and whose treasure it can't take.
    guarded: set[RoomKey] = field(default_factory=set)
    # Whether it walked in on the monsters that it last met. Those that come upon it guard nothing.
    met_on_entering: bool = True
    # The encounter in which it last talked, and how often.
    talks: tuple[str | None, int] = None, 0
    # The last encounter in which a thief tried to move silently.
    crept_up_on: str | None = None
    # The battles with the monsters that it last met. Each time that they catch it, another starts.
    battles: int = 0
    # The party's hit points before its latest day of rest.
    hp_before_rest: int | None = None

    def begin_sweep(self) -> None:
        self.sweep += 1
        self.road.to_scout = None
        self.stalls, self.mapped = self.stalls + 1 if len(self.chart.cells) == self.mapped else 0, len(self.chart.cells)
        for known in (
            self.swept,
            self.dungeons_swept,
            self.shunned,
            self.fled,
            self.guarded,
            self.barred,
            self.handled,
            self.put_off,
            self.road.visited,
            self.road.not_for_sale,
        ):
            known.clear()
