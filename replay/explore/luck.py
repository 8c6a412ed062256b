"""Making moves in the real game, with luck on the party's side.

The referee wins the party's fights, mends its hurts, and finds and unlocks what the party could. Where the dice must
fall a certain way, as when a chute is to spring or not, the move is tried again after a player's `stir_dice`.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.adventure.outline import Timer
from delvelog.domain.base.dice import Dice
from delvelog.domain.base.grid import Direction, edge_at
from delvelog.domain.game import Game, Step
from delvelog.domain.rules.creatures.figures import conditions, is_able
from delvelog.domain.rules.dungeon.treasure import PILE
from delvelog.domain.rules.places.discoveries import way_ref
from delvelog.domain.rules.places.gates import catalog_id, held_as
from delvelog.domain.rules.places.layout import UNTOUCHED, edge_effects, stands_open, wizard_lock
from delvelog.domain.rules.play import Refusal
from delvelog.domain.state import Foe, Member, State, clone
from delvelog.replay.explore.atlas import Atlas, Chute, Crossing, spot_of
from delvelog.replay.explore.means import Means
from delvelog.replay.explore.meetings import SOURCE, Impossible, Perished, Rebuffed, Tactician, Unlucky
from delvelog.replay.explore.moves import Move
from delvelog.replay.explore.outlook import carried

# Monsters whose defeat brings more of them would never let the party go.
MOST_FIGHTS = 20

# Whether each is to hold.
Arrangement = Mapping[story.Alternative, bool]


class Players(ABC):
    """A subclass says how they come by spikes, circumstances, wandering monsters, journeys and the passing of time."""

    def __init__(self, atlas: Atlas, state: State, means: Means, dice: Dice | None = None) -> None:
        self.atlas, self.wiring, self.means, self._dice = atlas, atlas.wiring, means, dice
        self.game = Game(state)
        # Each command that was sent, with the entries that it made.
        self.batches: list[Sequence[Step]] = []
        self.commands: list[cmd.Command] = []
        # The monsters of each fight that the last move was meant to bring.
        self.met: list[Counter[str]] = []
        self.move: Move | None = None
        self.chutes_due: list[Chute] = []
        self.is_talking = self._is_trying = False
        # The last trap that sprang when it was not meant to.
        self.sprung: str | None = None

    @property
    def state(self) -> State:
        return self.game.state

    def events_since(self, sent: int) -> Iterator[ev.Event]:
        return (event for batch in self.batches[sent:] for step in batch for event in step.events)

    @abstractmethod
    def wedge(self, direction: Direction) -> None: ...

    @abstractmethod
    def arrange(self, circumstances: Arrangement) -> None:
        """As far as it can."""

    @abstractmethod
    def satisfy(self, needs: Iterable[story.Requirement]) -> None:
        """Arrange the circumstances that these ask for."""

    @abstractmethod
    def meet(self, monster_id: str) -> None: ...

    @abstractmethod
    def wait_for(self, timer: Timer) -> None: ...

    @abstractmethod
    def journey_to(self, at: str) -> None:
        """From a town or from outdoors, to outdoors in that hex."""

    def copy_of(self, state: State) -> State:
        """For one try."""
        return clone(state)

    def begin_try(self) -> None:
        self.met, self.is_talking = [], False

    def attempt(self, move: Move, circumstances: Arrangement, check: Callable[[], bool], tries: int) -> None:
        """Make a move on a copy of the state, again and again until it falls out as it should; or change nothing."""
        before, sent, fatal = self.game, len(self.commands), list[ev.Event]()
        self.move, self._is_trying = move, True
        try:
            for tried in range(tries * 3 ** len(move.chutes)):
                self.game, self.chutes_due = Game(self.copy_of(before.state), self._dice), list(move.chutes)
                del self.commands[sent:], self.batches[sent:]
                self.begin_try()
                if self._comes_off(move, circumstances, tried) and check():
                    return
                if self.state.mode == "game_over":
                    fatal = list(self.events_since(sent))
            raise Perished(fatal) if fatal else Unlucky
        except Impossible:
            self.game = before
            del self.commands[sent:], self.batches[sent:]
            raise
        finally:
            self._is_trying = False

    def _comes_off(self, move: Move, circumstances: Arrangement, tried: int) -> bool:
        try:
            if tried:
                self.send(cmd.StirDice(f"luck {tried}"))
            self._do(move, circumstances)
        except Unlucky as error:
            if isinstance(error, Rebuffed) and self._dice:  # the reactions were chosen, so no other try would differ
                raise
            return False
        return not self.chutes_due

    def _do(self, move: Move, circumstances: Arrangement) -> None:
        way = move.way
        if way and move.deed == "wedge":
            self._find_door(way)
            self.wedge(_direction(way))
            return
        if way and way.door:
            self._open(way, again=bool(move.chutes))
            if move.deed == "open" or spot_of(self.state) != way.start:
                return
        self.arrange(circumstances)
        match move.deed:
            case _ if way:
                self._go(way)
            case "use" | "take":
                self._handle(move)
            case "buy":
                self.buy(move.thing)
            case "sell":
                self._sell(move.thing)
            case "hunt":
                self.meet(move.thing)
            case "wait" if move.timer:
                self.wait_for(move.timer)
            case "hand over":
                self._hand_over(move.thing)
            case "drop":
                self._drop(move.thing, move.keeps)
            case "take up again":
                self._drop(move.thing, carried(self.state)[move.thing] - 1)
                self.pick_up(move.thing)
            case "pick up":
                self.pick_up(move.thing)
            case "approach":
                self.send(cmd.Approach())
            case "walk":
                self._stride(move.route)
            case "foil":
                self._foil(move.thing)
            case "leave behind":
                self.send(cmd.LeaveBehind(move.thing))
                if self.game.accepts(cmd.Rejoin(move.thing)):
                    self.send(cmd.Rejoin(move.thing))

    def _stride(self, route: Iterable[Crossing]) -> None:
        for way in route:
            self._do(Move("go", way.start, way.where, way), {})
            if spot_of(self.state) != way.end:
                raise Unlucky

    def pick_up(self, item_id: str) -> None:
        self.send(cmd.TakeTreasure(PILE))

    def _foil(self, trap_ref: str) -> None:
        """A room's trap is safe once it is found. A thief must also remove a cache's."""
        kind, _, name = trap_ref.partition(":")
        if kind == "area":
            self.send(self.offered(cmd.Search, kind="room_traps"))
        else:
            thieves = (each.id for each in self.able() if self.game.accepts(cmd.InspectTreasure(each.id, name)))
            if not (thief := next(thieves, None)):
                raise Impossible
            self.send(cmd.InspectTreasure(thief, name))
            if trap_ref in self.state.here.traps:
                self.send(cmd.RemoveTreasureTrap(thief, name))
        if self.state.here.traps.get(trap_ref) != ("found" if kind == "area" else "gone"):
            raise Unlucky

    def _go(self, way: Crossing) -> None:
        if not way.door:
            self.satisfy(way.needs)
        if way.hidden and way_ref(way.hidden) not in self.state.here.uncovered:
            self._find(cmd.SetHiddenState(*way.start[0], True, None, *way.start[1], way.hidden.side, source=SOURCE))
        sent = len(self.batches)
        self._cross(way.command)
        has_met = any(isinstance(each, ev.EncounterEndedEvent) for each in self.events_since(sent))
        if way.lair and not has_met and self.game.accepts(cmd.Approach()):  # its monsters were left calm
            self.send(cmd.Approach())

    def _cross(self, command: cmd.Command) -> None:
        """In a setting, the road between the town and a dungeon is a journey."""
        country = self.state.world.country if self.state.mode != "victory" else None
        if country and isinstance(command, cmd.EnterDungeon):
            self.journey_to(country.placement.dungeons[command.dungeon_id].at)
        elif country and isinstance(command, cmd.TravelToTown):
            self.send(cmd.LeaveDungeon())
            self.journey_to(country.town_hexes[country.placement.town])
            command = cmd.EnterTown()
        self.send(command)

    def _handle(self, move: Move) -> None:
        state = self.state
        feature = self.wiring.outline.fixtures[state.level, move.thing].feature
        self.satisfy(move.offer.needs if move.offer else feature.shown_when)
        if feature.hidden and f"cache:{feature.id}" not in state.here.uncovered:
            self._find(cmd.SetHiddenState(*state.level, True, feature.id, source=SOURCE))
        if not move.offer:
            self.send(cmd.TakeTreasure(feature.id))
        else:
            self.send(cmd.Interact(self.able()[0].id, feature.id, (move.offer.use and move.offer.use.id) or None))

    def _find(self, command: cmd.Command) -> None:
        if not self.means.searches:
            raise Impossible
        self.send(command)

    def _find_door(self, way: Crossing) -> None:
        state, edge = self.state, edge_at(way.start[1], _direction(way))
        if state.floor.doors[edge].kind == "secret" and not state.here.doors.get(edge, UNTOUCHED).discovered:
            self._find(cmd.SetDoorState(*state.level, *state.cell, _direction(way), discovered=True, source=SOURCE))

    def _open(self, way: Crossing, *, again: bool) -> None:
        """With `again`, a door that stands open is shut first, if opening it is what springs a chute."""
        self._find_door(way)
        state, side = self.state, _direction(way)
        edge = edge_at(state.cell, side)
        door, place = state.floor.doors[edge], (*state.level, *state.cell, side)
        if stands_open(door, state.here, edge):
            springs_later = self.atlas.door_chutes(way.start, way.end).isdisjoint(self.chutes_due[:1])
            if not again or springs_later or way.tolls:
                return
            self.send(cmd.CloseDoor(side))
        if self.means.picks_locks and door.locked and not state.here.doors.get(edge, UNTOUCHED).unlocked:
            self.send(cmd.SetDoorState(*place, unlocked=True, source=SOURCE))
        if self.means.knocks and wizard_lock(state, door, edge):
            self.send(cmd.SetDoorState(*place, wizard_lock_level=0, source=SOURCE))
        while any(each.ends_at for each in edge_effects(state, state.cell, side, "held")):
            self.send(cmd.Rest("turn"))
        while spot_of(state) == way.start and not stands_open(door, state.here, edge):
            self.satisfy(way.needs)
            self.send(
                cmd.OpenDoor(side)
                if self.game.accepts(cmd.OpenDoor(side))
                else self.offered(cmd.ForceDoor, direction=side)
            )

    def _held(self, member: Member, item_id: str) -> tuple[str, ...]:
        """One id for each that it has."""
        counts = {each: member.inventory.count(each) or 1 for each in held_as(self.state, member, item_id)}
        return tuple(each for each, count in counts.items() for _ in range(count))[:1_000]

    def _drop(self, item_id: str, keeps: int) -> None:
        spare = carried(self.state)[item_id] - keeps
        for member in list(self.state.party.values()):
            if held := self._held(member, item_id)[:spare]:
                self.send(cmd.DropItems(member.id, held))
                spare -= len(held)

    def _hand_over(self, item_id: str) -> None:
        """From the first member to the second or, if the first has none, to the first."""
        first, second, *_ = living = self.state.living
        for member in living:
            if held := self._held(member, item_id):
                self.send(cmd.GiveItems(member.id, (second if member is first else first).id, held))
                return

    def _sell(self, name: str) -> None:
        """With no name, all the valuables that the wiring doesn't know."""
        gems = (gem.instance_id for each in self.state.party.values() for gem in each.inventory.valuables)
        names = {each: catalog_id(self.state, each) for each in gems}
        if sold := [each for each in names if (names[each] == name if name else names[each] not in self.wiring.items)]:
            self.send(cmd.SellTreasure(tuple(sold[: 1 if name else 1_000])))

    def buy(self, item_id: str) -> None:
        self.send(self.offered(cmd.PurchaseEquipment, item_ids=(item_id,)))

    def offered(self, kind: type[cmd.Command], /, **fields: object) -> cmd.Command:
        """The first of the game's options with these fields."""
        for option in self.game.candidates(kind):
            fits = all(getattr(option.command, name) == value for name, value in fields.items())
            if fits and self.game.accepts(option.command):
                return option.command
        raise Impossible

    def able(self) -> list[Member]:
        if able := list(filter(is_able, self.state.party.values())):
            return able
        raise Unlucky

    def send(self, command: cmd.Command) -> None:
        """Then see the party through whatever it brings."""
        standing, sent = [member.id for member in self.state.living if not self._is_lost(member.id)], len(self.batches)
        self.execute(command)
        for fights in range(MOST_FIGHTS + 1):
            if not self.state.encounter:
                break
            steps, sent = [step for batch in self.batches[sent:] for step in batch], len(self.batches)
            spawned = any(isinstance(step.command, cmd.SpawnMonsters | cmd.SpawnNpcParty) for step in steps)
            self._fight(wanders=not (spawned or self.state.fight.area_id), last=fights == MOST_FIGHTS)
        for member_id in standing:
            if (member := self.state.party.get(member_id)) and (member.effects or member.current_hp < member.max_hp):
                self._mend(member)

    def execute(self, command: cmd.Command) -> None:
        level = self.state.level
        self.batches.append(self._steps_of(command))
        self.commands.append(command)
        falling: Chute | None = None
        for event in self.events_since(-1):
            if isinstance(event, ev.LocationEnteredEvent) and event.dungeon_id and event.level_number:
                level = event.dungeon_id, event.level_number
            elif isinstance(event, ev.PartyMovedEvent) and falling and (level, (event.x, event.y)) == falling.end:
                falling = None
            elif isinstance(event, ev.TrapSprungEvent):
                if self.chutes_due and (self.chutes_due[0].level, self.chutes_due[0].ref) == (level, event.trap_ref):
                    falling = self.chutes_due.pop(0)
                    continue
                self.sprung = event.trap_ref
                if (level, event.trap_ref) in self.wiring.chutes:
                    raise Unlucky
            elif isinstance(event, ev.DeathEvent) and self._is_mourned(event.target_id):
                raise Unlucky
        if falling or self.state.mode == "game_over":  # a save has kept it from the chute
            raise Unlucky

    def _steps_of(self, command: cmd.Command) -> Sequence[Step]:
        """A try is made on a copy that a refusal discards, so it needs no savepoint."""
        with suppress(Refusal):
            if steps := self.game.play_all([command]) if self._is_trying else self.game.execute(command).steps:
                return steps
        raise Impossible

    def is_quarry(self, monster_id: str, met: Counter[str]) -> bool:
        """One that the wiring doesn't name stands for any."""
        return monster_id in met or monster_id not in self.wiring.monsters

    def _is_mourned(self, creature_id: str) -> bool:
        """Whether the wiring would notice a death that the move doesn't mean."""
        return self.wiring.minds_deaths and creature_id in self.state.party and not self._is_lost(creature_id)

    def _is_lost(self, member_id: str) -> bool:
        """Whether the move means that member to fall."""
        return self.move is not None and self.move.tactic.loses == member_id

    def _fight(self, *, wanders: bool, last: bool) -> None:
        move, state = self.move, self.state
        foes = [foe for foe in state.foes.values() if isinstance(foe, Foe) and foe.current_hp]
        kinds = Counter(foe.template_id for foe in foes)
        if not move or last or (wanders and not (move.deed == "hunt" and self.is_quarry(move.thing, kinds))):
            self.execute(cmd.EndEncounter(defeated=self.wiring.monsters.isdisjoint(kinds), source=SOURCE))
            return
        self.met.append(kinds)
        Tactician(self, move.tactic).see_through(foes)

    def _mend(self, member: Member) -> None:
        if "dead" in conditions(member):
            self.execute(cmd.ClearCondition(member.id, "dead", source=SOURCE))
        if member.current_hp < member.max_hp:
            self.execute(cmd.Heal(member.id, member.max_hp - member.current_hp, source=SOURCE))
        for condition in conditions(member) if member.effects else ():
            if any(each.condition == condition and not each.item_id and not each.maker for each in member.effects):
                self.execute(cmd.ClearCondition(member.id, condition, source=SOURCE))


def _direction(way: Crossing) -> Direction:
    assert isinstance(way.command, cmd.MoveParty)
    return way.command.direction
