"""Checking that a setting's parts fit together, and that an adventure can be placed in it."""

from itertools import pairwise

from delvelog.domain.adventure.country import Land
from delvelog.domain.adventure.document import Adventure, Placement, Region, Setting, Town
from delvelog.domain.adventure.validation import PartFaults
from delvelog.domain.adventure.wiring_faults import placed
from delvelog.domain.adventure.world import World
from delvelog.domain.base.hexes import hexes_between
from delvelog.domain.content.homebrew import Homebrew
from delvelog.domain.content.template_faults import row_faults

MOST_ROUTE_HEXES = 29_403


class SettingFaults(PartFaults):
    """A setting outlasts any adventure, so it is checked beside an empty one."""

    def __init__(self, setting: Setting, root: str) -> None:
        super().__init__(World(Adventure("", Town(""), (), setting=setting)))
        self.extend(row_faults(Homebrew(monsters=setting.monsters), root, self.world.base_catalog))
        self.unless(setting.dawn_hour < setting.dusk_hour, f"{root}.dusk_hour", "dusk comes after dawn")
        if not self._is_drawn(setting.region, f"{root}.region"):
            return
        self.land = land = Land(setting)
        self._region(setting.region, f"{root}.region")
        towns = list(placed(f"{root}.towns", setting.towns))
        self.unless_unique((f"{path}.id", each.id) for path, each in towns)
        self.unless_unique((f"{path}.at", each.at) for path, each in towns)
        for path, each in towns:
            self.hex(land, each.at, f"{path}.at", dry=True)
            self.town(each.town, f"{path}.town")

    def _is_drawn(self, region: Region, path: str) -> bool:
        known = len(self)
        for place, row in placed(f"{path}.rows", region.rows):
            self.unless(len(row) == len(region.rows[0]), place, "every row is as long as the first")
            for letter in sorted(set(row) - region.legend.keys()):
                self.unless(False, place, f"the `legend` has no {letter!r}")
        return len(self) == known

    def _region(self, region: Region, path: str) -> None:
        land = self.land
        length = sum(len(each.path) for each in region.routes)
        self.unless(length <= MOST_ROUTE_HEXES, f"{path}.routes", f"more than the limit of {MOST_ROUTE_HEXES:,} hexes")
        for place, route in placed(f"{path}.routes", region.routes if length <= MOST_ROUTE_HEXES else ()):
            for at, each in placed(f"{place}.path", route.path):
                self.hex(land, each, at, dry=True)
            for start, end in pairwise(route.path):
                self.unless(hexes_between(start, end) == 1, f"{place}.path", f"{start} is not next to {end}")
        places = [(f"{place}.at", each.at) for place, each in placed(f"{path}.places", region.places)]
        zones = list(placed(f"{path}.zones", region.zones))
        zoned = [each for place, zone in zones for each in placed(f"{place}.hexes", zone.hexes)]
        self.unless_unique(places)
        self.unless_unique(zoned)
        self.unless_unique((f"{place}.id", zone.id) for place, zone in zones)
        charted = () if region.charted == "all" else region.charted
        for place, at in (*places, *zoned, *placed(f"{path}.charted", charted)):
            self.hex(land, at, place)
        for place, zone in zones:
            self.unless(zone.table or zone.chance_in_six is not None, place, "give a `chance_in_six` or a `table`")
            if zone.table:
                self.table(zone.table, f"{place}.table")


class PlacementFaults(PartFaults):
    """For a setting that is sound."""

    def __init__(self, world: World, setting: Setting, placement: Placement, root: str) -> None:
        super().__init__(world)
        land, path = Land(setting), f"{root}.placement"
        self.unless_known(placement.town, land.town_hexes, f"{path}.town", "town")
        for dungeon_id, site in placement.dungeons.items():
            place = f"{path}.dungeons[{dungeon_id[:40]!r}]"
            self.unless_known(dungeon_id, self.dungeons, place, "dungeon")
            self.hex(land, site.at, f"{place}.at", dry=True)
            self.condition(site.shown_when, f"{place}.shown_when")
        self.unless_unique((f"{path}.flags", each) for each in placement.flags.values())
        self.conditions(placement.guided_when, f"{path}.guided_when")
        own = ((f"{place}.id", each.id) for place, each in placed(f"{root}.monsters", world.adventure.monsters))
        self.unless_unique(own, (each.id for each in setting.monsters))
