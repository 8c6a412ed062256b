"""Ways across a setting's map, on foot and by boat. The map may be the true one, or the one that players know."""

from collections.abc import Collection, Iterator, Mapping

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.country import Land
from delvelog.domain.adventure.routes import Routes
from delvelog.domain.adventure.waterways import is_passable
from delvelog.domain.base.hexes import Heading
from delvelog.domain.content.rows.terrain import GOING, OPEN_GROUND, ROAD
from delvelog.domain.content.rows.transport import VESSELS, Vessel

# A hex, and the kind of boat that the party is in.
Stop = tuple[str, str | None]
Stride = cmd.Travel | cmd.Embark | cmd.Disembark

# The cheapest boats for lakes and coasts, and for the open sea. The second goes wherever any boat does.
FERRIES = ("raft", "lifeboat")
WALKING_RATE = 90
# What each chance in six of losing the way adds to the cost of a hex.
STRAYING = 30


def ways_across(
    land: Land,
    start: Stop,
    boats: Mapping[str, Collection[str]],
    *,
    wheels: bool = False,
    barred: Collection[tuple[Stop, Heading]] = (),
) -> Routes[Stop, Stride]:
    """The quickest and surest. `boats` has the kinds that can be boarded in each hex."""

    def strides_from(stop: Stop) -> Iterator[tuple[Stride, Stop, int]]:
        at, afloat = stop
        vessel = VESSELS[afloat] if afloat else None
        for heading, there in land.around(at).items():
            if (stop, heading) not in barred and is_passable(land, at, heading, vessel, wheels=wheels):
                yield cmd.Travel(heading), (there, afloat), _cost(land, at, heading, vessel)
        if not afloat:
            yield from ((cmd.Embark(kind), (at, kind), 1) for kind in boats.get(at, ()))
        elif land.is_dry(at):
            yield cmd.Disembark(), (at, None), 1

    return Routes([start], strides_from)


def _cost(land: Land, at: str, heading: Heading, vessel: Vessel | None) -> int:
    going = GOING[land.terrain(at)]
    risk = 0 if land.legs(at, heading) else STRAYING * going.lost_in_six
    if vessel:
        return risk + OPEN_GROUND * WALKING_RATE // max(vessel.rowed, vessel.sailed)
    return risk + (ROAD if land.leg(at, heading, "road") else going.cost)
