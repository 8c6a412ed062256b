"""Playing a line that the search found in the real game, step by step, to get commands that anyone can repeat.

A real game has a clock and its own dice, so it may leave the line. A party that plays to win then plans afresh.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.adventure.outline import Timer
from delvelog.domain.adventure.routes import Routes, Spot
from delvelog.domain.base.grid import Direction
from delvelog.domain.content.goods import GP, WORTH_CP, Coins
from delvelog.domain.content.terms import DAY, TURN
from delvelog.domain.game import Game
from delvelog.domain.rules.creatures.figures import trait
from delvelog.domain.rules.places.gates import all_hold, holds
from delvelog.domain.rules.places.layout import SPIKES
from delvelog.domain.rules.places.timers import rounds_until
from delvelog.domain.rules.story.happenings import happenings
from delvelog.domain.state import State, clone
from delvelog.replay.explore.atlas import Crossing, spot_of
from delvelog.replay.explore.luck import Arrangement, Players
from delvelog.replay.explore.marches import march
from delvelog.replay.explore.means import LIGHT, TINDER, TORCH, coin_of, sure_means
from delvelog.replay.explore.meetings import Impossible, Unlucky
from delvelog.replay.explore.moves import Move, Tactic
from delvelog.replay.explore.outlook import Outlook, carried, is_won
from delvelog.replay.explore.readings import is_easily_changed
from delvelog.replay.explore.search import PositionSearch, Trail

# For a move that needs no luck but the lack of bad luck, and for one that needs the dice to fall well.
TRIES, MORE_TRIES = 30, 400
MOST_PLANS, MOST_DETOURS, MOST_SETBACKS = 300, 300, 6
HEAVIEST_PURSE = 600
# What a way costs, in steps, if the party may be unable to take it.
DOUBTFUL = 10_000


class Diverted(Exception):
    """The real game has come to another position than the line did."""


class Performance(Players):
    def __init__(self, search: PositionSearch, opening: State) -> None:
        super().__init__(search.atlas, clone(opening), sure_means(opening))
        self._search = search
        # The last that was worked out, and after how many commands.
        self._outlook: Outlook | None = None
        self._outlook_at = 0
        self._plays_to_win = self._is_off_the_line = False
        # How often the party has failed to come to each position.
        self._setbacks = Counter[Hashable]()
        # The last timer that changed the game when the party was not waiting for it.
        self.overtaken_by: Timer | None = None

    def outlook(self) -> Outlook:
        if not self._outlook or self._outlook.state is not self.state or self._outlook_at != len(self.commands):
            self._outlook, self._outlook_at = Outlook(self.atlas, self.state), len(self.commands)
        return self._outlook

    def can_win(self) -> bool:
        return self._search.can_win(self._search.position_of(self.state))

    def win(self, line: Sequence[Trail]) -> None:
        """Raises `Impossible`."""
        self._plays_to_win = True
        self._stock_up(line)
        for _ in range(MOST_PLANS):
            with suppress(Diverted):
                self._follow(line)
            if is_won(self.state):
                return
            if not (line := self._search.line_to_win(self._search.position_of(self.state)) or []):
                break
        raise Impossible

    def play(self, line: Sequence[Trail]) -> None:
        """Make these moves, come what may. Raises `Impossible`."""
        self._stock_up(line)
        self._follow(line)

    def _stock_up(self, line: Sequence[Trail]) -> None:
        """With the coins that the line's own purchases and prices leave."""
        wanted = {SPIKES: sum(each.move.deed == "wedge" for each in line)}
        if story.EffectActive(LIGHT) in self.wiring.circumstances:
            wanted |= {TINDER: 1, TORCH: 2 * len(line)}
        shop, moves = self.state.catalog.equipment, [each.move for each in line]
        owed = sum(GP * shop[each.thing].cost_gp for each in moves if each.deed == "buy")
        owed += sum(each.offer.price.value_cp for each in moves if each.offer)
        for item_id, count in wanted.items():
            with suppress(Impossible):
                while carried(self.state)[item_id] < count:
                    if 0 <= coin_of(self.state) - owed < GP * shop[item_id].cost_gp:
                        break
                    self.buy(item_id)

    def buy_kit(self, item_ids: Iterable[str]) -> None:
        """Each that the party lacks and can pay for."""
        for item_id in item_ids:
            with suppress(Impossible):
                if item_id not in carried(self.state):
                    self.buy(item_id)
        self.means = sure_means(self.state)

    def _follow(self, line: Sequence[Trail]) -> None:
        for each in line:
            self.walk(each.move.spot)
            self._make(each)
            self._lighten()
            outlook = self._search.position_of(self.state).outlook if self.wiring.counts_coins else self.outlook()
            if outlook.story != each.story or (self._plays_to_win and outlook.money != each.money):
                self._leave_the_line()

    def _leave_the_line(self) -> None:
        if self._plays_to_win:
            raise Diverted
        self._is_off_the_line = True

    def _make(self, line: Trail) -> None:
        move, sent = line.move, len(self.batches)
        circumstances = {
            each: self.wiring.circumstances[each] != (each in move.circumstances) for each in line.upshot.asked
        }
        gifts = {each.owner.id for each in self.wiring.givers}.intersection(
            () if self._plays_to_win else line.upshot.fired
        )

        def went_to_plan() -> bool:
            if self._is_off_the_line or self._was_overtaken(sent, move.timer):
                return True
            fired = (each.trigger_id for each in self.events_since(sent) if isinstance(each, ev.TriggerFiredEvent))
            return self.outlook().story == line.story and gifts.issubset(fired)

        def went_well_enough() -> bool:
            return went_to_plan() or self.can_win()

        needs_luck = line.upshot.rolled or move.tactic != Tactic() or move.deed == "hunt"
        try:
            self._attempt_warily(
                move, circumstances, went_to_plan, MORE_TRIES if needs_luck and not self._plays_to_win else TRIES
            )
        except Unlucky:
            self._setbacks[line.story] += 1
            is_out_of_reach = any(
                holds(self.state, each) != is_wanted and not is_easily_changed(each)
                for each, is_wanted in circumstances.items()
            )
            if (
                not self._plays_to_win
                or is_out_of_reach
                or self._setbacks[line.story] > (MOST_SETBACKS if needs_luck else 1)
            ):
                raise
            self.attempt(move, circumstances, went_well_enough, MORE_TRIES)

    def _attempt_warily(self, move: Move, circumstances: Arrangement, check: Callable[[], bool], tries: int) -> None:
        """If a trap has spoilt every try, a party that plays to win makes that trap safe, and plans afresh."""
        self.sprung = None
        try:
            self.attempt(move, circumstances, check, tries)
        except Unlucky:
            if not (self.sprung and self._plays_to_win):
                raise
            with suppress(Impossible):
                foil = Move("foil", move.spot, move.where, thing=self.sprung)
                self.attempt(foil, {story.EffectActive(LIGHT): True}, lambda: True, MORE_TRIES)
                raise Diverted from None
            self.move = move
            raise

    def begin_try(self) -> None:
        self._search.clock.check()
        super().begin_try()

    def _timers_since(self, sent: int) -> Iterator[Timer]:
        marks = (each for each in self.events_since(sent) if isinstance(each, ev.DawnDuskEvent | ev.TimeElapsedEvent))
        return (each for mark in marks for each in happenings(self.state, mark) if isinstance(each, Timer))

    def _was_overtaken(self, sent: int, awaited: Timer | None = None) -> bool:
        for timer in self._timers_since(sent) if self.wiring.timers else ():
            if timer != awaited and self.wiring.live(self.wiring.waiting.get(timer, ())):
                self.overtaken_by = timer
                return True
        return False

    def walk(self, goal: Spot) -> None:
        """If the clock has shut the way, the party waits a while for it to open."""
        for _ in range(MOST_DETOURS):
            outlook = self.outlook()
            route = self._route(outlook, goal)
            if route is None and self._is_off_the_line and self.wiring.timers:
                self.send(cmd.Rest("turn"))
            elif route is None:
                break
            elif self._walks_freely(outlook, route) or all(self._step(outlook, way) for way in route):
                return
            else:
                self._leave_the_line()
        raise Impossible

    def _walks_freely(self, outlook: Outlook, route: list[Crossing]) -> bool:
        """Most walks change nothing, and need no copy of the state for each step. Any other is taken back."""
        if len(route) < 2:
            return False
        sent = len(self.commands)
        with suppress(Impossible):
            walk = Move("walk", outlook.spot, route[0].where, route=tuple(route))
            self.attempt(walk, {}, lambda: self._is_unchanged(outlook, sent), 1)
            self._lighten()
            return True
        return False

    def _is_unchanged(self, outlook: Outlook, sent: int) -> bool:
        return all(len(batch) == 1 for batch in self.batches[sent:]) or self.outlook().facts == outlook.facts

    def _step(self, outlook: Outlook, way: Crossing) -> bool:
        """Says whether all is still as it was."""
        sent = len(self.commands)

        def is_as_it_was() -> bool:
            return spot_of(self.state) == way.end and self._is_unchanged(outlook, sent)

        self._attempt_warily(
            Move("go", way.start, way.where, way), {}, lambda: is_as_it_was() or self._was_overtaken(sent), TRIES
        )
        is_unchanged = is_as_it_was()
        self._lighten()
        return is_unchanged

    def _route(self, outlook: Outlook, goal: Spot) -> list[Crossing] | None:
        def plain_ways(spot: Spot) -> Iterator[tuple[Crossing, Spot, int]]:
            ways = (way for way in self.atlas.ways(spot) if self.atlas.is_inside(way) or outlook.is_plain(way))
            return ((way, way.end, DOUBTFUL if self._is_doubtful(way) else 1) for way in ways)

        return Routes([outlook.spot], plain_ways).to_nearest(goal.__eq__)

    def _is_doubtful(self, way: Crossing) -> bool:
        door = self.state.world.floors[way.door[0]].doors[way.door[1]] if way.door else None
        if door and (
            (door.locked and not self.means.picks_locks) or (door.wizard_lock_level and not self.means.knocks)
        ):
            return True
        return bool(way.chutes) or not all_hold(self.state, way.needs)

    def buy(self, item_id: str) -> None:
        """If no one purse is enough, the party pools its coins."""
        buyer, *others = self.state.living
        price = GP * self.state.catalog.equipment[item_id].cost_gp
        if max(each.inventory.purse.value_cp for each in self.state.living) < price <= coin_of(self.state):
            for each in (each for each in others if each.inventory.purse.count):
                self.send(cmd.GiveItems(each.id, buyer.id, coins=each.inventory.purse))
        super().buy(item_id)

    def wedge(self, direction: Direction) -> None:
        self.send(cmd.WedgeDoor(direction))

    def satisfy(self, needs: Iterable[story.Requirement]) -> None:
        self.arrange(self.wiring.circumstances_in(each for each in needs if not holds(self.state, each)))

    def arrange(self, circumstances: Arrangement) -> None:
        """The hour comes first, since a torch burns down."""
        for circumstance, is_wanted in sorted(
            circumstances.items(), key=lambda each: each[0] != story.TimeOfDay("day")
        ):
            for _ in range(DAY // TURN):
                if holds(self.state, circumstance) == is_wanted or not (
                    command := self._towards(circumstance, is_wanted)
                ):
                    break
                self.send(command)

    def _towards(self, circumstance: story.Alternative, is_wanted: bool) -> cmd.Command | None:
        if isinstance(circumstance, story.TimeOfDay):
            return cmd.Rest("turn")
        if not isinstance(circumstance, story.EffectActive):
            return None
        if circumstance.kind == LIGHT and not is_wanted:
            return next((cmd.ExtinguishSource(each.id) for each in self.state.living if trait(each, "flame")), None)
        if circumstance.kind == LIGHT:
            with suppress(Impossible):
                return self.offered(cmd.LightSource, item_id=TORCH)
        for option in self.game.options(kinds=(cmd.EquipItem, cmd.CastSpell, cmd.UseItem)) if is_wanted else ():
            trial = Game(clone(self.state))
            trial.execute(option.command)
            if holds(trial.state, circumstance):
                return option.command
        return None

    def meet(self, monster_id: str) -> None:
        self.send(cmd.Rest("day"))
        if not is_won(self.state) and not any(self.is_quarry(monster_id, each) for each in self.met):
            raise Unlucky

    def journey_to(self, at: str) -> None:
        march(self, at, self._search.clock.check)

    def wait_for(self, timer: Timer) -> None:
        """Or until another timer changes the game."""
        while True:
            self._search.clock.check()
            sent, left = len(self.batches), rounds_until(self.state, timer)
            if left is None:
                raise Impossible
            self.send(cmd.Rest("day" if left > DAY and len(self.wiring.timers) == 1 else "turn"))
            if timer in self._timers_since(sent) or (self._plays_to_win and self._was_overtaken(sent)):
                return

    def _lighten(self) -> None:
        """A party that is weighed down could not take up a key, or walk. It drops the coins that it can spare."""
        for member in self.state.living if self.state.mode == "exploring" else ():
            if (purse := member.inventory.purse).count <= HEAVIEST_PURSE:
                continue
            dropped = Coins()
            for coin in reversed(WORTH_CP):
                dropped += Coins(**{coin: min(getattr(purse, coin), purse.count - dropped.count - HEAVIEST_PURSE)})
            if coin_of(self.state) - dropped.value_cp >= 2 * self.wiring.outlay:
                self.execute(cmd.DropItems(member.id, coins=dropped))
