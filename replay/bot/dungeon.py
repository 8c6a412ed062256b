"""The bot in a dungeon: what to do where it stands, and where to go next."""

from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.goods import GP
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.sheets import MemberView
from delvelog.projections.views.surroundings import PileView, Surroundings
from delvelog.replay.bot import magic, roster, upkeep
from delvelog.replay.bot.chart import ChartCell, ChartLeg
from delvelog.replay.bot.doors import go
from delvelog.replay.bot.features import try_features
from delvelog.replay.bot.memory import BotMemory, Ideas, Trip

MOST_SWEEPS_LOST = 6


def delve(mind: BotMemory, view: PlayerView, around: Surroundings, here: ChartCell) -> Ideas:
    living, able = roster.living(view), roster.able(view)
    if not mind.trip:
        torches = sum(roster.count(member, "torch") for member in living)
        mind.trip = Trip(len(living), roster.health(living), torches, roster.wealth_cp(view.party))
        mind.hp_before_rest = None
        mind.road.homeward = mind.road.is_due_home = True
    trip = mind.trip
    # Most steps change no sheet, and then there is nothing new to think about.
    if view.party != trip.settled:
        yield from upkeep.lighten(trip, view)
        yield from upkeep.strip_the_fallen(view)
        yield from magic.tend_wounds(view)
        yield from upkeep.form_up(view)
        yield from upkeep.recover(trip, living)
        if not trip.homeward and upkeep.has_had_enough(trip, view, living):
            trip.homeward, trip.route = True, []
        trip.settled = view.party
    yield from upkeep.keep_a_light(view, around)
    yield from _loot(mind, around, here, able)
    yield from try_features(mind, here[:2], (each for each in around.features if each.position == here[2:]), able)
    if around.lit and (trip.sweeps_lost or not trip.homeward):
        yield from _search(mind, here, able)
    mind.swept.add(here)
    while True:
        if trip.homeward and around.at_entrance:
            yield cmd.LeaveDungeon() if view.journey else cmd.TravelToTown()
            return
        if not trip.route or trip.route[-1][0] != here:
            trip.route = _plan(mind, trip, here, around.at_entrance)
        if trip.route:
            leg = trip.route[-1]
            yield from go(mind, leg, around, able)
            if "exploration.move.cannot_move" in mind.refused.values():
                return
            mind.barred[leg], trip.route = mind.news, []
        elif not around.at_entrance:
            # Cut off from home: look harder for a way out.
            trip.sweeps_lost += 1
            if trip.sweeps_lost > MOST_SWEEPS_LOST:
                return
            mind.begin_sweep()


def _loot(mind: BotMemory, around: Surroundings, here: ChartCell, able: list[MemberView]) -> Ideas:
    mind.treasure.discard(here)
    caches = () if mind.chart.room(here) in mind.guarded else around.caches
    mind.treasure.update((here[0], here[1], *cache.position) for cache in caches)
    for cache in caches:
        if cache.position == here[2:]:
            for thief in roster.thieves(able)[:1] if around.lit else ():
                yield cmd.InspectTreasure(thief.id, cache.feature_id)
                if cache.trap_found and thief.level > 4:  # a novice is likelier to spring it than anyone else
                    yield cmd.RemoveTreasureTrap(thief.id, cache.feature_id)
            yield cmd.TakeTreasure(cache.feature_id)
            mind.treasure.discard(here)
    if around.pile and _is_worth_taking(around.pile):
        if upkeep.is_laden(able):
            mind.treasure.add(here)
        else:
            yield cmd.TakeTreasure("pile")


def _is_worth_taking(pile: PileView) -> bool:
    rare = any(item.item_id not in srd().equipment for item in pile.items)
    return rare or bool(pile.valuables) or pile.coins.value_cp - pile.coins.cp >= max(GP, pile.coins.cp)


def _search(mind: BotMemory, here: ChartCell, able: list[MemberView]) -> Ideas:
    """Everyone tries a dead end. Other walls wait for later sweeps, and get one more searcher in each."""
    dead_end = len(mind.chart.ways[here]) == 1 and not mind.chart.cells[here].entrance
    if (dead_end or (mind.sweep and here not in mind.swept)) and mind.chart.has_blank_wall(here):
        searchers = roster.keenest(able, "secret_doors")
        for member in searchers if dead_end else searchers[: mind.sweep]:
            yield cmd.Search(member.id, "secret_doors")


def _plan(mind: BotMemory, trip: Trip, here: ChartCell, at_entrance: bool) -> list[ChartLeg]:
    chart = mind.chart

    def is_new(place: ChartCell | None) -> bool:
        return place not in mind.swept or (place in mind.treasure and not trip.homeward)

    def is_exit(place: ChartCell | None) -> bool:
        return place in chart.cells and chart.cells[place].entrance

    def nearest_new() -> list[ChartLeg]:
        if route := chart.route(here, is_new, mind.barred, mind.shunned):
            return route
        # Something has happened since these ways were tried.
        mind.barred = {leg: news for leg, news in mind.barred.items() if news == mind.news or leg[0][0] != here[0]}
        return chart.route(here, is_new, mind.barred, mind.shunned)

    mind.swept.add(here)
    if not trip.homeward:
        if route := nearest_new():
            return route
        trip.homeward = True
        mind.dungeons_swept.add(mind.dungeon_id or here[0])
    if at_entrance:
        return []
    return (
        chart.route(here, is_exit, mind.barred, mind.shunned)
        or chart.route(here, is_exit, mind.barred, ())
        or nearest_new()
    )
