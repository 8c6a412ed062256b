"""A session on trial: every command sent to it is held to the engine's promises."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from random import Random
from typing import cast

import msgspec
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.world import World
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.character import Character
from delvelog.domain.content.ruleset import Ruleset
from delvelog.domain.entry import Entry, StartSession
from delvelog.domain.game import Game
from delvelog.domain.state import State, clone, dump, fold, opening
from delvelog.domain.state.model import Past
from delvelog.domain.state.past import Archive
from delvelog.projections.guesses import refusal_of_guesses
from delvelog.projections.narration import Narrator
from delvelog.projections.seat import guarded, retell, seat_options, tries_the_unknown
from delvelog.projections.treasure import TreasureProjection
from delvelog.projections.views import player_view
from delvelog.replay import verify
from delvelog.replay.diffing import changes
from delvelog.replay.fuzzing.blinding import Blindfold, reloaded, swap_the_unidentified
from delvelog.replay.fuzzing.drawing import SECRET
from delvelog.replay.fuzzing.earnings import Earnings
from delvelog.replay.history import PLAYERS_PROJECTIONS, PROJECTIONS
from delvelog.testing.undoing import Memory, readings

# A host's own check, which fails by raising.
Invariant = Callable[[delvelog.Session], object]

# Their `character_id` is the one acted upon, who may well be dead.
_DONE_TO = ("dismiss_retainer", "purchase_healing", "take_from_body")

# Listing the options twice costs as much as twenty commands.
OPTIONS_STRIDE = 50

UNDO = "an undo restores every reading"

_encode = msgspec.json.Encoder().encode


class Broken(AssertionError):
    def __init__(self, promise: str, detail: str) -> None:
        super().__init__(f"{promise}: {detail}")
        self.promise, self.detail = promise, detail


class Table(Frozen):
    """All that a game starts from."""

    adventure: Adventure
    party: tuple[Character, ...]
    ruleset: Ruleset
    seed: int


class Reach(msgspec.Struct):
    """How often each type of command was accepted, and each event and rejection seen."""

    games: int = 0
    sent: int = 0
    commands: Counter[str] = msgspec.field(default_factory=Counter)
    events: Counter[str] = msgspec.field(default_factory=Counter)
    rejections: Counter[str] = msgspec.field(default_factory=Counter)

    def add(self, more: "Reach") -> None:
        self.games += more.games
        self.sent += more.sent
        self.commands.update(more.commands)
        self.events.update(more.events)
        self.rejections.update(more.rejections)


class Trial:
    """Raises `Broken`. The dearer checks are made at every `stride` commands, and lasting faults wait for them."""

    def __init__(self, table: Table, invariants: Sequence[Invariant] = (), stride: int = 1) -> None:
        self._engine = delvelog.open("memory://", clock=lambda: datetime(2000, 1, 1))
        self._invariants, self._stride = invariants, stride
        self.session = self._engine.start("trial", table.adventure, table.party, seed=table.seed, ruleset=table.ruleset)
        self.seat = self.session.player("player")
        self.reach = Reach(games=1)
        self.broken = False
        start = opening(cast(StartSession, next(self.session.log()).command))
        self._folded = clone(start)
        self._folded.past = Archive(lambda seq: clone(start), self.session._entries)
        self._narrator, self._blindfold, self._memory = Narrator(), Blindfold(), Memory()
        self._open_books()

    @property
    def state(self) -> State:
        return self.session._read(None, lambda state: state)

    def send(self, command: cmd.Command, *, closely: bool = False) -> delvelog.Receipt:
        """A player's command goes through a seat."""
        self.reach.sent += 1
        thoroughly, is_undo = closely, isinstance(command, cmd.Undo)
        with_options = closely or self.reach.sent % OPTIONS_STRIDE == 0
        closely |= self.reach.sent % self._stride == 0
        by_seat = isinstance(command, cmd.PlayerCommand) and not command.source
        with self.promising("nothing raises"):
            if is_undo:
                self.inspect()  # what it takes back is on trial too
            state = self.state
            self._memory.keep(state.seq, before := dump(state))
            twin = replace(reloaded(state), past=state.past) if closely else None
            receipt = (self.seat if by_seat else self.session).execute(command)
            if receipt.accepted:
                self.reach.commands[command.command_type] += 1
            else:
                self._check_refusal(receipt, before)
            if is_undo and receipt.accepted:
                self._check_undo(thoroughly)
            if by_seat:
                self._keeps_secrets("a receipt", receipt)
                if twin or (receipt.rejections and receipt.rejections[0].code != "session.command.wrong_mode"):
                    self._check_answer(twin or state, command, receipt)
            if twin:
                self._check_twin(twin, command)
                self.inspect()
            if with_options:
                self._check_options(self.state)
        for invariant in self._invariants:
            with self.promising(getattr(invariant, "__name__", "the host's invariant")):
                invariant(self.session)
        return receipt

    def inspect(self) -> None:
        """Read the entries since the last inspection, and hold the state against them."""
        state, entries = self.state, list(self.session.log(self._folded.seq))
        fold(self._folded, entries)
        _agree("live and rebuilt states agree", state, self._folded)
        for entry in entries:
            for event in entry.events:
                self.reach.events[event.code] += 1
                self._narrator(event)
        if any(isinstance(entry.command, cmd.Undo) for entry in entries):
            self._open_books()
            counted = list(self.session.log(in_force=True))
        else:
            counted = entries
        for entry in counted:
            self._read(entry)
        self._check_ledger(state)
        self._keeps_secrets("the log", list(retell(entries)))
        self._keeps_secrets("the view", view := self.seat.view())
        blind = self._blindfold(state)
        blind.flags = {}
        if (expected := player_view(blind)) != view:
            raise Broken("a seat learns no secret", f"without the secrets its view differs {_where(view, expected)}")

    def conclude(self) -> None:
        """The checks that read the whole log."""
        with self.promising("nothing raises"):
            self.inspect()
            live = self.state
            self._check_options(live)
            self.session._forget()
            _agree("live and snapshotted states agree", live, self.state)
            if differences := verify(self.session).differences:
                raise Broken("the log verifies", f"entry {differences[0].seq}: {differences[0].detail}")
            self.session.view()
            for name in PROJECTIONS:
                if name in PLAYERS_PROJECTIONS:
                    self._keeps_secrets(f"the {name} projection", self.seat.project(name))
                else:
                    self.session.project(name)

    def close(self) -> None:
        self._engine.close()

    @contextmanager
    def promising(self, promise: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.broken = True
            if isinstance(error, Broken):
                raise
            raise Broken(promise, f"{type(error).__name__}: {error}") from error

    def _check_refusal(self, receipt: delvelog.Receipt, before: bytes) -> None:
        code = receipt.rejections[0].code
        if dump(self.state) != before:
            raise Broken("a refusal changes nothing", f"{code} changed the state")
        for rejection in receipt.rejections:
            self.reach.rejections[rejection.code] += 1
            if self._narrator(rejection) == rejection.code:
                raise Broken("everything is told in English", f"{rejection.code} has no line")

    def _check_answer(self, before: State, command: cmd.Command, receipt: delvelog.Receipt) -> None:
        if receipt.rejections and receipt.rejections[0].code == "session.command.over_budget":
            return  # no check foresees it
        twin = self._blindfold(before)
        blind = guarded(before, refusal_of_guesses(twin, command) or Game(twin).check(command))
        if blind != receipt.rejections:
            answers = " and ".join(_encode(each).decode() for each in (receipt.rejections, blind))
            raise Broken("a seat learns no secret", f"with and without the secrets it is answered {answers}")

    def _check_options(self, state: State) -> None:
        """A sample is sent as a client would send it, each to a copy of the game."""
        options = self.seat.options()
        self._keeps_secrets("an option", options)
        blind = self._blindfold(state)
        swap_the_unidentified(blind)
        if (expected := seat_options(blind)) != options:
            differing = next(iter(set(expected) ^ set(options)), None)
            raise Broken("twin games give a seat the same options", differing.label if differing else "their order")
        random = Random(state.seq)
        referees = self.session.options(command_type=random.choice(list(cmd.COMMANDS)))
        for option in random.sample(options, min(len(options), 2)) + random.sample(referees, min(len(referees), 1)):
            command = cmd.parse_command(msgspec.json.decode(_encode(option.command)))
            rejections = Game(clone(state)).execute(command).rejections
            if rejections and not tries_the_unknown(state, command):
                raise Broken("every option is accepted", f"{option.label!r} is refused: {rejections[0].code}")

    def _check_twin(self, twin: State, command: cmd.Command) -> None:
        Game(twin).execute(command)
        twin.stamps = self.state.stamps
        _agree("live and snapshotted states agree", self.state, twin)

    def _check_undo(self, thoroughly: bool) -> None:
        """The state is always compared. A reading goes through the whole log, so one of them is picked."""
        state = self.state
        to_seq = state.rewinds[-1].to_seq
        if expected := self._memory.expected(state, to_seq):
            _agree(UNDO, state, expected)
        every = list(readings(self.session, self.seat).items())
        for name, read in every if thoroughly else [Random(state.seq).choice(every)]:
            if (then := read(to_seq)) != (now := read(None)):
                raise Broken(UNDO, f"{name} differs {_where(now, then)}")

    def _open_books(self) -> None:
        """These count only the entries in force, so they begin again after an undo."""
        self._ledger, self._earnings = TreasureProjection(), Earnings()
        self._dead: set[str] = set()

    def _read(self, entry: Entry) -> None:
        self._ledger.apply(entry)
        self._earnings.apply(entry)
        if excess := self._earnings.excess_xp:
            raise Broken("treasure earns XP once", f"by entry {entry.seq}, {excess} XP more than was ever found")
        command = entry.command
        if isinstance(command, cmd.PlayerCommand) and command.command_type not in _DONE_TO:
            for each in getattr(command, "declarations", [command]):
                self._lives(getattr(each, "character_id", None), command.command_type)
        for event in entry.events:
            match event:
                case ev.DeathEvent(creature_id):
                    self._lives(creature_id, event.code)
                    self._dead.add(creature_id)
                case ev.MemberAddedEvent(creature_id, sheet) if not sheet.current_hp:
                    self._dead.add(creature_id)
                case ev.RevivedEvent(creature_id):
                    self._dead.discard(creature_id)
                case ev.AttackEvent(attacker_id):
                    self._lives(attacker_id, event.code)
                case ev.SpellCastEvent(caster_id) | ev.TurningEvent(caster_id):
                    self._lives(caster_id, event.code)

    def _lives(self, creature_id: str | None, deed: str) -> None:
        if creature_id in self._dead:
            raise Broken("the dead don't act", f"{creature_id} is dead, and the subject of {deed}")

    def _check_ledger(self, state: State) -> None:
        balances = self._ledger.result().balances_cp
        held = dict.fromkeys(state.departed, 0) | {each.id: each.inventory.value_cp for each in state.party.values()}
        for account, value_cp in held.items():
            if balances[account] != value_cp:
                raise Broken("the ledger balances", f"{account} holds {value_cp} cp, and is booked {balances[account]}")
        for each in (*state.party.values(), *state.foes.values()):
            if not 0 <= each.current_hp <= each.max_hp or (each.id in self._dead) == bool(each.current_hp):
                raise Broken("hit points fit", f"{each.id} has {each.current_hp} of {each.max_hp}")

    def _keeps_secrets(self, what: str, told: object) -> None:
        if SECRET.encode() in _encode(told):
            raise Broken("a seat learns no secret", f"{what} holds a text that is for the referee alone")
        if any(isinstance(event, ev.SecretEvent) for event in getattr(told, "events", ())):
            raise Broken("a seat learns no secret", f"{what} holds a secret event")


def _agree(promise: str, live: State, other: State) -> None:
    if dump(live) != dump(other):
        raise Broken(promise, f"they differ {_where(live, other)}")


def _where(one: object, other: object) -> str:
    change = next(changes(_plain(one), _plain(other)), None)
    return f"at {change.path}: {change.a!r:.80} and {change.b!r:.80}" if change else "in their order"


def _plain(value: object) -> object:
    """JSON values, where a state has cells and edges for keys."""
    if isinstance(value, msgspec.Struct):
        return _plain(msgspec.structs.asdict(value))
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items() if not isinstance(each, World | Past)}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value
