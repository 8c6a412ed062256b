import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, run_state_machine_as_test

from delvelog.testing import GameMachine
from tests.scenes import hall, hero

TestEveryPromiseHolds = GameMachine.TestCase
TestEveryPromiseHolds.settings = settings(max_examples=12, stateful_step_count=60)


def test_a_host_adds_its_own_invariant():
    class NobodyLeavesTown(GameMachine):
        adventures, parties = st.just(hall()), st.just([hero()])

        @invariant()
        def in_town(self):
            assert self.seat.view().mode == "town", "they left"

    with pytest.raises(AssertionError, match="they left") as failure:
        run_state_machine_as_test(NobodyLeavesTown, settings=settings(phases=[Phase.generate]))
    assert "dungeon" in "".join(failure.value.__notes__)
