"""Where a party can go from a hex: by land, or in a kind of boat."""

from delvelog.domain.adventure.country import Land
from delvelog.domain.base.hexes import Heading
from delvelog.domain.content.rows.terrain import GOING, OPEN_GROUND
from delvelog.domain.content.rows.transport import Vessel, Waters


def waters_of(land: Land, at: str) -> Waters:
    """For a hex of water. Lakes and coasts are alike."""
    return "inshore" if any(map(land.is_dry, land.around(at).values())) else "open"


def is_navigable(land: Land, at: str, heading: Heading, vessel: Vessel) -> bool:
    """A boat may put in at any shore."""
    if not (there := land.beside(at, heading)):
        return False
    if not land.is_dry(there):
        return waters_of(land, there) in vessel.waters
    if not land.is_dry(at) or (land.terrain(at) == "swamp" and "swamp" in vessel.waters):
        return True
    return "river" in vessel.waters and land.leg(at, heading, "river") is not None


def needs_a_road(land: Land, at: str) -> bool:
    """For wheels."""
    return GOING[land.terrain(at)].cost > OPEN_GROUND


def is_passable(land: Land, at: str, heading: Heading, vessel: Vessel | None = None, *, wheels: bool = False) -> bool:
    if vessel:
        return is_navigable(land, at, heading, vessel)
    if not (there := land.beside(at, heading)) or not land.is_dry(there):
        return False
    return (
        not wheels or bool(land.leg(at, heading, "road")) or not (needs_a_road(land, at) or needs_a_road(land, there))
    )
