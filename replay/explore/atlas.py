"""The ways through an adventure. Cells that the wiring can't tell apart are one *zone*."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Area, Feature, Transition, Trap
from delvelog.domain.adventure.outline import DoorKey, Watch
from delvelog.domain.adventure.routes import IN_TOWN, MapLink, Spot, landing, reach
from delvelog.domain.base.grid import STEPS, Direction, LevelKey, edge_at, step
from delvelog.domain.base.values import Frozen
from delvelog.domain.state import TOWN, State
from delvelog.replay.explore.wiring import Wiring

FALSE_DOOR = "false door"
_STEP_TO = {side: cmd.MoveParty(side) for side in STEPS}


def spot_of(state: State) -> Spot:
    return IN_TOWN if state.level == TOWN else (state.level, state.cell)


class Chute(Frozen):
    """A trap that moves the party."""

    level: LevelKey
    ref: str
    end: Spot
    where: str

    def is_set(self, state: State) -> bool:
        return self.level not in state.levels or self.ref not in state.levels[self.level].traps


class Crossing(Frozen):
    """One command that moves the party, with the door that may have to be opened first."""

    start: Spot
    end: Spot
    command: cmd.Command
    where: str
    kind: str = "step"
    # The conditions of its gate. A door that this party can't open is gated, with or without any.
    needs: tuple[story.Requirement, ...] = ()
    is_gated: bool = False
    door: DoorKey | None = None
    watches: tuple[Watch, ...] = ()
    # The room that it enters, if the fight there matters.
    lair: Area | None = None
    chutes: tuple[Chute, ...] = ()
    # Its transition, if that has to be found.
    hidden: Transition | None = None

    @property
    def tolls(self) -> list[str]:
        return [each.item_id for each in self.needs if isinstance(each, story.HasItem) and each.consumes]


class AtlasZone:
    def __init__(self, number: int, level: LevelKey, area: Area | None) -> None:
        self.number, self.level, self.area = number, level, area
        self.spots: list[Spot] = []
        self.exits: list[Crossing] = []
        # Steps within it that can spring a chute: one for each chute.
        self.risks: dict[Chute, Crossing] = {}
        self.features: dict[str, tuple[Spot, Feature]] = {}


class Atlas:
    def __init__(self, wiring: Wiring) -> None:
        self.wiring, self.world, self.outline = wiring, wiring.world, wiring.outline
        self._zones: dict[Spot, AtlasZone] = {}
        self._ways: dict[Spot, list[Crossing]] = {}
        self._returns: dict[int, bool] = {}
        self._safe_exits: dict[AtlasZone, list[tuple[AtlasZone, Crossing | None]]] = {}
        self._eventful_exits: dict[AtlasZone, list[Crossing]] = {}
        self._freely_reached: dict[AtlasZone, set[AtlasZone]] = {}
        self.zones: list[AtlasZone] = []

    def area_at(self, spot: Spot) -> Area | None:
        return None if spot == IN_TOWN else self.world.floors[spot[0]].areas.get(spot[1])

    def features_at(self, spot: Spot) -> Sequence[Feature]:
        return (
            self.world.adventure.town.features if spot == IN_TOWN else self.world.floors[spot[0]].features_at(spot[1])
        )

    def zone(self, spot: Spot) -> AtlasZone:
        return self._zones.get(spot) or self._new_zone(spot)

    def _new_zone(self, first: Spot) -> AtlasZone:
        zone = self._zones[first] = AtlasZone(len(self.zones), first[0], self.area_at(first))
        self.zones.append(zone)
        zone.spots.append(first)
        for spot in zone.spots:
            for feature in self.features_at(spot):
                zone.features.setdefault(feature.id, (spot, feature))
            for way in self.ways(spot):
                if not self.is_inside(way):
                    zone.exits.append(way)
                    continue
                for chute in way.chutes:
                    zone.risks.setdefault(chute, way)
                if way.end not in self._zones:
                    self._zones[way.end] = zone
                    zone.spots.append(way.end)
        return zone

    def safe_exits(self, zone: AtlasZone) -> list[tuple[AtlasZone, Crossing | None]]:
        """Where its safe ways lead. Each has its way, unless no state can bar that or be changed by it."""
        if zone not in self._safe_exits:
            ways = filter(self.is_safe, zone.exits)
            is_won_at_home = self.wiring.is_won_at_home
            self._safe_exits[zone] = [
                (
                    self.zone(way.end),
                    way if way.is_gated or way.lair or self.wiring.live(way.watches) or is_won_at_home else None,
                )
                for way in ways
            ]
        return self._safe_exits[zone]

    def eventful_exits(self, zone: AtlasZone) -> list[Crossing]:
        """All but those that a roaming party can always take, with nothing to come of it."""
        if zone not in self._eventful_exits:
            self._eventful_exits[zone] = [
                way
                for way in zone.exits
                if way.is_gated or way.lair or way.watches or way.chutes or way.end == IN_TOWN or not self.is_safe(way)
            ]
        return self._eventful_exits[zone]

    def is_inside(self, way: Crossing) -> bool:
        """Whether it is a free step within one area or corridor, which can be taken back."""
        if way.kind not in ("step", "door") or way.is_gated or self.area_at(way.start) is not self.area_at(way.end):
            return False
        if way.kind == "step" and not self.world.floors[way.start[0]].passages:  # only a passage hides the way back
            return True
        return any(back.end == way.start and back.kind == way.kind for back in self.ways(way.end))

    def ways(self, spot: Spot) -> list[Crossing]:
        if spot not in self._ways:
            ways = self._ways[spot] = []
            area = self.area_at(spot)
            for link in self.outline.links_from(spot):
                is_a_step = link.side and not (link.door or link.transition or (area and area.trap))
                if link.side and is_a_step and self.area_at(link.end) is area:  # nothing can come of it
                    ways.append(Crossing(spot, link.end, _STEP_TO[link.side], self._where_is(link.end)))
                else:
                    ways += self._ways_along(link)
        return self._ways[spot]

    def _where_is(self, spot: Spot) -> str:
        area = self.area_at(spot)
        return self.outline.areas[spot[0], area.id] if area else self.outline.levels[spot[0]]

    def _ways_along(self, link: MapLink) -> Iterator[Crossing]:
        start, end, side, _, transition = link
        if start == IN_TOWN:
            yield self._way(
                start, end, cmd.EnterDungeon(end[0][0]), f"{self.outline.levels[end[0]]}/entrance", "entrance"
            )
        elif end == IN_TOWN:
            yield self._way(start, end, cmd.TravelToTown(), f"{self.outline.levels[start[0]]}/entrance", "way to town")
        elif transition:
            yield self._transition(start, transition, cmd.MoveParty(side) if side else cmd.UseStairs())
            if side and (by_door := self._door(start, side)) and by_door.is_gated:
                yield self._false_door(by_door)
        elif side:
            yield self._door(start, side) or self._way(start, end, _STEP_TO[side], self._where_is(end), "step")

    def _door(self, start: Spot, side: Direction) -> Crossing | None:
        key, edge = start[0], edge_at(start[1], side)
        if not (door := self.world.floors[key].doors.get(edge)):
            return None
        end, where = (key, step(start[1], side)), self.outline.doors[key, edge]
        return self._way(start, end, cmd.MoveParty(side), where, "door", door.requires, (key, edge))

    def _false_door(self, way: Crossing) -> Crossing:
        """A passage on the same side takes the party elsewhere, yet the door can still be opened, and take its toll."""
        chutes = tuple(each for each in way.chutes if each in self.door_chutes(way.start, way.end))
        return replace(way, end=way.start, kind=FALSE_DOOR, watches=(), lair=None, chutes=chutes)

    def door_chutes(self, start: Spot, end: Spot) -> set[Chute | None]:
        return {self.room_chute(end, "open"), self.room_chute(start, "open")}

    def _transition(self, start: Spot, way: Transition, command: cmd.Command) -> Crossing:
        where = f"{self.outline.levels[start[0]]}/transitions/{self.world.levels[start[0]].transitions.index(way)}"
        found = self._way(start, landing(way), command, where, way.kind.replace("_", " "), way.requires)
        return replace(found, hidden=way) if way.hidden else found

    def _way(
        self,
        start: Spot,
        end: Spot,
        command: cmd.Command,
        where: str,
        kind: str,
        gate: story.Gate | None = None,
        door: DoorKey | None = None,
    ) -> Crossing:
        left, area = self.area_at(start), self.area_at(end)
        patterns: list[story.Pattern] = []
        if end == IN_TOWN:
            patterns.append(story.TownEntered())
        elif end[0] != start[0]:
            patterns.append(story.LevelEntered(*end[0]))
            if end[0][0] != start[0][0]:
                patterns.append(story.DungeonEntered(end[0][0]))
        lair = None
        if area and area is not left:
            patterns.append(story.AreaEntered(*end[0], area.id))
            lair = area if (end[0], area.id) in self.wiring.lairs else None
        chutes = [self.room_chute(end, "enter"), self.room_chute(start, "leave") if area is not left else None]
        if door:
            chutes += [self.room_chute(end, "open"), self.room_chute(start, "open")]
        watches = tuple(watch for each in patterns for watch in self.wiring.waiting.get(each, ()))
        needs, is_gated = gate.needs if gate else (), bool(gate) or door in self.wiring.sealed
        set_chutes = tuple(dict.fromkeys(filter(None, chutes)))
        return Crossing(start, end, command, where, kind, needs, is_gated, door, watches, lair, set_chutes)

    def room_chute(self, spot: Spot, trigger: str) -> Chute | None:
        area = self.area_at(spot)
        if area and area.trap and area.trap.trigger == trigger:
            return _chute(spot[0], f"area:{area.id}", area.trap, self.outline.areas[spot[0], area.id])
        return None

    def feature_chute(self, level: LevelKey, feature: Feature) -> Chute | None:
        return _chute(level, f"cache:{feature.id}", feature.trap, self.outline.fixtures[level, feature.id].where)

    def is_harmless(self, way: Crossing) -> bool:
        """Whether nothing harmful waits at its end, and it takes no toll that an open door would not excuse."""
        if way.tolls and not way.door:
            return False
        if way.lair and way.lair.encounter:
            foes = [story.MonsterDefeated(line.template_id) for line in way.lair.encounter.monsters]
            group = story.KeyedGroup(*way.end[0], way.lair.id, "gone")
            if way.lair.encounter.requires or not (
                self.wiring.is_welcome(group) and all(map(self.wiring.is_welcome, foes))
            ):
                return False
        return self.wiring.are_harmless(list(way.watches))

    def is_safe(self, way: Crossing) -> bool:
        """Whether it is harmless, and so is some way back that is open whenever it is."""
        if id(way) not in self._returns:
            start, end = self.zone(way.start), self.zone(way.end)
            straight_back = any(
                back.needs == way.needs
                and back.door == way.door
                and self.zone(back.end) is start
                and self.is_harmless(back)
                for back in end.exits
            )
            self._returns[id(way)] = self.is_harmless(way) and (straight_back or start in self._free_from(end))
        return self._returns[id(way)]

    def _free_from(self, first: AtlasZone) -> set[AtlasZone]:
        if first not in self._freely_reached:
            self._freely_reached[first] = set(reach([first], self._free_exits))
        return self._freely_reached[first]

    def _free_exits(self, zone: AtlasZone) -> Iterator[AtlasZone]:
        return (self.zone(way.end) for way in zone.exits if not way.is_gated and self.is_harmless(way))


def _chute(level: LevelKey, ref: str, trap: Trap | None, holder: str) -> Chute | None:
    fall = trap.effect.transition if trap else None
    return Chute(level, ref, landing(fall), f"{holder}/trap") if fall else None
