"""Playing a line that the search found in the real game, step by step, to get commands that anyone can repeat."""

from collections.abc import Collection, Iterator, Sequence

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.routes import Routes, Spot
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import Direction
from delvelog.domain.content.vocabulary import lastings_of
from delvelog.domain.game import Game
from delvelog.domain.rules.creatures.figures import trait
from delvelog.domain.rules.dungeon.doors import SPIKES
from delvelog.domain.state import State, clone
from delvelog.replay.explore.atlas import Atlas, Way, spot_of
from delvelog.replay.explore.luck import Impossible, Players, Unlucky
from delvelog.replay.explore.moves import Move
from delvelog.replay.explore.outlook import Outlook, carried
from delvelog.replay.explore.search import Clock, Line
from delvelog.replay.explore.wiring import trap_conditions

TORCH, TINDER, LIGHT = "torch", "tinder_box", "light"
HARDSHIPS = ("fatigue", "exhaustion", "deprivation")


class Performance(Players):
    def __init__(self, atlas: Atlas, opening: State, effects: Collection[str], clock: Clock) -> None:
        super().__init__(atlas, clone(opening))
        self._effects, self._clock = effects, clock

    def outlook(self) -> Outlook:
        return Outlook(self.atlas, self.state, self._effects)

    def stock_up(self, line: Sequence[Line]) -> None:
        wanted = {SPIKES: sum(each.move.deed == "wedge" for each in line)}
        if LIGHT in self.atlas.wiring.all_effects:
            wanted |= {TINDER: 1, TORCH: 2 * len(line)}
        for item_id, count in wanted.items():
            while carried(self.state)[item_id] < count:
                self.buy(item_id)

    def follow(self, line: Sequence[Line]) -> None:
        """Raises `Impossible` if the real game ever fails to come out as the search said."""
        outlook = self.outlook()
        for each in line:
            self.walk(outlook, each.move.spot)
            self.attempt(each.move, lambda: self.outlook().key == each.key)  # noqa: B023 (it is called at once)
            self.lighten()
            outlook = self.outlook()

    def walk(self, outlook: Outlook, goal: Spot) -> None:
        for way in self._route(outlook, goal):
            self._clock.check()
            sent = len(self.commands)

            def arrived(way: Way = way, sent: int = sent) -> bool:
                set_off = any(len(batch) > 1 for batch in self.batches[sent:])
                return spot_of(self.state) == way.end and (not set_off or self.outlook().facts == outlook.facts)

            self.attempt(Move("go", way.start, way.where, way), arrived)
            self.lighten()

    def _route(self, outlook: Outlook, goal: Spot) -> list[Way]:
        def plain_ways(spot: Spot) -> Iterator[tuple[Way, Spot, int]]:
            return (
                (way, way.end, 1) for way in self.atlas.ways(spot) if self.atlas.is_inside(way) or outlook.is_plain(way)
            )

        route = Routes([outlook.spot], plain_ways).to_nearest(goal.__eq__)
        if route is None:
            raise Impossible
        return route

    def wedge(self, direction: Direction) -> None:
        self.send(cmd.WedgeDoor(direction))

    def have_effects(self, kinds: Collection[str]) -> None:
        if LIGHT in self.atlas.wiring.effects and LIGHT not in kinds:
            for member in self.state.living:
                if trait(member, "flame"):
                    self.send(cmd.ExtinguishSource(member.id))
        for kind in kinds:
            while not _has_effect(self.state, kind):
                self.send(self._raising(kind))

    def _raising(self, kind: str) -> cmd.Command:
        if kind == LIGHT:
            return self.offered(cmd.LightSource, item_id=TORCH)
        for option in self.game.options(kinds=(cmd.EquipItem, cmd.CastSpell, cmd.UseItem)):
            trial = Game(clone(self.state))
            trial.execute(option.command)
            if _has_effect(trial.state, kind):
                return option.command
        raise Impossible

    def meet(self, monster_id: str) -> None:
        sent = len(self.batches)
        self.send(cmd.Rest("day"))
        events = [event for batch in self.batches[sent:] for step in batch for event in step.events]
        if not any(isinstance(each, ev.MonsterDefeatedEvent) and each.template_id == monster_id for each in events):
            raise Unlucky


def _has_effect(state: State, kind: str) -> bool:
    return any(effect.kind == kind for member in state.party.values() for effect in member.effects)


def effects_on_offer(world: World) -> set[str]:
    """The kinds of effect that a light, a spell, a magic item, a monster, a trap or hardship can lay on a member."""
    return {LIGHT, *HARDSHIPS, *trap_conditions(world), *(each.kind for each in lastings_of(world.catalog))}
