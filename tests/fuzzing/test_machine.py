import subprocess
import sys

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, run_state_machine_as_test

import delvelog
from delvelog.domain.commands import parse_command
from delvelog.testing import GameMachine, strategies
from tests.scenes import exploring, hall, hero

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


@settings(max_examples=15)
@given(strategies.adventures(), strategies.parties(), strategies.rulesets())
def test_generated_documents_start_a_session(adventure, party, ruleset):
    with delvelog.open("memory://") as engine:
        assert len(engine.start("game", adventure, party, ruleset=ruleset).view().party) == len(party)


def test_commands_are_well_formed_and_mostly_legal_in_a_scene():
    refused = []

    @given(st.data())
    def draw(data):
        scene = exploring()
        command = data.draw(strategies.commands(scene))
        assert parse_command(command) == command
        refused.append(bool(scene.when(command).rejections))

    draw()
    assert 0 < sum(refused) < len(refused) / 2


def test_only_the_strategies_need_hypothesis():
    program = "import sys; sys.modules['hypothesis'] = None; import delvelog.testing as t; print(t.fuzz); t.GameMachine"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "function fuzz" in done.stdout
    assert "pip install 'delvelog[fuzz]'" in done.stderr
