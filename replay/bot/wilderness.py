"""The bot on a setting's map: where to go next, what to take, and each step of the way."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.itineraries import FERRIES, Stop, Stride
from delvelog.domain.adventure.routes import Routes
from delvelog.domain.base.hexes import hexes_between
from delvelog.domain.content.goods import GP
from delvelog.domain.content.rows.transport import VESSELS
from delvelog.domain.rules.creatures.haulage import RIDER
from delvelog.projections.views.game import PlayerView
from delvelog.projections.views.journeys import JourneyView
from delvelog.projections.views.wayfinding import known_ways
from delvelog.replay.bot import kit, magic, roster, upkeep
from delvelog.replay.bot.memory import BotMemory, Ideas, Trip, Wayfaring

# The hexes that the first sweep scouts, and those among which a lost party chooses where to look.
SCOUTED, COMBED = 12, 200
SPARE_DAYS, MOST_DAYS = 4, 28
# In coins: a member, with all that it can walk with.
PASSENGER = RIDER + 1_600


def set_out(mind: BotMemory, view: PlayerView, journey: JourneyView) -> Ideas:
    road = mind.road
    road.homeward, road.trip, road.last_town = False, None, journey.hex
    road.seen, road.lost_near = {}, None
    road.visited.add(journey.hex)
    if journey.town_id == journey.home_id:
        road.is_due_home = False
    yield from _rest(journey)
    for is_new_sweep in (False, True):
        if is_new_sweep:
            mind.begin_sweep()
        for goal in _errands(mind, view, journey):
            while (way := _way(road, view, journey, goal)) is not None:
                if not (kind := _boat_to_buy(journey, way)):
                    road.goal = goal
                    road.is_pooling = False
                    yield from _buy_food(view, min(MOST_DAYS, len(way) + SPARE_DAYS))
                    yield cmd.SetOut()
                    return
                road.is_pooling = True
                yield from _buy_boats(view, kind)
                road.is_pooling = False
                road.not_for_sale.add((journey.hex, kind))
            _give_up(mind, journey, goal)


def travel(mind: BotMemory, view: PlayerView, journey: JourneyView) -> Ideas:
    road, living = mind.road, roster.living(view)
    road.trip = trip = road.trip or Trip(len(living), roster.health(living), 0, 0)
    road.seen[journey.hex] = journey.here
    road.visited.add(journey.hex)
    if journey.hex != road.last_town:
        road.last_town = None
    yield from upkeep.lighten(trip, view)
    yield from upkeep.strip_the_fallen(view)
    yield from magic.tend_wounds(view)
    yield from upkeep.recover(trip, living)
    road.homeward |= len(living) < trip.strength or roster.health(living) < min(0.5, trip.health)
    if journey.here.town_id and (road.homeward or not road.last_town):
        yield cmd.EnterTown()
    for dungeon_id in () if road.homeward else journey.entrances:
        if dungeon_id not in mind.dungeons_swept:
            mind.dungeon_id = dungeon_id
            yield cmd.EnterDungeon(dungeon_id)
            mind.dungeons_swept.add(dungeon_id)
    yield from _rest(journey)
    while way := _onward(mind, view, journey):
        yield (stride := cmd.EnterTown() if _boat_to_buy(journey, way) else way[0])
        refusal = mind.refused[stride]
        if isinstance(stride, cmd.Travel) and refusal.startswith("travel.direction."):
            road.barred.add(((journey.hex, journey.afloat), stride.direction))
        elif refusal.endswith(".none_here") and not road.lost_near:
            road.lost_near = journey.hex
        else:
            yield from _jettison(view, journey) if refusal == "travel.load.too_heavy" else ()
            return
    if journey.here.town_id:
        yield cmd.EnterTown()


def take_note(road: Wayfaring, journey: JourneyView, event: ev.Event) -> None:
    """`journey` is as it stood before the event."""
    if isinstance(event, ev.WayBarredEvent):
        road.barred.add(((journey.hex, journey.afloat), event.direction))
    elif isinstance(event, ev.TransportBoughtEvent):
        road.is_pooling = False
    elif isinstance(event, ev.BearingsFoundEvent):
        road.seen, road.barred, road.lost_near = {}, set(), None


def _errands(mind: BotMemory, view: PlayerView, journey: JourneyView) -> Iterator[str]:
    """The hexes that are left to go to in this sweep, in order. A quest may begin or end in the adventure's town."""
    road = mind.road
    if road.is_due_home:
        yield from (each.hex for each in journey.chart if each.town_id == journey.home_id)
    sites = sorted(journey.sites, key=lambda site: site.dungeon_id != mind.dungeon_id)
    yield from (site.hex for site in sites if site.dungeon_id not in mind.dungeons_swept)
    named = [each.hex for each in journey.chart if each.name] + [each.hex for each in journey.landmarks]
    yield from (at for at in sorted(named, key=lambda at: hexes_between(journey.hex, at)) if at not in road.visited)
    if road.to_scout is None:
        is_stuck = mind.stalls and any(quest.status == "active" for quest in view.quests)
        is_short = not sites or len(sites) < len(view.adventure.dungeons)
        road.to_scout = _unknown_hexes(mind, view, journey) if is_stuck or is_short else []
    yield from (at for at in road.to_scout if at not in road.visited)


def _unknown_hexes(mind: BotMemory, view: PlayerView, journey: JourneyView) -> list[str]:
    """The nearest that no sweep has scouted. Each sweep takes in more than the last."""
    road = mind.road
    road.scouted |= road.visited
    near = (at for at, afloat in _ways(road, view, journey) if not afloat and at not in road.scouted)
    chosen = list(islice(near, SCOUTED * (1 + mind.sweep)))
    road.scouted.update(chosen)
    return chosen


def _give_up(mind: BotMemory, journey: JourneyView, goal: str) -> None:
    mind.road.visited.add(goal)
    mind.dungeons_swept.update(site.dungeon_id for site in journey.sites if site.hex == goal)


def _onward(mind: BotMemory, view: PlayerView, journey: JourneyView) -> list[Stride] | None:
    """To its errand, or else to the nearest town. If that is not where it should be, the party is lost."""
    road = mind.road
    if not road.lost_near and not road.homeward:
        is_scouting = road.goal in (road.to_scout or ())
        if is_scouting and road.goal in road.visited:
            road.goal = next(_errands(mind, view, journey), None) if _days_of_food(view) > SPARE_DAYS else None
        if way := road.goal and _way(road, view, journey, road.goal):
            return way
        is_missing = journey.hex == road.goal and not (is_scouting or journey.here.name or journey.entrances)
        if is_missing and any(each.hex == road.goal for each in journey.sites):
            road.lost_near = journey.hex
        else:
            road.homeward = True
    if not road.lost_near:
        towns = {each.hex for each in journey.chart if each.town_id}
        way = _ways(road, view, journey).to_nearest(lambda stop: stop[0] in towns)
        if way or journey.here.town_id:
            return way
        road.lost_near = journey.hex
    ways, centre = _ways(road, view, journey), road.lost_near
    unseen = [stop for stop in islice(ways, COMBED) if stop[0] not in road.seen]
    return ways.to(min(unseen, key=lambda stop: hexes_between(centre, stop[0]))) if unseen else None


def _ways(road: Wayfaring, view: PlayerView, journey: JourneyView, *, buying: bool = False) -> Routes[Stop, Stride]:
    """What it has lately seen is trusted over the chart. Lost, it counts on no moored boat."""
    kinds = [kind for kind in FERRIES if buying and _price_cp(view, kind) <= _funds_cp(view)]
    offers = [(each.hex, kind) for each in journey.chart if each.town_id for kind in kinds]
    transport = tuple(each for each in journey.transport if not (each.moored_at and road.lost_near))
    known = replace(journey, chart=(*journey.chart, *road.seen.values()), transport=transport)
    return known_ways(known, for_sale=[each for each in offers if each not in road.not_for_sale], barred=road.barred)


def _way(road: Wayfaring, view: PlayerView, journey: JourneyView, goal: str) -> list[Stride] | None:
    """It buys a boat only if it knows of no other way."""
    for buying in (False, True):
        if (way := _ways(road, view, journey, buying=buying).to_nearest(lambda stop: stop[0] == goal)) is not None:
            return way
    return None


def _rest(journey: JourneyView) -> Ideas:
    if not journey.march_left_rounds or (journey.rest_owed and journey.town_id):
        yield cmd.Rest("day" if journey.rest_owed else "night", hidden=not journey.town_id)


def _days_of_food(view: PlayerView) -> int:
    return min((roster.count(member, *kit.RATIONS) for member in roster.able(view)), default=0)


def _buy_food(view: PlayerView, days: int) -> Ideas:
    for member in roster.able(view):
        if roster.count(member, *kit.RATIONS) < days:
            yield cmd.PurchaseEquipment(member.id, kit.RATIONS[:1])


def _boat_to_buy(journey: JourneyView, way: list[Stride]) -> str | None:
    """The kind that the way begins in, if the party has none here."""
    if not way or not isinstance(first := way[0], cmd.Embark):
        return None
    is_owned = any((each.kind, each.moored_at) == (first.transport_id, journey.hex) for each in journey.transport)
    return None if is_owned else first.transport_id


def _boats_needed(view: PlayerView, kind: str) -> int:
    return -(-len(view.party) * PASSENGER // VESSELS[kind].load)


def _price_cp(view: PlayerView, kind: str) -> int:
    return _boats_needed(view, kind) * VESSELS[kind].cost_gp * GP


def _funds_cp(view: PlayerView) -> int:
    return sum(each.inventory.purse.value_cp + each.banked.coins.value_cp for each in roster.able(view))


def _buy_boats(view: PlayerView, kind: str) -> Ideas:
    """The richest member pays, with the others' purses and savings if need be."""
    members = sorted(roster.able(view), key=lambda each: -each.inventory.purse.value_cp)
    for buyer in members[:1]:
        yield cmd.BuyTransport(buyer.id, kind, _boats_needed(view, kind))
        for member in members if buyer.inventory.purse.value_cp < _price_cp(view, kind) else ():
            if member is not buyer and member.inventory.purse.count:
                yield cmd.GiveItems(member.id, buyer.id, coins=member.inventory.purse)
            if member.banked.coins.count:
                yield cmd.Withdraw(member.id, member.banked.coins)


def _jettison(view: PlayerView, journey: JourneyView) -> Ideas:
    """Animals and vehicles go first, and then the heaviest purse."""
    for each in journey.transport:
        if each.kind not in VESSELS:
            yield cmd.AbandonTransport(each.kind, each.quantity)
    for member in sorted(roster.able(view), key=lambda each: -each.inventory.purse.count):
        if member.inventory.purse.count > upkeep.POCKET_MONEY:
            yield cmd.DropItems(member.id, coins=upkeep.all_but(member.inventory.purse, upkeep.POCKET_MONEY))
