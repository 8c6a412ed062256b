"""A twin of a setting and a placement, which differs in every hex that the party has not seen."""

from itertools import pairwise
from string import ascii_letters
from typing import get_args

from msgspec.structs import replace

from delvelog.domain.adventure.document import Placement, Region, Setting, SitePlacement, Town
from delvelog.domain.base.hexes import address
from delvelog.domain.content.rows.terrain import Terrain
from delvelog.domain.rules.places.bearings import entrances_here, known_sites
from delvelog.domain.state import State
from delvelog.replay.fuzz.generators.draws import SECRET

_LETTERS: dict[Terrain, str] = dict(zip(get_args(Terrain), ascii_letters, strict=False))


def seen_hexes(state: State) -> set[str]:
    journey = state.trek
    return {*state.country.charted, *journey.chart, *journey.notes.values(), journey.hex}


def blind_setting(state: State) -> Setting:
    """Water stays water, since a shore shows from beside it."""
    country, seen = state.country, seen_hexes(state)

    def letter(at: str) -> str:
        terrain = country.terrain(at)
        if at not in seen and terrain != "water":
            terrain = "clear" if terrain == "swamp" else "swamp"
        return _LETTERS[terrain]

    in_sight = country.landmarks(state.trek.hex)
    region = Region(
        tuple("".join(letter(address(x + 1, y + 1)) for x in range(country.width)) for y in range(country.height)),
        {each: terrain for terrain, each in _LETTERS.items()},
        tuple(
            replace(route, path=leg) for route in country.region.routes for leg in pairwise(route.path) if seen & {*leg}
        ),
        tuple(each for each in country.region.places if each.at in seen or each in in_sight),
        charted=country.region.charted,
    )
    towns = (each if each.at in seen else replace(each, town=Town(SECRET)) for each in country.setting.towns)
    return replace(country.setting, region=region, towns=tuple(towns))


def blind_placement(state: State) -> Placement:
    """With only the entrances that players know of now."""
    sites = {key: SitePlacement(state.trek.hex, charted=False) for key in entrances_here(state)}
    sites |= {key: SitePlacement(at) for key, at in known_sites(state).items()}
    placement = state.country.placement
    return Placement(placement.town, {key: sites[key] for key in placement.dungeons if key in sites})
