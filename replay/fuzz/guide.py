"""A guide, who reads the referee's map and leads the party to what it has tried least, by players' commands alone."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from random import Random
from typing import Literal, NamedTuple

from delvelog.domain import commands as cmd
from delvelog.domain.adventure.routes import IN_TOWN, Spot
from delvelog.domain.adventure.story import HasItem
from delvelog.domain.adventure.world import World
from delvelog.domain.base.grid import LevelKey
from delvelog.domain.game import Game
from delvelog.domain.rules.creatures.encumbrance import party_rate
from delvelog.domain.rules.creatures.sides import declarers, groups_left, is_reloading
from delvelog.domain.rules.creatures.sight import is_lit
from delvelog.domain.rules.dungeon.features import uses_on_offer
from delvelog.domain.rules.dungeon.treasure import PILE
from delvelog.domain.rules.places.discoveries import features_in_sight
from delvelog.domain.rules.places.gates import CALM, catalog_id
from delvelog.domain.rules.wilderness.days import march_left
from delvelog.domain.state import TOWN, State
from delvelog.replay.fuzz.generators.choices import NoChance
from delvelog.replay.fuzz.generators.combat import warlike_round
from delvelog.replay.fuzz.generators.draws import Draw
from delvelog.replay.fuzz.generators.players import drop_things
from delvelog.replay.fuzz.ways import Way, heading_for, place_of, routes_from_the_party, ways_from

# The odds of settling for the nearest untried errand, so that games take them in different orders. They are lower
# for one that was done before the game went back, since it may be what led to the dead end.
NEAREST, NEAREST_AGAIN = 0.8, 0.3
# From this round on, it tries the other things that a party can do together, such as retreating.
STALEMATE = 8
# What it does on meeting monsters, each as often as it is listed.
AT_ODDS: tuple[type[cmd.Command], ...] = (cmd.EngageBattle,) * 6 + (cmd.Evade,) * 3 + (cmd.Parley,)
AT_PEACE: tuple[type[cmd.Command], ...] = (cmd.Parley, cmd.Parley, cmd.Evade, cmd.Evade, cmd.EngageBattle)


class Errand(NamedTuple):
    """Something to do: enter a level or an area, use a feature, empty a cache, or pick up a key from a pile."""

    kind: Literal["level", "area", "custom", "treasure_cache", "pile"]
    level: LevelKey
    name: str = ""
    use: str | None = None


# Those that are done by being there, and those of the features.
_ErrandsAt = tuple[tuple[Errand, ...], tuple[Errand, ...]]


class _FixedErrands(dict[Spot, _ErrandsAt]):
    """The cache of what the author put at each place."""


class Guide:
    def __init__(self, random: Random, state: State) -> None:
        self._draw = Draw(Random(random.getrandbits(64)))
        self._keys = _keys(state.world)
        self.tries = Counter[Errand]()
        self._ever: set[Errand] = set()
        # How often it has come nearer than ever to an untried errand.
        self.headway = 0
        # The ways at which the party has run out of tries.
        self._barred: frozenset[Way] = frozenset()
        # Whether it has barred a way, and can reach no untried errand.
        self.is_baffled = False
        self._within: tuple[Errand, ...] = ()
        self._errand: Errand | None = None
        # The next place from each place on the route to the errand, and the fewest that have been left to go.
        self._route: dict[Spot, Spot] = {}
        self._fewest = 0
        self._last_round: tuple[object, cmd.Command] | None = None
        self.notice(state)

    def copy(self) -> "Guide":
        """It shares this one's dice and all that it has ever tried, so that it doesn't repeat its choices."""
        twin = copy(self)
        twin.tries, twin._errand = self.tries.copy(), None  # noqa: SLF001
        return twin

    def notice(self, state: State) -> None:
        """Call this after every command, whoever chose it."""
        within = _fixed_errands(state, place_of(state))[0]
        for errand in within if within is not self._within else ():
            if errand not in self._within:
                self._tried(errand)
        self._within = within

    def command(self, state: State) -> cmd.Command | None:
        """None when it has nothing to suggest. It gets a fight over with, since random ones go on and on."""
        draw = self._draw
        draw.state = state
        try:
            if state.mode == "battle":
                return self._fight(state) if state.fight.round < STALEMATE else draw.option(cmd.ResolveBattleRound)
            if state.mode == "encounter":
                return draw.option(draw.one(AT_PEACE if state.fight.stance in CALM else AT_ODDS))
            return self._next(state) if state.mode in ("town", "traveling", "exploring") else None
        except NoChance:
            return None

    def _fight(self, state: State) -> cmd.Command:
        """As in the last round, while both sides stand as they did and that can still be done."""
        groups = [(each.id, each.distance_feet, each.fleeing) for each in groups_left(state)]
        lines = groups, [(each.id, is_reloading(state, each)) for each in declarers(state)]
        if not self._last_round or self._last_round[0] != lines or not Game(state).accepts(self._last_round[1]):
            self._last_round = lines, warlike_round(state)
        return self._last_round[1]

    def _next(self, state: State) -> cmd.Command:
        here = place_of(state)
        errand = self._errand = self._errand or self._choose(state)
        if (country := state.world.country) and errand.level == TOWN == state.level:
            home = country.town_hexes[country.placement.town]
            if state.outdoors or not state.is_home:
                return self._overland(state, home, cmd.EnterTown())
        if errand in self._errands(state, here):
            self._tried(errand)
            if errand.kind == "custom":
                return self._use(state, errand)
            return cmd.TakeTreasure(PILE if errand.kind == "pile" else errand.name)
        way = self._way_on(state, here) or self._reroute(state, errand)
        if not self.tries[errand] and (left := list(self._route).index(here)) < self._fewest:
            self._fewest, self.headway = left, self.headway + 1
        return self._take(state, way)

    def _overland(self, state: State, goal: str, arrival: cmd.Command) -> cmd.Command:
        if not state.outdoors:
            return cmd.SetOut()
        if state.trek.hex == goal:
            return arrival
        if not (heading := heading_for(state, goal)):
            self._errand = None
            raise NoChance
        if state.trek.afloat:
            return self._draw.option(cmd.Disembark)
        return cmd.Travel(heading) if march_left(state) else cmd.Rest("night")

    def _use(self, state: State, errand: Errand) -> cmd.Command:
        """It tries each of a feature's uses in turn, since one may offer the next. A hidden one is searched for."""
        game = Game(state)
        features = [each for each in features_in_sight(state) if each.id == errand.name]
        use_ids = [use.id or None for feature in features for use in uses_on_offer(state, feature)] or [None]
        offered = self._draw.shuffled(cmd.Interact(each, errand.name, use) for each in state.party for use in use_ids)
        uses = sorted(offered, key=lambda each: self.tries[errand._replace(use=each.use_id)])
        if not features or not (able := next(filter(game.accepts, uses), None)):
            return self._draw.option(cmd.Search)
        if able.use_id:
            use = errand._replace(use=able.use_id)
            self._errand = None if self.tries[use] else errand
            self.tries[use] += 1
        return able

    def _tried(self, errand: Errand) -> None:
        self.tries[errand] += 1
        self._ever.add(errand)
        if errand == self._errand:
            self._errand = None

    def _choose(self, state: State) -> Errand:
        """An untried one if there is any. Levers may need pulling in some order, so the rest come by chance."""
        draw, scores = self._draw, dict[Errand, float]()
        self._route, self._fewest, self.is_baffled = {}, 10**9, False
        routes = routes_from_the_party(state, self._barred)
        for place in routes:
            distance = routes.distances[place]
            for errand in self._errands(state, place):
                if errand not in scores and errand not in self._within:
                    if not self.tries[errand] and draw.chance(NEAREST_AGAIN if errand in self._ever else NEAREST):
                        self._route = {way.start: way.end for way in reversed(routes.to(place))}
                        return errand
                    whim = draw.luck.fraction() * (2 + distance / 10)
                    scores[errand] = self.tries[errand] + whim if self.tries[errand] else (errand in self._ever) / 2
        self.is_baffled = bool(self._barred) and all(self.tries[each] for each in scores)
        if not scores:
            raise NoChance
        return min(scores, key=scores.__getitem__)

    def _way_on(self, state: State, here: Spot) -> Way | None:
        ways = (way for way in ways_from(state, here) if way.end == self._route.get(here))
        return next((way for way in ways if way not in self._barred), None)

    def _reroute(self, state: State, errand: Errand) -> Way:
        """A party that has only strayed from its route is led back to it."""
        here, routes = place_of(state), routes_from_the_party(state, self._barred)
        old = {} if here in self._route else self._route
        if route := routes.to_nearest(lambda at: at in old or (at != here and errand in self._errands(state, at))):
            rest = list(old.items())[: list(old).index(route[-1].end) + 1] if route[-1].end in old else []
            self._route = dict(rest) | {way.start: way.end for way in reversed(route)}
            return route[0]
        self._errand = None
        raise NoChance

    def _take(self, state: State, way: Way) -> cmd.Command:
        draw, game = self._draw, Game(state)
        if way.start == IN_TOWN:
            if purchase := next(filter(game.accepts, _shopping(state)), None):
                return purchase
            entering, country = cmd.EnterDungeon(way.end[0][0]), state.world.country
            if not country:
                return entering
            return self._overland(state, country.placement.dungeons[entering.dungeon_id].at, entering)
        if not party_rate(state):
            return drop_things(draw)
        able = [
            command
            for command in (option.command for option in game.candidates(way.kind))
            if getattr(command, "direction", way.side) == way.side
            and getattr(command, "kind", "secret_doors") == "secret_doors"
            and game.accepts(command)
        ]
        if able:
            return draw.one(able)
        if not is_lit(state) and draw.chance(0.9):
            return draw.option(cmd.LightSource)
        self._barred |= {way}
        raise NoChance

    def _errands(self, state: State, place: Spot) -> tuple[Errand, ...]:
        (level, cell), (entries, features) = place, _fixed_errands(state, place)
        if not (known := state.levels.get(level)) or not (features or cell in known.piles):
            return entries + features
        lots = known.piles[cell].items if cell in known.piles else ()
        keys = [lot.item_id for lot in lots if catalog_id(state, lot.item_id) in self._keys]
        piles = [Errand("pile", level, f"{item_id} at {cell}") for item_id in keys]
        return (*entries, *[each for each in features if each.name not in known.emptied], *piles)


def _fixed_errands(state: State, place: Spot) -> _ErrandsAt:
    known, (level, cell) = state.world.cache(_FixedErrands), place
    if place not in known:
        if level == TOWN:
            areas, features = [], [Errand("custom", TOWN, each.id) for each in state.world.home_town.features]
        else:
            floor = state.world.floors[level]
            areas = [Errand("area", level, floor.areas[cell].id)] if cell in floor.areas else []
            here = floor.features_at(cell)
            features = [Errand(each.kind, level, each.id) for each in here if each.kind != "construction_trick"]
        known[place] = (Errand("level", level), *areas), tuple(features)
    return known[place]


def _shopping(state: State) -> Iterator[cmd.Command]:
    """Without a light, a party can neither search nor pick a lock."""
    for item_id in ("torch", "tinder_box") if state.in_town else ():
        if not any(member.inventory.count(item_id) for member in state.living):
            yield from (cmd.PurchaseEquipment(member.id, (item_id,)) for member in state.living)


def _keys(world: World) -> set[str]:
    """The author's own items, and any other that a gate asks for."""
    gates = [each.requires for level in world.levels.values() for each in level.transitions]
    gates += [edge.door.requires for level in world.levels.values() for edge in level.edges.values() if edge.door]
    asked = {need.item_id for gate in gates if gate for need in gate.needs if isinstance(need, HasItem)}
    return asked | {item.id for item in world.adventure.items}
