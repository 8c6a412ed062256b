"""Finding a way across the wilderness from a view alone."""

from collections.abc import Collection, Iterable
from typing import Literal, cast, get_args

from delvelog.domain.adventure.country import Land
from delvelog.domain.adventure.document import HexRoute, Region, Setting
from delvelog.domain.adventure.itineraries import Stop, Stride, ways_across
from delvelog.domain.adventure.routes import Routes
from delvelog.domain.base.hexes import HEADINGS, Heading, address, beside
from delvelog.domain.content.rows.terrain import Terrain
from delvelog.domain.content.rows.transport import VEHICLES
from delvelog.projections.views.journeys import JourneyView

_LETTERS: dict[Terrain, str] = {terrain: chr(ord("a") + index) for index, terrain in enumerate(get_args(Terrain))}


def known_land(journey: JourneyView) -> Land:
    """What is not charted is taken to be clear. Where two sightings disagree, the later one holds."""
    terrain: dict[str, Terrain] = {}
    routes = []
    for seen in (*journey.chart, journey.here):
        terrain[seen.hex] = seen.terrain
        for heading in HEADINGS:
            if (there := beside(seen.hex, heading)) and (heading in seen.water) != (terrain.get(there) == "water"):
                terrain[there] = "water" if heading in seen.water else "clear"
        for route in seen.routes:
            kind = cast(Literal["road", "trail", "river"], route.kind)
            routes += [HexRoute(kind, (seen.hex, end)) for side in route.directions if (end := beside(seen.hex, side))]
    rows = tuple(
        "".join([_LETTERS[terrain.get(address(x, y), "clear")] for x in range(1, journey.width + 1)])
        for y in range(1, journey.height + 1)
    )
    legend = {letter: each for each, letter in _LETTERS.items()}
    return Land(Setting("known", journey.setting, Region(rows, legend, tuple(routes)), ()))


def known_ways(
    journey: JourneyView, *, for_sale: Iterable[tuple[str, str]] = (), barred: Collection[tuple[Stop, Heading]] = ()
) -> Routes[Stop, Stride]:
    """With the party's own boats, and those `for_sale`, each given as a hex and a kind."""
    boats: dict[str, list[str]] = {}
    for at, kind in (*((each.moored_at, each.kind) for each in journey.transport if each.moored_at), *for_sale):
        boats.setdefault(at, []).append(kind)
    wheels = any(each.kind in VEHICLES for each in journey.transport)
    return ways_across(known_land(journey), (journey.here.hex, journey.afloat), boats, wheels=wheels, barred=barred)


def way_to(journey: JourneyView, goal: str) -> list[Stride] | None:
    """Empty if the party believes that it is in that hex, and None if it knows of no way there."""
    return known_ways(journey).to_nearest(lambda stop: stop[0] == goal)
