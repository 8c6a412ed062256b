import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, run_state_machine_as_test

import delvelog
from delvelog.testing import GameMachine, always
from tests.exploring.dungeons import corridor
from tests.scenes import EAST, ENTER, hall, hero

TestEveryPromiseHolds = GameMachine.TestCase
TestEveryPromiseHolds.settings = settings(max_examples=8, stateful_step_count=30)


def test_a_host_adds_its_own_invariant():
    class NobodyLeavesTown(GameMachine):
        adventures, parties = st.just(hall()), st.just([hero()])

        @invariant()
        def in_town(self):
            assert self.seat.view().mode == "town", "they left"

    with pytest.raises(AssertionError, match="they left") as failure:
        run_state_machine_as_test(NobodyLeavesTown, settings=settings(phases=[Phase.generate]))
    assert "dungeon" in (notes := "".join(failure.value.__notes__))
    assert "(fighter 1)" in notes and not any(
        each in notes for each in ("Adventure(", "Character(", "Ruleset(", "edges")
    )


def failure_of(machine, phases=(Phase.generate, Phase.shrink)):
    with pytest.raises(AssertionError) as failure:
        run_state_machine_as_test(machine, settings=settings(phases=phases, report_multiple_bugs=False))
    return failure.value


def locks(number):
    class Locks(GameMachine):
        adventures, parties, player = st.just(corridor(number)), st.just([hero()]), True

        @invariant()
        def nobody_wins(self):
            assert self.session.view().mode != "victory", "they won"

    return Locks


@pytest.mark.parametrize("number", [1, pytest.param(6, marks=pytest.mark.soak)])
def test_the_guide_gets_through_locks_and_the_failure_shrinks(number):
    notes = "\n".join(failure_of(locks(number)).__notes__)
    assert "state.play(" not in notes
    assert 3 * number < notes.count("the guide sends") < 15 * number


def test_an_invariant_sees_each_of_the_guides_commands():
    class Passing(locks(1)):
        @invariant()
        def sees_every_entry(self):
            seen, self.seen = getattr(self, "seen", 0), self.session.seq
            assert not self.receipt or self.receipt.seq in (None, seen + 1) or seen == self.seen, "it missed one"

    assert "they won" in str(failure_of(Passing, [Phase.generate]))


@pytest.mark.parametrize("kind", ["log", "commands"])
def test_it_plays_on_from_a_start(kind, tmp_path):
    with delvelog.open("memory://") as engine:
        session = engine.start("game", hall(), [hero()], seed=1)
        session.execute_all([ENTER, EAST, {"command_type": "add_journal_entry", "text": "Too far."}])
        session.export(tmp_path / "game.jsonl")

    @always
    def stands_still(step):
        return not step.receipt.accepted or step.before.location.position != (1, 0) or bool(step.before.journal)

    class Resumed(GameMachine):
        adventures, parties, player, properties = st.just(hall()), st.just([hero()]), True, [stands_still]
        start, at = (tmp_path / "game.jsonl", 2) if kind == "log" else ([ENTER, EAST], None)

    failure = failure_of(Resumed)
    assert failure.promise == "stands_still"
    assert len([note for note in failure.__notes__ if "guide sends" in note or "(command)" in note]) == 1
