"""The search's way of making a move: the real rules and triggers, without the walk there or the dangers on the way."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.adventure.document import Adventure, Area, Boundary, Level, Price, Trap, Wandering
from delvelog.domain.adventure.outline import Timer
from delvelog.domain.adventure.routes import IN_TOWN
from delvelog.domain.adventure.world import World
from delvelog.domain.base.dice import seeded
from delvelog.domain.base.grid import Direction, LevelKey
from delvelog.domain.content.goods import Coins, Goods
from delvelog.domain.content.terms import Stance
from delvelog.domain.rules.places.gates import catalog_id
from delvelog.domain.state import State, evolve
from delvelog.replay.explore.atlas import Atlas, spot_of
from delvelog.replay.explore.luck import Arrangement, Players
from delvelog.replay.explore.means import circumstance_of
from delvelog.replay.explore.moves import Move
from delvelog.replay.explore.wiring import Wiring

TRIES = 12
# The streams of a trigger's chance and a rolled flag, of the number of monsters, and of saving throws.
CHANCE, COUNT, SAVE = "adjudication", "spawn", "save"
# What a die of those streams may turn out to have been: a rolled flag's, or one that the wiring can't notice.
FLAG_DIE, IDLE_DIE = "flag", "idle"
# The two dice of a reaction.
_REACTIONS: dict[Stance, tuple[int, int]] = {
    "attacks": (1, 1),
    "hostile": (2, 2),
    "uncertain": (3, 4),
    "indifferent": (5, 5),
    "friendly": (6, 6),
}


def _flag_for(part: story.Alternative | Timer) -> str:
    """No author's flag is this long."""
    return f"{part!r:~<260}"


class Stage:
    """The adventure less the monsters, traps and treasure that its wiring can't notice.

    Circumstances and timers are flags in it, which a rehearsal sets. A trigger that changes nothing needs neither luck
    nor circumstances, and a party whose coins are not counted pays none.
    """

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, adventure = wiring, wiring.world.adventure
        self._worlds: dict[frozenset[str], World] = {}
        fixtures = wiring.outline.fixtures.values()
        has_prices = any(offer.price.value_cp for offers in wiring.outline.offers.values() for offer in offers)
        has_sure_traps = any(each.feature.trap and each.feature.trap.chance_in_six == 6 for each in fixtures)
        is_rewired = wiring.circumstances or wiring.chutes or has_prices or has_sure_traps
        live = {each.where for each in wiring.live(wiring.watches)}
        dungeons = tuple(
            replace(dungeon, levels=tuple(self._level((dungeon.id, each.number), each) for each in dungeon.levels))
            for dungeon in adventure.dungeons
        )
        triggers = tuple(
            self._trigger(each, f"/triggers/{at}" not in live) for at, each in enumerate(adventure.triggers)
        )
        self._adventure: Adventure = replace(
            adventure,
            town=self._rewired(adventure.town),
            dungeons=self._rewired(dungeons) if is_rewired else dungeons,
            triggers=triggers,
            quests=self._rewired(adventure.quests),
        )
        self.world = wiring.world.holding(self._adventure)

    def world_without(self, spared: frozenset[str]) -> World:
        """Less the consequences at those pointers."""

        def kept(where: str, commands: tuple[story.Consequence, ...]) -> tuple[story.Consequence, ...]:
            return tuple(each for at, each in enumerate(commands) if f"{where}/{at}" not in spared)

        if spared not in self._worlds:
            triggers = tuple(
                replace(each, consequences=kept(f"/triggers/{at}/consequences", each.consequences))
                for at, each in enumerate(self._adventure.triggers)
            )
            quests = tuple(
                replace(each, rewards=kept(f"/quests/{at}/rewards", each.rewards))
                for at, each in enumerate(self._adventure.quests)
            )
            self._worlds[spared] = self.world.holding(replace(self._adventure, triggers=triggers, quests=quests))
        return self._worlds[spared]

    def _level(self, key: LevelKey, level: Level) -> Level:
        return replace(level, wandering=Wandering(0), areas=tuple(self._area(key, each) for each in level.areas))

    def _area(self, key: LevelKey, area: Area) -> Area:
        encounter = area.encounter if (key, area.id) in self._wiring.lairs else None
        trap = area.trap if (key, f"area:{area.id}") in self._wiring.chutes else None
        poor = encounter and replace(encounter, hoard=False, carried_treasure=False)
        return replace(area, encounter=poor, trap=trap, treasure=None)

    def _trigger(self, trigger: story.Trigger, is_idle: bool) -> story.Trigger:
        if is_idle:
            kept = (each for each in trigger.conditions if not self._wiring.circumstances_in([each]))
            idle = tuple(filter(self._wiring.is_idle, trigger.consequences))  # it has others only if it never fires
            trigger = replace(trigger, conditions=tuple(kept), chance_in_six=None, consequences=idle)
        staged: story.Trigger = self._rewired(trigger)
        return staged

    def _rewired(self, part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(self._rewired, part)) if part and isinstance(part[0], Struct) else part
        if isinstance(part, dict):
            return {
                name: self._rewired(each) if isinstance(each, Boundary) and each.door else each
                for name, each in part.items()
            }
        if isinstance(part, story.Alternative) and self._wiring.is_free(part):
            circumstance, is_wanted = circumstance_of(part)
            return story.FlagEquals(_flag_for(circumstance), is_wanted)
        if isinstance(part, Timer):
            return story.FlagSet(_flag_for(part))
        if isinstance(part, Price):
            return part if self._wiring.counts_coins else replace(part, value_cp=0)
        if isinstance(part, Trap):
            return replace(part, chance_in_six=min(part.chance_in_six, 5))
        if isinstance(part, cmd.SetDoorState):
            return replace(part, held_turns=None, hold_caster_level=None)  # the party can wait
        if not isinstance(part, Struct) or isinstance(part, cmd.Command):
            return part
        fields = ((name, getattr(part, name)) for name in part.__struct_fields__)
        return replace(
            part,
            **{name: self._rewired(each) for name, each in fields if each and isinstance(each, Struct | tuple | dict)},
        )


class Rehearsal(Players):
    def __init__(self, atlas: Atlas, stage: Stage, state: State, move: Move) -> None:
        """Raises `Impossible`."""
        world = state.world
        self._spot, self._world = move.spot, stage.world_without(move.spared) if move.spared else world
        super().__init__(atlas, state, atlas.wiring.means, self._die)
        # The dice that the move chooses: each one's stream and sides, and its number in that stream.
        self._dice_chosen: list[tuple[str, int, int]] = []
        self._faces, self._tactic = dict(move.dice), move.tactic
        circumstances = {
            each: usual != (each in move.circumstances) for each, usual in self.wiring.circumstances.items()
        }
        self.attempt(move, circumstances, lambda: True, TRIES)
        self.state.world = world

    def begin_try(self) -> None:
        super().begin_try()
        self._dice_chosen = []

    def copy_of(self, state: State) -> State:
        """With the party at the spot."""
        state = super().copy_of(state)
        state.world = self._world
        if self._spot == IN_TOWN != spot_of(state):
            evolve(state, ev.LocationEnteredEvent("town", "town"))
        elif self._spot != spot_of(state):
            (dungeon_id, number), (x, y) = self._spot
            evolve(state, ev.LocationEnteredEvent("dungeon", dungeon_id, dungeon_id, number, "placed"))
            evolve(state, ev.PartyMovedEvent(x, y, state.facing, 0))
        return state

    def rolled(self) -> list[tuple[str, int]]:
        """What each die that the move chooses was for, and its sides."""
        return [(self._purpose(stream, n), sides) for stream, sides, n in self._dice_chosen]

    def _purpose(self, stream: str, n: int) -> str:
        steps = (step for batch in self.batches for step in batch if step.draws)
        match next((each.command for each in steps if each.draws and each.draws.get(stream, 0) > n), None):
            case cmd.RollFlag() as command:
                return IDLE_DIE if self.wiring.is_idle(command) else FLAG_DIE
            case cmd.RollDice():
                return stream
            case cmd.JoinParty():
                return IDLE_DIE
        return IDLE_DIE if stream == CHANCE else stream

    def _die(self, stream: str, n: int, sides: int) -> int:
        """The usual luck is the most monsters, the least roll for a flag, each chance met and each save made."""
        chosen = self._dice_chosen
        if stream == CHANCE or (stream == COUNT and not self.state.encounter):
            chosen.append((stream, sides, n))
            return min(sides, self._faces.get(len(chosen) - 1, usual_face(stream, sides)))
        if stream == SAVE and not (self.move and self.move.chutes):
            if (SAVE, sides, 0) not in chosen:  # one die stands for them all
                chosen.append((SAVE, sides, 0))
            return min(sides, self._faces.get(chosen.index((SAVE, sides, 0)), sides))
        if stream == "reaction" and sides == 6:
            return _REACTIONS[self._stance()][n % 2]
        if stream == "surprise" or (stream == "trap" and not self.chutes_due):
            return sides
        return seeded(self.state.seed)(stream, n, sides)

    def _stance(self) -> Stance:
        tactic = self._tactic
        if tactic.talks and not self.is_talking:
            return "uncertain"
        return tactic.stance or ("uncertain" if tactic.ending == "win" else "friendly")

    def wedge(self, direction: Direction) -> None:
        evolve(self.state, ev.DoorWedgedEvent(*self.state.cell, direction))

    def arrange(self, circumstances: Arrangement) -> None:
        for circumstance, is_so in circumstances.items():
            evolve(self.state, ev.FlagSetEvent(_flag_for(circumstance), is_so))

    def satisfy(self, needs: Iterable[story.Requirement]) -> None:
        self.arrange(self.wiring.circumstances_in(needs))

    def buy(self, item_id: str) -> None:
        if not self.wiring.counts_coins:
            self.execute(
                cmd.GrantCoins(self.state.living[0].id, Coins(gp=self.state.catalog.equipment[item_id].cost_gp))
            )
        super().buy(item_id)

    def pick_up(self, item_id: str) -> None:
        """With one heap, all of that item comes to the party's feet, and every other heap stays where it is."""
        if not self.wiring.has_one_heap:
            super().pick_up(item_id)
            return
        state, heap = self.state, Goods()
        for level in state.levels.values():
            heap, level.piles = sum(level.piles.values(), heap), {}
        wanted, rest = _parted(state, heap, item_id)
        state.here.piles[state.cell] = wanted
        super().pick_up(item_id)
        if rest:
            piles = next(iter(state.levels.values())).piles
            piles[0, 0] = piles.get((0, 0), Goods()) + rest

    def meet(self, monster_id: str) -> None:
        self.send(cmd.SpawnMonsters(template_id=monster_id, count_fixed=1, distance_feet=30))

    def journey_to(self, at: str) -> None:
        self.send(cmd.PlaceParty(cmd.Location("wilderness"), hex=at))

    def wait_for(self, timer: Timer) -> None:
        self.send(cmd.SetFlag(_flag_for(timer), True))


def _parted(state: State, heap: Goods, item_id: str) -> list[Goods]:
    """That item, and the others."""
    return [
        Goods(
            items=tuple(each for each in heap.items if (catalog_id(state, each.item_id) == item_id) is is_it),
            valuables=tuple(
                each for each in heap.valuables if (catalog_id(state, each.instance_id) == item_id) is is_it
            ),
        )
        for is_it in (True, False)
    ]


def usual_face(stream: str, sides: int) -> int:
    return 1 if stream in (CHANCE, FLAG_DIE) else sides
