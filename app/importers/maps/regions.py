"""A region from a seed: a coast with three towns, roads, a river and a landmark, and a dungeon placed in it."""

from itertools import pairwise
from random import Random

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.country import Land
from delvelog.domain.adventure.document import (
    Adventure,
    HexPlace,
    HexRoute,
    Placement,
    Region,
    Setting,
    SettingTown,
    SitePlacement,
    Town,
    Zone,
)
from delvelog.domain.adventure.itineraries import ways_across
from delvelog.domain.base.hexes import address, beside, column_and_row, hexes_between
from delvelog.domain.content.rows.terrain import Terrain

WIDTH, HEIGHT, PATCHES = 16, 12, 14
# In hexes: the least from one town to another, and from the home town to the dungeon.
BETWEEN_TOWNS, TO_THE_SITE = 4, 2

_LEGEND: dict[str, Terrain] = {
    "s": "settled", "g": "grassland", "f": "forest", "h": "hills", "m": "mountains", "b": "swamp", "~": "water",
}  # fmt: skip
_WILDS = "gggfffhhmb"
_NAMES = ("Marches", "Coast", "Wolds", "Reach", "Hundreds")
_TOWNS = ("Gullhaven", "Harrowby", "Inglemere", "Kettlewick", "Lydgate", "Marlcombe")
_LANDMARKS = ("The Broken Tower", "The Grey Stones", "The Old Beacon", "The Gallows Oak")


def in_a_region(adventure: Adventure, seed: int) -> Adventure:
    """Its town is the region's first. A trail joins that to its dungeons, and no monster wanders along it."""
    dice = Random(f"region:{seed}")
    ground = _ground(dice)
    dry = [at for at, letter in ground.items() if letter != "~"]
    towns: list[str] = []
    for at in dice.sample(dry, len(dry)):
        if len(towns) < 3 and all(hexes_between(at, each) >= BETWEEN_TOWNS for each in towns):
            towns.append(at)
    ground |= {at: "s" for at in dry if any(hexes_between(at, each) <= 1 for each in towns)}
    rows = tuple("".join(ground[address(x, y)] for x in range(1, WIDTH + 1)) for y in range(1, HEIGHT + 1))
    land = Land(Setting("region", "", Region(rows, _LEGEND), ()))
    site = dice.choice([at for at in dry if hexes_between(at, towns[0]) == TO_THE_SITE])
    trail = _path(land, towns[0], site)
    roads = [HexRoute("road", _path(land, *pair)) for pair in pairwise(towns)]
    mouth = dice.choice([at for at in dry if not all(map(land.is_dry, land.around(at).values()))])
    river = HexRoute("river", _path(land, address(1, dice.randint(1, HEIGHT)), mouth))
    tall = dice.choice([at for at in dry if at not in (*towns, site)])
    region = replace(
        land.region,
        routes=(*roads, HexRoute("trail", trail), river),
        places=(HexPlace(tall, dice.choice(_LANDMARKS), landmark_range=2),),
        zones=(Zone("the-trail", trail, chance_in_six=0),),
        charted=tuple(sorted({*trail, *(at for road in roads for at in road.path)})),
    )
    names = [adventure.town.name, *dice.sample(_TOWNS, len(towns) - 1)]
    settled = tuple(SettingTown(name.lower(), at, Town(name)) for name, at in zip(names, towns, strict=True))
    return replace(
        adventure,
        setting=Setting(f"region-{seed}", f"The {names[0]} {dice.choice(_NAMES)}", region, settled),
        placement=Placement(settled[0].id, {each.id: SitePlacement(site) for each in adventure.dungeons}),
    )


def _ground(dice: Random) -> dict[str, str]:
    """Each hex has the terrain of the nearest patch. The sea is to the east, so all the land is joined."""
    hexes = [address(x, y) for x in range(1, WIDTH + 1) for y in range(1, HEIGHT + 1)]
    patches = {at: dice.choice(_WILDS) for at in dice.sample(hexes, PATCHES)}
    shore = {row: WIDTH - dice.randint(2, 3) for row in range(1, HEIGHT + 1)}

    def letter(at: str) -> str:
        column, row = column_and_row(at)
        return "~" if column > shore[row] else patches[min(patches, key=lambda each: hexes_between(at, each))]

    return {at: letter(at) for at in hexes}


def _path(land: Land, start: str, end: str) -> tuple[str, ...]:
    path = [start]
    for stride in ways_across(land, (start, None), {}).to_nearest(lambda stop: stop[0] == end) or ():
        assert isinstance(stride, cmd.Travel)
        path.append(str(beside(path[-1], stride.direction)))
    return tuple(path)
