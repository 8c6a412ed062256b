"""Where a party can come to on a setting's map, and what of the map a search of the adventure's wiring leaves out."""

from collections.abc import Iterator
from functools import cached_property

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.country import Country
from delvelog.domain.adventure.document import Transition
from delvelog.domain.adventure.itineraries import FERRIES, ways_across
from delvelog.domain.adventure.world import World
from delvelog.domain.base.values import parts_of
from delvelog.domain.content.hazards import Slide


def boatyards(country: Country) -> list[str]:
    """The hexes in which boats are sold."""
    return [at for at, each in country.towns_at.items() if each.town.offers("outfitter")]


class Overland:
    """It takes it that the party can pay for any boat. With no setting, nothing is cut off or left out."""

    def __init__(self, world: World) -> None:
        self._world, self._country = world, world.country
        self._wiring = world.adventure.triggers, world.adventure.quests
        self._ways: dict[str, set[str]] = {}

    def _reached_from(self, at: str) -> set[str]:
        assert self._country
        if at not in self._ways:
            boats = dict.fromkeys(boatyards(self._country), FERRIES[-1:])
            self._ways[at] = {there for there, _ in ways_across(self._country, (at, None), boats)}
        return self._ways[at]

    @cached_property
    def _placings(self) -> list[cmd.PlaceParty]:
        return [each for each in parts_of(self._wiring) if isinstance(each, cmd.PlaceParty)]

    @cached_property
    def led_into(self) -> list[str]:
        """The dungeons to which another dungeon, or a consequence, brings the party."""
        found = [each.location.dungeon_id for each in self._placings]
        for own, holder in ((None, self._wiring), *((each.id, each) for each in self._world.adventure.dungeons)):
            slides = (each for each in parts_of(holder) if isinstance(each, Slide | Transition))
            found += [each.to_dungeon_id for each in slides if each.to_dungeon_id != own]
        return list(filter(None, found))

    @cached_property
    def _landings(self) -> dict[str, None]:
        """The hexes to which the adventure can bring the party without a journey."""
        assert self._country
        sites, towns = self._country.placement.dungeons, self._country.town_hexes
        hexes = [each.hex or towns.get(each.town_id or "") for each in self._placings]
        return dict.fromkeys([*filter(None, hexes), *(sites[each].at for each in self.led_into if each in sites)])

    @cached_property
    def reached(self) -> set[str]:
        if not (country := self._country):
            return set()
        found: set[str] = set()
        for at in (country.town_hexes[country.placement.town], *self._landings):
            found |= set() if at in found else self._reached_from(at)
        return found

    @cached_property
    def cut_off(self) -> dict[str, str | None]:
        """The dungeons whose entrances can't be come to, each with its hex if it has one."""
        if not (country := self._country):
            return {}
        sites = {key: site.at for key, site in country.placement.dungeons.items()}
        return {key: sites.get(key) for key in self._world.entrances if sites.get(key) not in self.reached}

    @cached_property
    def stranded(self) -> list[str]:
        """The hexes to which the party can be brought, and from which no way leads to the adventure's town."""
        if not (country := self._country):
            return []
        home = country.town_hexes[country.placement.town]
        boatless = {at for at, _ in ways_across(country, (home, None), {})} if self._landings else set()
        return [at for at in self._landings if at not in boatless and home not in self._reached_from(at)]

    def may_bring(self, need: story.Pattern | story.Requirement) -> bool:
        """Whether the setting may bring it about, with nothing of the adventure's."""
        if not (country := self._country):
            return False
        if isinstance(need, story.HexEntered):
            return need.at in self.reached
        if isinstance(need, story.FeatureUsed):
            features = (feature.id for each in country.setting.towns for feature in each.town.features)
            return not need.dungeon_id and need.feature_id in features
        if isinstance(need, story.MonsterDefeated | story.EncounterPattern):
            return all(need.template_id != each.id for each in self._world.adventure.monsters)
        return False

    def left_out(self) -> Iterator[str]:
        """In words, what a search misses if it knows one town, with a road to each dungeon."""
        if not (country := self._country):
            return
        for part in parts_of(self._wiring):
            if isinstance(part, story.HexEntered):
                yield f"the party's coming to hex {part.at}"
            elif isinstance(part, story.TownEntered | story.FeatureUsed | cmd.PlaceParty) and part.town_id:
                yield f"what happens in the town {part.town_id!r}"
            elif isinstance(part, story.FeatureUsed) and self.may_bring(part):
                yield f"the setting's feature {part.feature_id!r}"
            elif isinstance(part, cmd.PlaceParty) and part.hex:
                yield f"the party's being put in hex {part.hex}"
        yield from (
            f"when the site of {key!r} is shown" for key, at in country.placement.dungeons.items() if at.shown_when
        )
        yield from (f"what the party does in hex {at}, with no way home" for at in self.stranded)
