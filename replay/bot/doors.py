"""Taking one leg of a route, and dealing with any door across it."""

from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import Direction
from delvelog.projections.views.sheets import MemberView
from delvelog.projections.views.surroundings import Surroundings
from delvelog.replay.bot import roster
from delvelog.replay.bot.chart import ChartCell, ChartLeg
from delvelog.replay.bot.memory import BotMemory, Ideas

WARINESS = 0.2


def go(mind: BotMemory, leg: ChartLeg, around: Surroundings, able: list[MemberView]) -> Ideas:
    here, way = leg
    if way == "stairs":
        yield cmd.UseStairs()
        return
    door = next((each for each in around.exits if each.direction == way and each.kind == "door"), None)
    if door and not door.open:
        if around.lit and able and mind.chart.ways[here][way] not in mind.chart.cells:
            yield from _take_care(mind, way, able)
        yield from _open(mind, here, way, able)
        return
    is_hard = leg in mind.stuck or mind.paid_toll
    if door and is_hard and not door.wedged and any(roster.count(each, "iron_spikes") for each in able):
        yield cmd.WedgeDoor(way)
    yield cmd.MoveParty(way)


def _take_care(mind: BotMemory, side: Direction, able: list[MemberView]) -> Ideas:
    yield cmd.ListenAtDoor(side, (roster.thieves(able) or roster.keenest(able, "listen"))[0].id)
    if mind.whim.random() < WARINESS:
        yield cmd.Search(roster.keenest(able, "room_traps")[0].id, "room_traps")


def _open(mind: BotMemory, here: ChartCell, side: Direction, able: list[MemberView]) -> Ideas:
    if (here, side) not in mind.stuck:
        yield (attempt := cmd.OpenDoor(side))
        if mind.refused[attempt] == "exploration.door.locked":
            yield from (cmd.PickLock(side, thief.id) for thief in roster.thieves(able))
        if mind.refused[attempt] != "exploration.door.stuck":
            return
        mind.stuck.add((here, side))
    if able:
        yield cmd.ForceDoor(side, max(able, key=lambda member: member.scores["str"]).id)
