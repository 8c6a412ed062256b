"""A session on trial: each command sent to it is put to a host's invariants, and held to the engine's promises."""

from collections.abc import Sequence
from typing import NamedTuple

from delvelog.domain import commands as cmd
from delvelog.domain.entry import Entry
from delvelog.domain.state import State, clone
from delvelog.replay.fuzz.coverage import CoverageCounts, Sight
from delvelog.replay.fuzz.promises.broken import Broken, promising
from delvelog.replay.fuzz.promises.inspector import Inspector
from delvelog.replay.fuzz.properties import Invariant, PropertyWatch
from delvelog.replay.fuzz.rig import Rig, RigReceipt, is_players
from delvelog.replay.history import History, PlayerHistory
from delvelog.replay.verifier.verification import verify

NOTHING_RAISES = "nothing raises"
VERIFIES = "the log verifies"
OPTIONS_STRIDE = 50
# So many commands of each type are held against the log at once, since the next command may cover a fault's traces.
FIRST_OF_A_TYPE = 2


class Waypoint(NamedTuple):
    state: State
    # How many commands had been sent, refused ones too.
    commands: int


class Branch(NamedTuple):
    """A game as it stood at its end, or before it went back."""

    commands: tuple[cmd.Command, ...]
    # The last entry after each command.
    seqs: tuple[int, ...]
    # What the game first reached on this branch, and at which entry.
    sights: dict[Sight, int]
    # Empty unless it is to be verified.
    log: str


class Trial:
    """Raises `Broken`. The dearer checks are made at every `stride` commands, and lasting faults wait for them.

    One that is not `thorough` holds the engine only to raising nothing, and so has more time for the invariants.
    """

    def __init__(self, rig: Rig, invariants: Sequence[Invariant] = (), stride: int = 1, thorough: bool = True) -> None:
        self.rig, self._stride = rig, stride
        self._watch = PropertyWatch(invariants) if invariants else None
        self._inspector = Inspector(rig) if thorough else None
        # Those that lead from the start to the present state, and the last entry after each.
        self.commands: list[cmd.Command] = []
        self.seqs: list[int] = []
        self.branches: list[Branch] = []
        self.reach = CoverageCounts(games=1)
        self._counted = -1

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
    def waypoint(self) -> Waypoint:
        return Waypoint(clone(self.state), len(self.commands))

    def send(self, command: cmd.Command, *, closely: bool = False) -> RigReceipt:
        """`closely` makes the dearer checks now, whatever the stride."""
        if not (inspector := self._inspector):
            return self.send_lightly(command)
        number, is_undo, seq = self.reach.sent + 1, isinstance(command, cmd.Undo), self.state.seq
        with promising(NOTHING_RAISES):
            if is_undo:
                self.inspect()  # what it takes back is on trial too
            state, before = self.state, inspector.remember()
            twin = inspector.twin() if closely or number % self._stride == 0 else None
            receipt = self._execute(command)
            inspector.check_receipt(command, receipt, before)
            if is_undo and receipt.accepted:
                inspector.check_undo(thoroughly=closely)
            is_telling = receipt.rejections and receipt.rejections[0].code != "session.command.wrong_mode"
            if is_players(command) and (twin or is_telling):
                inspector.check_answer(twin or state, command, receipt)
            if twin:
                inspector.check_twin(twin, command)
                self.inspect()
            elif receipt.accepted and self.reach.commands[command.command_type] <= FIRST_OF_A_TYPE:
                inspector.check_state(self.count())
            if number % max(OPTIONS_STRIDE, self._stride) == 0:
                self.check_options(of_every_type=False)
            inspector.remember()  # before the next command is drawn, which tries the checks of others
        self._check_invariants(command, receipt, seq)
        return receipt

    def send_lightly(self, command: cmd.Command) -> RigReceipt:
        """With no check but the host's invariants."""
        seq = self.state.seq
        with promising(NOTHING_RAISES):
            if self._inspector:
                self._inspector.remember()
            receipt = self._execute(command)
        self._check_invariants(command, receipt, seq)
        return receipt

    def inspect(self) -> None:
        with promising(NOTHING_RAISES):
            entries = self.count()
            if self._inspector:
                self._inspector.check_state(entries)
                self._inspector.check_log()
                self._inspector.check_view()

    def check_options(self, *, of_every_type: bool = True) -> None:
        """An option that raises is then sent, so that the fault's commands end with it."""
        if not (inspector := self._inspector):
            return
        with promising(NOTHING_RAISES):
            try:
                inspector.check_options(of_every_type=of_every_type)
            except Exception as error:
                if not isinstance(error, Broken) and (command := inspector.option_that_raises()):
                    self._execute(command)
                raise

    def count(self) -> list[Entry]:
        """Add to `reach` the entries since the last count, and return them."""
        entries = list(self.rig.entries(self._counted + 1))
        self._counted += len(entries)
        for entry in entries:
            self.reach.read(entry)
        return entries

    def end(self) -> None:
        """The checks that read the whole log. Whoever takes the log from `branches` must verify it."""
        self.inspect()
        self.check_options()
        log = ""
        with promising(NOTHING_RAISES):
            if self._inspector:
                self._inspector.check_readings()
                log = self.rig.log()
        self.branches.append(Branch(tuple(self.commands), tuple(self.seqs), self.reach.take_sights(), log))

    def conclude(self) -> None:
        """End the game, and verify its log in this process."""
        self.end()
        with promising(NOTHING_RAISES):
            if differences := verify(self.session).differences:
                raise Broken(VERIFIES, f"entry {differences[0].seq}: {differences[0].detail}")

    def go_back(self, waypoint: Waypoint) -> None:
        """Play on in a copy of the log up to there."""
        self.end()
        with promising(NOTHING_RAISES):
            self.rig.cut(waypoint.state)
            del self.commands[waypoint.commands :], self.seqs[waypoint.commands :]
            self._counted = waypoint.state.seq
            if self._inspector:
                self._inspector.go_back(waypoint.state.seq)

    def close(self) -> None:
        self.rig.close()

    def _execute(self, command: cmd.Command) -> RigReceipt:
        self.reach.sent += 1
        self.commands.append(command)
        receipt = self.rig.execute(command, as_player=is_players(command))
        self.seqs.append(self.state.seq)
        if receipt.accepted:
            self.reach.commands[command.command_type] += 1
        for rejection in receipt.rejections:
            self.reach.rejections[rejection.code] += 1
        return receipt

    def _check_invariants(self, command: cmd.Command, receipt: RigReceipt, seq_before: int) -> None:
        if self._watch:
            for name in self._watch.check(self.session, command, receipt, (seq_before, self.seqs[-1])):
                self.reach.meet("sometimes", name, self.seqs[-1])
