"""A Hypothesis state machine over every command."""

from typing import ClassVar

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from delvelog.domain.content.ruleset import Ruleset
from delvelog.importers.documents import load_adventure, load_party
from delvelog.replay.fuzz.promises.leaks import marked
from delvelog.replay.fuzz.rig import Answer, Setup
from delvelog.replay.fuzz.trial import Trial
from delvelog.sessions.seat import Seat
from delvelog.sessions.session import Session
from delvelog.testing import strategies
from delvelog.testing.fuzzer import MemoryRig


class GameMachine(RuleBasedStateMachine):
    """Holds a game to all that the fuzzer checks. Subclass it to add invariants and rules, or to fix what it plays."""

    # Strategies of anything that `Engine.start` takes.
    adventures: ClassVar[st.SearchStrategy[object]] = strategies.adventures()
    parties: ClassVar[st.SearchStrategy[object]] = strategies.parties()
    rulesets: ClassVar[st.SearchStrategy[Ruleset]] = strategies.rulesets()

    session: Session
    seat: Seat
    # That of the last command; a player's has only what a seat is told.
    receipt: Answer | None = None
    _trial: Trial | None = None

    @initialize(data=st.data(), seed=st.integers(0, 2**128 - 1))
    def start(self, data: st.DataObject, seed: int) -> None:
        adventure = marked(load_adventure(data.draw(self.adventures, label="adventure")))
        party = load_party(data.draw(self.parties, label="party"), adventure=adventure)
        rig = MemoryRig(Setup(adventure, party, data.draw(self.rulesets, label="ruleset"), seed))
        self._trial, self.session, self.seat = Trial(rig), rig.session, rig.seat

    @rule(data=st.data())
    def play(self, data: st.DataObject) -> None:
        assert self._trial
        self.receipt = self._trial.send(data.draw(strategies.commands(self.session), label="command"))
        if self.receipt.rejections:
            note(f"refused: {self.receipt.rejections[0].code}")

    def teardown(self) -> None:
        if self._trial:
            try:
                if not self._trial.broken:
                    self._trial.conclude()
            finally:
                self._trial.close()
