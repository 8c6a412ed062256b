"""A session on trial: every command sent to it is held to the engine's promises."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.game import Game
from delvelog.domain.state import State, clone, dump
from delvelog.projections.seats.filter import guarded, retell, seat_options, tries_the_unknown
from delvelog.projections.seats.guesses import refusal_of_guesses
from delvelog.projections.text.narration import Narrator
from delvelog.projections.views.game import player_view
from delvelog.replay import verify
from delvelog.replay.fuzz.coverage import Reach
from delvelog.replay.fuzz.promises.books import Books
from delvelog.replay.fuzz.promises.broken import Broken, agree, encode, keeps_secrets, where
from delvelog.replay.fuzz.promises.leaks import Blindfold, reloaded, swap_the_unidentified
from delvelog.replay.fuzz.promises.undos import Memory, Rebuilt, readings
from delvelog.replay.fuzz.rig import Answer, Rig
from delvelog.replay.history import PLAYERS_PROJECTIONS, PROJECTIONS, History, PlayerHistory

# A host's own check, which fails by raising.
Invariant = Callable[[Any], object]

# Listing all the options twice costs as much as fifty commands, so within a game only some types are listed at a time.
OPTIONS_STRIDE, TYPES_LISTED = 50, 8
_PLAYERS_TYPES: list[str | None] = [name for name, kind in cmd.COMMANDS.items() if issubclass(kind, cmd.PlayerCommand)]

UNDO = "an undo restores every reading"
VERIFIES = "the log verifies"


class Moment(NamedTuple):
    seq: int
    # How many commands had been sent, refused ones too.
    commands: int


class Ending(NamedTuple):
    """A game as it stood at its end, or before it went back."""

    commands: tuple[cmd.Command, ...]
    log: str


class Trial:
    """Raises `Broken`. The dearer checks are made at every `stride` commands, and lasting faults wait for them."""

    def __init__(self, rig: Rig, invariants: Sequence[Invariant] = (), stride: int = 1) -> None:
        self.rig, self._invariants, self._stride = rig, invariants, stride
        # Those that lead from the start to the present state.
        self.commands: list[cmd.Command] = []
        self.endings: list[Ending] = []
        self.reach = Reach(games=1)
        self.broken = False
        self._rebuilt = Rebuilt(next(self.session.log()))
        self._narrator, self._blindfold, self._memory, self._books = Narrator(), Blindfold(), Memory(), Books()

    @property
    def session(self) -> History:
        return self.rig.session

    @property
    def seat(self) -> PlayerHistory:
        return self.rig.seat

    @property
    def state(self) -> State:
        return self.rig.state

    @property
    def moment(self) -> Moment:
        return Moment(self.state.seq, len(self.commands))

    @property
    def log(self) -> str:
        return self.rig.log()

    def send(self, command: cmd.Command, *, closely: bool = False) -> Answer:
        self.reach.sent += 1
        self.commands.append(command)
        thoroughly, is_undo = closely, isinstance(command, cmd.Undo)
        with_options = closely or self.reach.sent % OPTIONS_STRIDE == 0
        closely |= self.reach.sent % self._stride == 0
        with self.promising("nothing raises"):
            if is_undo:
                self.inspect()  # what it takes back is on trial too
            state = self.state
            before = self._memory.keep(state)
            twin = replace(reloaded(state), past=state.past) if closely else None
            receipt = self._execute(command)
            if receipt.accepted:
                self.reach.commands[command.command_type] += 1
            else:
                self._check_refusal(receipt, before)
            if is_undo and receipt.accepted:
                with self.promising(UNDO):
                    self._check_undo(thoroughly)
            if _is_players(command):
                keeps_secrets("a receipt", receipt)
                if twin or (receipt.rejections and receipt.rejections[0].code != "session.command.wrong_mode"):
                    self._check_answer(twin or state, command, receipt)
            if twin:
                self._check_twin(twin, command)
                self.inspect()
            if with_options:
                self._check_options(self.state, of_every_type=thoroughly)
        self._check_invariants()
        return receipt

    def send_lightly(self, command: cmd.Command) -> Answer:
        """With no check but the host's invariants."""
        self.commands.append(command)
        with self.promising("nothing raises"):
            receipt = self._execute(command)
        self._check_invariants()
        return receipt

    def inspect(self) -> None:
        """Read the entries since the last inspection, and hold the state against them."""
        state, entries = self.state, list(self.session.log(self._rebuilt.state.seq))
        self._rebuilt.fold(entries)
        for entry in entries:
            self.reach.read(entry)
            for event in entry.events:
                self._narrator(event)
        agree("live and rebuilt states agree", state, self._rebuilt.state)
        if any(isinstance(entry.command, cmd.Undo) for entry in entries):
            self._open_books()
        else:
            for entry in entries:
                self._books.read(entry)
        self._books.check(state)
        keeps_secrets("the log", list(retell(entries)))
        keeps_secrets("the view", view := self.seat.view())
        blind = self._blindfold(state)
        blind.flags = {}
        if (expected := player_view(blind)) != view:
            raise Broken("a seat learns no secret", f"without the secrets its view differs {where(view, expected)}")

    def end(self) -> None:
        """The checks that read the whole log. Whoever takes it from `endings` must verify it."""
        with self.promising("nothing raises"):
            self.inspect()
            live = self.state
            self._check_options(live)
            self.rig.reload()
            agree("live and snapshotted states agree", live, self.state)
            self.session.view()
            for name in PROJECTIONS:
                if name in PLAYERS_PROJECTIONS:
                    keeps_secrets(f"the {name} projection", self.seat.project(name))
                else:
                    self.session.project(name)
            self.endings.append(Ending(tuple(self.commands), self.log))

    def conclude(self) -> None:
        """End the game, and verify its log in this process."""
        self.end()
        with self.promising("nothing raises"):
            if differences := verify(self.session).differences:
                raise Broken(VERIFIES, f"entry {differences[0].seq}: {differences[0].detail}")

    def go_back(self, moment: Moment) -> None:
        """Play on in a copy of the log up to that moment."""
        self.end()
        with self.promising("nothing raises"):
            self.rig.cut(moment.seq)
            del self.commands[moment.commands :]
            self._rebuilt.go_back(moment.seq)
            self._memory = Memory()
            self._open_books()

    def count_the_rest(self) -> None:
        """After a fault, count what was reached since the last inspection."""
        for entry in self.session.log(len(self._rebuilt.entries) - 1):
            self.reach.read(entry)

    def close(self) -> None:
        self.rig.close()

    @contextmanager
    def promising(self, promise: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.broken = True
            if isinstance(error, Broken):
                raise
            raise Broken(promise, f"{type(error).__name__}: {error}") from error

    def _execute(self, command: cmd.Command) -> Answer:
        return self.rig.execute(command, as_player=_is_players(command))

    def _check_invariants(self) -> None:
        for invariant in self._invariants:
            with self.promising(promise_of(invariant)):
                invariant(self.session)

    def _check_refusal(self, receipt: Answer, before: bytes) -> None:
        code = receipt.rejections[0].code
        if dump(self.state) != before:
            raise Broken("a refusal changes nothing", f"{code} changed the state")
        for rejection in receipt.rejections:
            self.reach.rejections[rejection.code] += 1
            if self._narrator(rejection) == rejection.code:
                raise Broken("everything is told in English", f"{rejection.code} has no line")

    def _check_answer(self, before: State, command: cmd.Command, receipt: Answer) -> None:
        if receipt.rejections and receipt.rejections[0].code == "session.command.over_budget":
            return  # no check foresees it
        twin = self._blindfold(before)
        blind = guarded(before, refusal_of_guesses(twin, command) or Game(twin).check(command))
        if blind != receipt.rejections:
            answers = " and ".join(encode(each).decode() for each in (receipt.rejections, blind))
            raise Broken("a seat learns no secret", f"with and without the secrets it is answered {answers}")

    def _check_options(self, state: State, *, of_every_type: bool = True) -> None:
        """A sample is sent as a client would send it, each to a copy of the game."""
        random, blind = Random(state.seq), self._blindfold(state)
        swap_the_unidentified(blind)
        types = [None] if of_every_type else random.sample(_PLAYERS_TYPES, TYPES_LISTED)
        options = [option for each in types for option in self.rig.options(each, as_player=True)]
        expected = [option for each in types for option in seat_options(blind, command_type=each)]
        keeps_secrets("an option", options)
        if expected != options:
            differing = min((option.label for option in set(expected) ^ set(options)), default="their order")
            raise Broken("twin games give a seat the same options", differing)
        referees = self.rig.options(random.choice(list(cmd.COMMANDS)), as_player=False)
        for option in random.sample(options, min(len(options), 2)) + random.sample(referees, min(len(referees), 1)):
            command = cmd.parse_command(msgspec.json.decode(encode(option.command)))
            rejections = Game(clone(state)).execute(command).rejections
            if rejections and not tries_the_unknown(state, command):
                raise Broken("every option is accepted", f"{option.label!r} is refused: {rejections[0].code}")

    def _check_twin(self, twin: State, command: cmd.Command) -> None:
        if not _is_players(command) or not refusal_of_guesses(twin, command):
            Game(twin).execute(command)
        twin.stamps = self.state.stamps
        agree("live and snapshotted states agree", self.state, twin)

    def _check_undo(self, thoroughly: bool) -> None:
        """The state is always compared. A reading goes through the whole log, so one of them is picked."""
        state = self.state
        to_seq = state.rewinds[-1].to_seq
        if expected := self._memory.expected(state, to_seq):
            agree(UNDO, state, expected)
        every = list(readings(self.session, self.seat).items())
        for name, read in every if thoroughly else [Random(state.seq).choice(every)]:
            if (then := read(to_seq)) != (now := read(None)):
                raise Broken(UNDO, f"{name} differs {where(now, then)}")

    def _open_books(self) -> None:
        self._books = Books()
        for entry in self._rebuilt.in_force():
            self._books.read(entry)


def promise_of(invariant: Invariant) -> str:
    return getattr(invariant, "__name__", "the host's invariant")


def _is_players(command: cmd.Command) -> bool:
    """Such a command goes through a seat."""
    return isinstance(command, cmd.PlayerCommand) and not command.source
