"""Making moves in the real game, with luck on the party's side.

The referee wins the party's fights, mends its hurts, and finds and unlocks doors. Where the dice themselves must fall a
certain way, as when a chute is to spring or not, the move is tried again after a player's `stir_dice`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure import story
from delvelog.domain.base.grid import Direction, edge_at
from delvelog.domain.content.goods import Lot
from delvelog.domain.game import Game, Step
from delvelog.domain.rules.combat.encounter import PEACEFUL
from delvelog.domain.rules.creatures.figures import conditions, is_able
from delvelog.domain.rules.dungeon.treasure import PILE
from delvelog.domain.rules.places.gates import catalog_id
from delvelog.domain.rules.places.layout import UNTOUCHED, stands_open
from delvelog.domain.state import Foe, Member, State, clone
from delvelog.replay.explore.atlas import Atlas, Chute, Way, spot_of
from delvelog.replay.explore.moves import Move

SOURCE = "explore"
TRIES = 30
# Monsters whose defeat brings more of them would never let the party go.
MOST_FIGHTS = 20
HEAVIEST_PURSE = 600


class Impossible(Exception):
    """The game refuses the move, or no luck that was tried brings it off."""


class Unlucky(Exception):
    pass


class Players(ABC):
    """A subclass says how they get about, and how they come by spikes, effects and wandering monsters."""

    def __init__(self, atlas: Atlas, state: State) -> None:
        self.atlas = atlas
        self.game = Game(state)
        # Each command that was sent, with the entries that it made.
        self.batches: list[Collection[Step]] = []
        self.commands: list[cmd.Command] = []
        self._move: Move | None = None
        self._chutes: list[Chute] = []

    @property
    def state(self) -> State:
        return self.game.state

    @property
    def steps(self) -> Iterator[Step]:
        return (step for batch in self.batches for step in batch)

    @abstractmethod
    def wedge(self, direction: Direction) -> None: ...

    @abstractmethod
    def have_effects(self, kinds: Collection[str]) -> None:
        """Raise these, and end the others that the wiring asks about."""

    @abstractmethod
    def meet(self, monster_id: str) -> None: ...

    def attempt(self, move: Move, check: Callable[[], bool] = lambda: True) -> None:
        """Make a move on a copy of the state, again and again until it falls out as it should."""
        before, sent = self.state, len(self.commands)
        self._move = move
        for tried in range(TRIES * 3 ** len(move.chutes) * (20 if move.deed == "hunt" else 1)):
            self.game, self._chutes = Game(clone(before)), list(move.chutes)
            del self.commands[sent:], self.batches[sent:]
            try:
                if tried:
                    self.send(cmd.StirDice(f"luck {tried}"))
                self._do(move)
            except Unlucky:
                continue
            if not self._chutes and check():
                return
        raise Impossible

    def _do(self, move: Move) -> None:
        way = move.way
        if way and move.deed == "wedge":
            self._find(way)
            self.wedge(_direction(way))
            return
        if way and way.door:
            self._open(way, again=bool(move.chutes))
            if move.deed == "open" or spot_of(self.state) != way.start:
                return
        self.have_effects([*move.effects, *(_effects_for(way) if way and not way.door else ())])
        if way:
            self.send(way.command)
        elif move.deed == "use":
            self.send(cmd.Interact(self._anyone().id, move.thing))
        elif move.deed == "buy":
            self.buy(move.thing)
        elif move.deed == "hunt":
            self.meet(move.thing)
        elif move.deed == "hand over":
            self._hand_over(move.thing)
        elif move.deed in ("drop", "take up again"):
            self._drop(move.thing, every=move.deed == "drop")
        if move.deed in ("take", "take up again", "pick up"):
            self.send(cmd.TakeTreasure(move.thing if move.deed == "take" else PILE))

    def _find(self, way: Way) -> None:
        state, edge = self.state, edge_at(way.start[1], _direction(way))
        if state.floor.doors[edge].kind == "secret" and not state.here.doors.get(edge, UNTOUCHED).discovered:
            self.send(cmd.SetDoorState(*state.level, *state.cell, _direction(way), discovered=True, source=SOURCE))

    def _open(self, way: Way, *, again: bool) -> None:
        """With `again`, a door that stands open is shut first, if opening it is what springs a chute."""
        self._find(way)
        state, side = self.state, _direction(way)
        edge = edge_at(state.cell, side)
        door = state.floor.doors[edge]
        if stands_open(door, state.here, edge):
            springs_on_entry = self.atlas.room_chute(way.end, "enter") in self._chutes[:1]
            if not again or springs_on_entry or way.has_toll:
                return
            self.send(cmd.CloseDoor(side))
        if door.locked and not state.here.doors.get(edge, UNTOUCHED).unlocked:
            self.send(cmd.SetDoorState(*state.level, *state.cell, side, unlocked=True, source=SOURCE))
        while spot_of(state) == way.start and not stands_open(door, state.here, edge):
            self.have_effects(_effects_for(way))
            self.send(self.offered(cmd.ForceDoor if door.stuck else cmd.OpenDoor, direction=side))

    def _drop(self, item_id: str, *, every: bool) -> None:
        for member in list(self.state.party.values()):
            for lot in self._lots(member, item_id):
                self.send(cmd.DropItems(member.id, (lot.item_id,) * (min(lot.quantity, 1_000) if every else 1)))
                if not every:
                    return

    def _lots(self, member: Member, item_id: str) -> Iterator[Lot]:
        return (lot for lot in member.inventory.everything().items if catalog_id(self.state, lot.item_id) == item_id)

    def _hand_over(self, item_id: str) -> None:
        """From the first member to the second or, if the first has none, to the first."""
        first, second, *_ = living = self.state.living
        for member in living:
            lots = self._lots(member, item_id)
            if held := tuple(lot.item_id for lot in lots for _ in range(min(lot.quantity, 1_000))):
                self.send(cmd.GiveItems(member.id, (second if member is first else first).id, held))
                return

    def buy(self, item_id: str) -> None:
        self.send(self.offered(cmd.PurchaseEquipment, item_ids=(item_id,)))

    def offered(self, kind: type[cmd.Command], **fields: object) -> cmd.Command:
        """The first of the game's options with these fields."""
        for option in self.game.candidates(kind):
            fits = all(getattr(option.command, name) == value for name, value in fields.items())
            if fits and self.game.accepts(option.command):
                return option.command
        raise Impossible

    def _anyone(self) -> Member:
        return next(filter(is_able, self.state.party.values()))

    def send(self, command: cmd.Command) -> None:
        """Then see the party through whatever it brings."""
        standing = [member.id for member in self.state.living]
        steps = self._execute(command)
        for fights in range(MOST_FIGHTS + 1):
            if not self.state.encounter:
                break
            spawned = any(isinstance(step.command, cmd.SpawnMonsters | cmd.SpawnNpcParty) for step in steps)
            steps = self._fight(wanders=not (spawned or self.state.fight.area_id), last=fights == MOST_FIGHTS)
        for member_id in standing:
            if member := self.state.party.get(member_id):
                self._mend(member)

    def _execute(self, command: cmd.Command) -> Collection[Step]:
        level = self.state.level
        result = self.game.execute(command)
        if result.rejections:
            raise Impossible
        self.commands.append(command)
        self.batches.append(result.steps)
        for event in (event for step in result.steps for event in step.events):
            if isinstance(event, ev.LocationEnteredEvent) and event.dungeon_id and event.level_number:
                level = event.dungeon_id, event.level_number
            elif isinstance(event, ev.TrapSprungEvent) and (level, event.trap_ref) in self.atlas.wiring.chutes:
                if not self._chutes or (self._chutes[0].level, self._chutes[0].ref) != (level, event.trap_ref):
                    raise Unlucky
                del self._chutes[0]
        if self.state.mode == "game_over":
            raise Unlucky
        return result.steps

    def _fight(self, *, wanders: bool, last: bool) -> Collection[Step]:
        move, state = self._move, self.state
        kinds = {foe.template_id for foe in state.foes.values() if isinstance(foe, Foe)}
        if wanders or last:
            hunted = {move.thing} if move and move.deed == "hunt" and not last else set()
            beaten = kinds & self.atlas.wiring.monsters <= hunted
            return self._execute(cmd.EndEncounter(defeated=beaten, source=SOURCE))
        if not move or not move.spare:
            return self._execute(cmd.EndEncounter(defeated=True, source=SOURCE))
        if move.spare == "stay" and state.mode == "encounter" and state.fight.stance not in PEACEFUL:
            self._execute(cmd.Parley(self._anyone().id))
        leave = cmd.Evade(stay=move.spare == "stay")
        if not self.game.accepts(leave):
            raise Unlucky
        steps = self._execute(leave)
        while state.mode == "encounter" and state.fight.chase is not None:
            steps = self._execute(cmd.Wait())
        return steps

    def _mend(self, member: Member) -> None:
        if not member.current_hp:
            self._execute(cmd.ClearCondition(member.id, "dead", source=SOURCE))
        for condition in conditions(member) if member.effects else ():
            if any(each.condition == condition and not each.item_id and not each.maker for each in member.effects):
                self._execute(cmd.ClearCondition(member.id, condition, source=SOURCE))
        if member.current_hp < member.max_hp:
            self._execute(cmd.Heal(member.id, member.max_hp - member.current_hp, source=SOURCE))

    def lighten(self) -> None:
        """A party that is weighed down could not take up a key, or walk."""
        for member in self.state.living if self.state.mode == "exploring" else ():
            if member.inventory.purse.count > HEAVIEST_PURSE:
                self._execute(cmd.DropItems(member.id, coins=member.inventory.purse))


def _direction(way: Way) -> Direction:
    assert isinstance(way.command, cmd.MoveParty)
    return way.command.direction


def _effects_for(way: Way) -> list[str]:
    return [way.gate.kind] if isinstance(way.gate, story.EffectActive) else []
