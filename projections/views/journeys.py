"""The party on a setting's map. Players get real terrain, at the address where they believe that they found it."""

from msgspec.structs import replace

from delvelog.domain.adventure.country import Land
from delvelog.domain.base.hexes import HEADINGS, Heading, heading_to
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.goods import Coins, Valuable
from delvelog.domain.content.rows.terrain import Terrain
from delvelog.domain.rules.creatures.haulage import baggage_limit, baggage_weight, travel_rate
from delvelog.domain.rules.names import dungeon_name
from delvelog.domain.rules.places.bearings import entrances_here, known_sites
from delvelog.domain.rules.wilderness.days import march_left
from delvelog.domain.state import State
from delvelog.domain.state.journey import WHOLE_HEX
from delvelog.projections.views.sheets import ItemView, item_view


class RouteView(Frozen):
    kind: str
    name: str
    # The sides by which it leaves the hex.
    directions: tuple[Heading, ...]


class HexView(Frozen):
    hex: str
    terrain: Terrain
    routes: tuple[RouteView, ...]
    # The sides that have water beyond them.
    water: tuple[Heading, ...]
    town_id: str | None
    # Of its town, or else of its place.
    name: str | None
    description: str


class SiteView(Frozen):
    dungeon_id: str
    name: str
    hex: str


class LandmarkView(Frozen):
    name: str
    hex: str
    direction: Heading


class TransportView(Frozen):
    kind: str
    quantity: int
    # The hex of boats that are moored. None for what is with the party.
    moored_at: str | None


class BaggageView(Frozen):
    items: tuple[ItemView, ...]
    coins: Coins
    valuables: tuple[Valuable, ...]
    # In coins.
    weight: int
    limit: int


class JourneyView(Frozen):
    # For players, where they believe that they are. For the referee, the truth.
    hex: str
    believed_hex: str
    setting: str
    width: int
    height: int
    # The town that the party is in, if it is in one; and the adventure's own.
    town_id: str | None
    home_id: str
    here: HexView
    # The dungeons that can be entered from where the party stands outdoors.
    entrances: tuple[str, ...]
    landmarks: tuple[LandmarkView, ...]
    chart: tuple[HexView, ...]
    sites: tuple[SiteView, ...]
    crossed_percent: int
    # What is left of today's eight hours.
    march_left_rounds: int
    rest_owed: bool
    # On open ground.
    miles_a_day: int
    meals: int
    transport: tuple[TransportView, ...]
    # The kind of boat that the party is in.
    afloat: str | None
    baggage: BaggageView | None


def hex_view(land: Land, at: str) -> HexView:
    routes: dict[tuple[str, str], dict[Heading, None]] = {}
    for heading in HEADINGS:
        for leg in land.legs(at, heading):
            routes.setdefault((leg.route.kind, leg.route.name), {})[heading] = None
    town, place = land.towns_at.get(at), land.places.get(at)
    return HexView(
        at,
        land.terrain(at),
        tuple([RouteView(*key, tuple(sides)) for key, sides in routes.items()]),
        tuple([heading for heading, there in land.around(at).items() if not land.is_dry(there)]),
        town.id if town else None,
        town.town.name if town else place.name if place else None,
        place.description if place else "",
    )


class _Chart:
    """A world's cache of its hexes' views, and of the players' chart as it last was."""

    def __init__(self) -> None:
        self._hexes: dict[str, HexView] = {}
        self._given: tuple[HexView, ...] | None = None
        self._walked: list[str] = []
        self._known: tuple[HexView, ...] = ()

    def at(self, land: Land, at: str) -> HexView:
        if at not in self._hexes:
            self._hexes[at] = hex_view(land, at)
        return self._hexes[at]

    def known(self, land: Land, walked: list[str]) -> tuple[HexView, ...]:
        if self._given is None:
            self._given = self._known = tuple([self.at(land, each) for each in land.charted])
        if walked[: len(self._walked)] != self._walked:
            self._walked, self._known = [], self._given
        if new := [self.at(land, each) for each in walked[len(self._walked) :] if each not in land.charted]:
            self._known += tuple(new)
        self._walked = walked
        return self._known


def journey_view(state: State) -> JourneyView:
    country, journey, cache = state.country, state.trek, state.world.cache(_Chart)
    chart, believed = cache.known(country, list(journey.chart)), journey.believed
    if noted := [each for each in journey.notes if each not in journey.chart and each not in country.charted]:
        chart += tuple([replace(cache.at(country, journey.notes[each]), hex=each) for each in noted])
    # A party that is lost has had no chance to see these yet, or it would have its bearings.
    looks_about = state.outdoors and not journey.is_lost
    seen = country.landmarks(believed) if looks_about else ()
    moored = (TransportView(*each, at) for at, boats in journey.moored.items() for each in boats.items())
    along = (TransportView(*each, None) for each in (*journey.train.items(), *filter(None, [journey.afloat])))
    transport = (*along, *moored)
    return JourneyView(
        believed,
        believed,
        country.setting.name,
        country.width,
        country.height,
        journey.town_id if state.in_town else None,
        country.placement.town,
        replace(cache.at(country, journey.hex), hex=believed),
        tuple(entrances_here(state)) if state.outdoors else (),
        tuple(
            [LandmarkView(each.name, each.at, heading_to(believed, each.at)) for each in seen if each.at != believed]
        ),
        chart,
        tuple([SiteView(key, dungeon_name(state, key), at) for key, at in known_sites(state).items()]),
        100 * journey.crossed // WHOLE_HEX,
        march_left(state),
        journey.owed_since is not None,
        travel_rate(state) // 5,
        journey.meals,
        transport,
        journey.afloat[0] if journey.afloat else None,
        _baggage(state) if transport or state.baggage.everything() else None,
    )


def _baggage(state: State) -> BaggageView:
    goods = state.baggage.everything()
    items = tuple([item_view(state, lot) for lot in goods.items])
    return BaggageView(items, goods.coins, goods.valuables, baggage_weight(state), baggage_limit(state))


def with_the_truth(state: State, view: JourneyView) -> JourneyView:
    return replace(view, hex=state.trek.hex, here=replace(view.here, hex=state.trek.hex))
