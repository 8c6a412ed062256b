"""A setting indexed for play, with one adventure placed in it. A question about a hex costs the same on any map."""

from functools import cached_property
from itertools import pairwise
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import (
    Adventure,
    HexPlace,
    HexRoute,
    Placement,
    Setting,
    Town,
    TownRetainers,
    Zone,
)
from delvelog.domain.base.hexes import HEADINGS, Heading, address, beside, column_and_row, hexes_between, turned
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.terrain import Terrain

# The conditions of a setting read its own flags, so their keys are given this prefix for play.
SETTING_FLAG = "@setting/"


class Leg(Frozen):
    """One step along a route."""

    route: HexRoute
    # In the order of its path, which for a river is downstream.
    is_onward: bool


class Land:
    """The map itself."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.region = setting, setting.region
        self.width, self.height = len(self.region.rows[0]), len(self.region.rows)
        self.towns_at = {each.at: each for each in setting.towns}
        self.town_hexes = {each.id: each.at for each in setting.towns}
        self._landmarks: dict[str, tuple[HexPlace, ...]] = {}

    def holds(self, at: str) -> bool:
        column, row = column_and_row(at)
        return column <= self.width and row <= self.height

    def terrain(self, at: str) -> Terrain:
        column, row = column_and_row(at)
        return self.region.legend[self.region.rows[row - 1][column - 1]]

    def is_dry(self, at: str) -> bool:
        return self.terrain(at) != "water"

    def beside(self, at: str, heading: Heading) -> str | None:
        """None off the map."""
        there = beside(at, heading)
        return there if there and self.holds(there) else None

    def around(self, at: str) -> dict[Heading, str]:
        return {heading: there for heading in HEADINGS if (there := self.beside(at, heading))}

    def legs(self, at: str, heading: Heading) -> list[Leg]:
        return self._legs.get((at, heading), [])

    def leg(self, at: str, heading: Heading, kind: str) -> Leg | None:
        return next((each for each in self.legs(at, heading) if each.route.kind == kind), None)

    def landmarks(self, at: str) -> tuple[HexPlace, ...]:
        """Those that can be seen from a hex."""
        if at not in self._landmarks:
            seen = (each for each in self._tall if hexes_between(at, each.at) <= (each.landmark_range or 0))
            self._landmarks[at] = tuple(seen)
        return self._landmarks[at]

    @cached_property
    def _tall(self) -> list[HexPlace]:
        return [each for each in self.region.places if each.landmark_range is not None]

    @cached_property
    def _legs(self) -> dict[tuple[str, Heading], list[Leg]]:
        legs: dict[tuple[str, Heading], list[Leg]] = {}
        for route in self.region.routes:
            for start, end in pairwise(route.path):
                heading = next(each for each in HEADINGS if beside(start, each) == end)
                legs.setdefault((start, heading), []).append(Leg(route, True))
                legs.setdefault((end, turned(heading, 3)), []).append(Leg(route, False))
        return legs

    @cached_property
    def places(self) -> dict[str, HexPlace]:
        return {each.at: each for each in self.region.places}

    @cached_property
    def zones(self) -> dict[str, Zone]:
        return {at: zone for zone in map(_with_own_flags, self.region.zones) for at in zone.hexes}

    @cached_property
    def charted(self) -> dict[str, None]:
        """The hexes that players know from the start."""
        if self.region.charted != "all":
            return dict.fromkeys(self.region.charted)
        return {address(x, y): None for x in range(1, self.width + 1) for y in range(1, self.height + 1)}


class Country(Land):
    def __init__(self, adventure: Adventure, setting: Setting, placement: Placement) -> None:
        super().__init__(setting)
        self.placement, self._adventure = placement, adventure
        # The dungeons whose entrances are in each hex.
        self.sites_at: dict[str, list[str]] = {}
        for dungeon_id, site in placement.dungeons.items():
            self.sites_at.setdefault(site.at, []).append(dungeon_id)

    @cached_property
    def towns(self) -> dict[str, Town]:
        """The home town also has the adventure's features and candidates, which replace any of the same id."""
        towns: dict[str, Town] = {each.id: _with_own_flags(each.town) for each in self.setting.towns}
        home, own = towns[self.placement.town], self._adventure.town
        market = home.retainers
        if own.retainers and own.retainers.candidates:
            market = market or TownRetainers()
            market = replace(market, candidates=_merged(market.candidates, own.retainers.candidates))
        towns[self.placement.town] = replace(home, features=_merged(home.features, own.features), retainers=market)
        return towns

    @cached_property
    def watched(self) -> set[str]:
        """The hexes that a trigger or a quest waits for."""
        watchers: tuple[story.Trigger | story.Quest, ...] = (*self._adventure.triggers, *self._adventure.quests)
        return {each.at for watcher in watchers for each in watcher.patterns if isinstance(each, story.HexEntered)}


def _merged(parts: tuple[Any, ...], others: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple({each.id: each for each in (*parts, *others)}.values())


def _with_own_flags(part: Any) -> Any:
    if isinstance(part, story.FlagEquals | story.FlagAtLeast):
        return replace(part, key=SETTING_FLAG + part.key)
    if isinstance(part, Struct):
        return replace(part, **{name: _with_own_flags(each) for name, each in asdict(part).items()})
    return (
        tuple(map(_with_own_flags, part)) if isinstance(part, tuple) and part and isinstance(part[0], Struct) else part
    )
