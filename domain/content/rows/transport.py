"""Animals of burden, vehicles and vessels. Rates are in feet a turn, and loads in coins."""

from typing import Literal

from delvelog.domain.base.values import Frozen

Waters = Literal["river", "swamp", "inshore", "open"]


class Beast(Frozen):
    name: str
    cost_gp: int
    rate: int
    # It carries twice this at half its rate.
    load: int
    # In harness, as so many mules.
    pull: int = 0


class Vehicle(Frozen):
    name: str
    cost_gp: int
    load: int
    # The mules that it needs, and its load with twice as many.
    pull: int
    greater_load: int


class Vessel(Frozen):
    name: str
    cost_gp: int
    load: int
    waters: tuple[Waters, ...]
    # The fewest who can work it.
    crew: int
    rowed: int = 0
    sailed: int = 0


VEHICLE_RATE = 60

BEASTS = {
    "camel": Beast("camel", 100, 150, 3_000),
    "draft_horse": Beast("draft horse", 40, 90, 4_500, 2),
    "mule": Beast("mule", 30, 120, 2_000, 1),
    "riding_horse": Beast("riding horse", 75, 240, 3_000),
    "war_horse": Beast("war horse", 250, 120, 4_000),
}
VEHICLES = {"cart": Vehicle("cart", 100, 4_000, 2, 8_000), "wagon": Vehicle("wagon", 200, 15_000, 4, 25_000)}

_INLAND: tuple[Waters, ...] = ("river", "inshore")
_SEA: tuple[Waters, ...] = ("inshore", "open")
VESSELS = {
    "canoe": Vessel("canoe", 50, 6_000, ("river", "swamp"), 1, rowed=90),
    "raft": Vessel("raft", 200, 20_000, _INLAND, 1, rowed=60),  # a professional one, of 10 feet by 20
    "river_boat": Vessel("river boat", 4_000, 30_000, _INLAND, 8, rowed=180),
    "sailing_boat": Vessel("sailing boat", 2_000, 20_000, ("inshore",), 1, sailed=360),
    "lifeboat": Vessel("lifeboat", 1_000, 15_000, ("river", *_SEA), 1, sailed=90),
    "longship": Vessel("longship", 15_000, 40_000, ("river", *_SEA), 60, 90, 450),
    "small_galley": Vessel("small galley", 10_000, 20_000, ("inshore",), 70, 90, 450),
    "large_galley": Vessel("large galley", 30_000, 40_000, ("inshore",), 200, 90, 360),
    "war_galley": Vessel("war galley", 60_000, 60_000, ("inshore",), 330, 60, 360),
    "small_ship": Vessel("small sailing ship", 5_000, 100_000, _SEA, 10, sailed=450),
    "large_ship": Vessel("large sailing ship", 20_000, 300_000, _SEA, 20, sailed=360),
    "small_warship": Vessel("small warship", 6_600, 100_000, _SEA, 10, sailed=450),
    "large_warship": Vessel("large warship", 26_600, 300_000, _SEA, 20, sailed=360),
    "small_troopship": Vessel("small troop transport", 6_600, 100_000, _SEA, 10, sailed=450),
    "large_troopship": Vessel("large troop transport", 26_600, 300_000, _SEA, 20, sailed=360),
}
TRANSPORT: dict[str, Beast | Vehicle | Vessel] = {**BEASTS, **VEHICLES, **VESSELS}
