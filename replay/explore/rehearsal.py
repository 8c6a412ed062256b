"""The search's way of making a move: the real rules and triggers, without the walk there or the dangers on the way."""

from collections.abc import Collection

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Adventure, Area, Level, Wandering
from delvelog.domain.adventure.routes import IN_TOWN
from delvelog.domain.base.grid import Direction, LevelKey
from delvelog.domain.content.sheets import Effect
from delvelog.domain.state import State, clone, evolve
from delvelog.replay.explore.atlas import Atlas, spot_of
from delvelog.replay.explore.luck import Players
from delvelog.replay.explore.moves import Move
from delvelog.replay.explore.wiring import Wiring


def without_dangers(wiring: Wiring) -> Adventure:
    """The adventure less the monsters, traps and treasure that its wiring can't notice."""

    def quiet_area(key: LevelKey, area: Area) -> Area:
        encounter = area.encounter if (key, area.id) in wiring.lairs else None
        trap = area.trap if (key, f"area:{area.id}") in wiring.chutes else None
        return replace(area, encounter=encounter and replace(encounter, hoard=False), trap=trap, treasure=None)

    def quiet_level(key: LevelKey, level: Level) -> Level:
        return replace(level, wandering=Wandering(0), areas=tuple(quiet_area(key, each) for each in level.areas))

    adventure = wiring.world.adventure
    dungeons = tuple(
        replace(dungeon, levels=tuple(quiet_level((dungeon.id, each.number), each) for each in dungeon.levels))
        for dungeon in adventure.dungeons
    )
    return replace(adventure, dungeons=dungeons)


class Rehearsal(Players):
    def __init__(self, atlas: Atlas, state: State, move: Move) -> None:
        """Raises `Impossible`."""
        if spot_of(state) != move.spot:
            state = clone(state)
            if move.spot == IN_TOWN:
                evolve(state, ev.LocationEnteredEvent("town", "town"))
            else:
                (dungeon_id, number), (x, y) = move.spot
                evolve(state, ev.LocationEnteredEvent("dungeon", dungeon_id, dungeon_id, number, "placed"))
                evolve(state, ev.PartyMovedEvent(x, y, state.facing, 0))
        super().__init__(atlas, state)
        self.attempt(move)

    def wedge(self, direction: Direction) -> None:
        evolve(self.state, ev.DoorWedgedEvent(*self.state.cell, direction))

    def have_effects(self, kinds: Collection[str]) -> None:
        bearer = self.state.living[0]
        for effect in bearer.effects:
            if effect.effect_id == effect.kind:
                evolve(self.state, ev.EffectReleasedEvent(bearer.id, effect.effect_id, effect.kind))
        for kind in dict.fromkeys(kinds):
            evolve(self.state, ev.EffectAttachedEvent(bearer.id, Effect(kind, effect_id=kind)))

    def meet(self, monster_id: str) -> None:
        self.send(cmd.SpawnMonsters(template_id=monster_id, count_fixed=1, distance_feet=30))
