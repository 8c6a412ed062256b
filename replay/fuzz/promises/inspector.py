"""The checks of the engine's promises, on one game. Each raises `Broken`."""

from random import Random

import msgspec
from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.entry import Entry
from delvelog.domain.game import Game
from delvelog.domain.rights import FULL_RIGHTS
from delvelog.domain.rulebook import rulebook_of
from delvelog.domain.state import State, clone, dump
from delvelog.projections.seats.filter import guarded, retell, tries_the_unknown
from delvelog.projections.seats.guesses import refusal_of_guesses
from delvelog.projections.seats.options import seat_options
from delvelog.projections.text.narration import Narrator
from delvelog.projections.views.game import player_view
from delvelog.replay.fuzz.generators.draws import sendable
from delvelog.replay.fuzz.promises.books import Bookkeeper
from delvelog.replay.fuzz.promises.broken import Broken, agree, encode, keeps_secrets, promising, where
from delvelog.replay.fuzz.promises.leaks import Blindfold, reloaded, swap_the_unidentified
from delvelog.replay.fuzz.promises.undos import Rebuilt, RecentStates, readings
from delvelog.replay.fuzz.rig import Rig, RigReceipt, is_players
from delvelog.replay.history import PLAYERS_PROJECTIONS
from delvelog.replay.notebooks import PROJECTIONS

UNDO = "an undo restores every reading"
NO_SECRET = "a seat learns no secret"
# Listing all the options twice costs as much as fifty commands, so within a game only some types are listed at a time.
TYPES_LISTED, OPTIONS_SENT = 8, 2
# A reading goes through the whole log. After an undo they are all compared in a log this short, and else one of them.
SHORT_LOG = 300


class Inspector:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._rebuilt = Rebuilt(next(rig.entries(0)))
        self._narrator, self._blindfold = Narrator(), Blindfold()
        self._memory, self._books = RecentStates(), Bookkeeper()
        self._read = 0

    def remember(self) -> bytes:
        """Call this before each command. It returns the state's bytes."""
        return self._memory.keep(self._rig.state)

    def twin(self) -> State:
        state = self._rig.state
        return replace(reloaded(state), past=state.past)

    def check_receipt(self, command: cmd.Command, receipt: RigReceipt, before: bytes) -> None:
        if receipt.rejections and dump(self._rig.state) != before:
            raise Broken("a refusal changes nothing", f"{receipt.rejections[0].code} changed the state")
        for rejection in receipt.rejections:
            if self._narrator(rejection) == rejection.code:
                raise Broken("everything is told in English", f"{rejection.code} has no line")
        if is_players(command):
            keeps_secrets("a receipt", receipt)

    def check_answer(self, before: State, command: cmd.Command, receipt: RigReceipt) -> None:
        """A seat must be answered as it would be in a game without the secrets."""
        if receipt.rejections and receipt.rejections[0].code == "session.command.over_budget":
            return  # no check foresees it
        twin = self._blindfold(before)
        blind = guarded(before, _refusal_of_a_seat(twin, command) or Game(twin).check(command))
        if blind != receipt.rejections and (blind or not before.ruleset.extensions):  # one may refuse as it resolves
            answers = " and ".join(encode(each).decode() for each in (receipt.rejections, blind))
            raise Broken(NO_SECRET, f"with and without the secrets it is answered {answers}")

    def check_twin(self, twin: State, command: cmd.Command) -> None:
        if not is_players(command) or not _refusal_of_a_seat(twin, command):
            Game(twin).execute(command)
        twin.stamps = self._rig.state.stamps
        agree("live and snapshotted states agree", self._rig.state, twin)

    def check_undo(self, *, thoroughly: bool) -> None:
        state = self._rig.state
        to_seq = state.rewinds[-1].to_seq
        with promising(UNDO):
            if expected := self._memory.expected(state, to_seq):
                agree(UNDO, state, expected)
            every = list(readings(self._rig.session, self._rig.seat).items())
            for name, read in every if thoroughly or state.seq < SHORT_LOG else [Random(state.seq).choice(every)]:
                if (then := read(to_seq)) != (now := read(None)):
                    raise Broken(UNDO, f"{name} differs {where(now, then)}")

    def check_state(self, entries: list[Entry]) -> None:
        """Fold the entries since the last call, and hold the state against them."""
        self._rebuilt.fold(entries)
        agree("live and rebuilt states agree", self._rig.state, self._rebuilt.state)

    def check_log(self) -> None:
        """The entries that have been folded since the last call."""
        state, entries = self._rig.state, self._rebuilt.entries[self._read :]
        self._read += len(entries)
        for entry in entries:
            for event in entry.events:
                self._narrator(event)
        self._books.through(self._rebuilt.entries, state.rewinds).check(state)
        keeps_secrets("the log", list(retell(entries)))

    def check_view(self) -> None:
        keeps_secrets("the view", view := self._rig.seat.view())
        blind = self._blindfold(self._rig.state)
        blind.flags = {}
        if (expected := player_view(blind)) != view:
            raise Broken(NO_SECRET, f"without the secrets its view differs {where(view, expected)}")

    def check_options(self, *, of_every_type: bool) -> None:
        """A sample is sent as a client would send it, each to a copy of the game."""
        state = self._rig.state
        before = self.remember()
        random, blind, rulebook = Random(state.seq), self._blindfold(state), rulebook_of(state)
        swap_the_unidentified(blind)
        kinds = sendable(state, player=True).items()
        in_turn: list[str | None] = [name for name, kind in kinds if state.mode in rulebook.rules[kind].modes]
        types = [None] if of_every_type else random.sample(in_turn, min(len(in_turn), TYPES_LISTED))
        options = [option for each in types for option in self._rig.options(each, as_player=True)]
        expected = [option for each in types for option in seat_options(blind, command_type=each)]
        keeps_secrets("an option", options)
        if expected != options:
            differing = min((option.label for option in set(expected) ^ set(options)), default="their order")
            raise Broken("twin games give a seat the same options", differing)
        referees = self._rig.options(random.choice(list(rulebook.commands)), as_player=False)
        if dump(state) != before:
            raise Broken("a refusal changes nothing", "checking the options changed the state")
        sent = OPTIONS_SENT * (6 if of_every_type else 1)
        for option in random.sample(options, min(len(options), sent)) + random.sample(referees, min(len(referees), 1)):
            command = rulebook.parse(msgspec.json.decode(encode(option.command)))
            rejections = Game(clone(state)).execute(command).rejections
            is_late = state.ruleset.extensions and Game(state).accepts(command)  # one may refuse as it resolves
            if rejections and not is_late and not tries_the_unknown(state, command):
                raise Broken("every option is accepted", f"{option.label!r} is refused: {rejections[0].code}")

    def option_that_raises(self) -> cmd.Command | None:
        game = Game(self._rig.state)
        for option in (option for kind in game.rulebook.rules for option in game.candidates(kind)):
            try:
                if game.accepts(option.command):
                    Game(clone(game.state)).execute(option.command)
            except Exception:
                return option.command
        return None

    def check_readings(self) -> None:
        """The game as the store gives it back, and each projection of its whole log."""
        rig, live = self._rig, self._rig.state
        rig.reload()
        agree("live and snapshotted states agree", live, rig.state)
        rig.session.view()
        for name in PROJECTIONS:
            if name in PLAYERS_PROJECTIONS:
                keeps_secrets(f"the {name} projection", rig.seat.project(name))
            else:
                rig.session.project(name)
        balances = rig.session.project("treasure").balances_cp
        for each in (live.party | live.waiting).values():
            if balances.get(each.id, 0) != each.inventory.value_cp:
                raise Broken("the ledger balances", f"the treasure projection gives {each.id} what it does not hold")

    def go_back(self, seq: int) -> None:
        self._rebuilt.go_back(seq)
        self._memory, self._read = RecentStates(), seq + 1
        self._books.go_back(seq)


def _refusal_of_a_seat(state: State, command: cmd.Command) -> tuple[Rejection, ...]:
    return FULL_RIGHTS.check(state, command) or refusal_of_guesses(state, command)
