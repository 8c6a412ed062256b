"""The strategies are built from Hypothesis's own, so what they find is small."""

import subprocess
import sys

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.content.goods import Coins
from delvelog.testing import strategies
from tests.scenes import A, exploring


def smallest(strategy, condition):
    phases = Phase.generate, Phase.shrink  # to explain a failure, Hypothesis would trace every line
    return find(strategy, condition, settings=settings(max_examples=500, database=None, phases=phases))


def levels(adventure):
    return [level for dungeon in adventure.dungeons for level in dungeon.levels]


def test_the_smallest_party_with_a_thief_is_one_of_first_level():
    party = smallest(strategies.parties(), lambda party: any(each.class_id == "thief" for each in party))
    assert [(each.class_id, each.level) for each in party] == [("thief", 1)]


@pytest.mark.soak
def test_the_smallest_adventure_with_a_locked_door_has_two_cells_and_nothing_else():
    def has_a_lock(adventure):
        return any(edge.door and edge.door.locked for level in levels(adventure) for edge in level.edges.values())

    adventure = smallest(strategies.adventures(), has_a_lock)
    assert [(level.width * level.height, level.areas) for level in levels(adventure)] == [(2, ())]
    assert not (adventure.triggers or adventure.quests or adventure.monsters or adventure.spells)


def test_the_smallest_ruleset_with_an_option_has_that_alone():
    ruleset = smallest(strategies.rulesets(), lambda ruleset: ruleset.weapon_reload)
    assert ruleset == delvelog.Ruleset(weapon_reload=True)


def test_the_smallest_drop_of_gold_is_one_coin():
    scene = exploring().given(cmd.GrantCoins(A, Coins(gp=500, sp=20)))
    drop = smallest(strategies.commands(scene, player=True), lambda each: type(each) is cmd.DropItems and each.coins.gp)
    assert drop == cmd.DropItems(A, (), Coins(gp=1))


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
        assert cmd.parse_command(command) == command
        refused.append(bool(scene.when(command).rejections))

    draw()
    assert sum(refused) < len(refused) / 2


def test_only_the_strategies_need_hypothesis():
    program = (
        "import sys; sys.modules['hypothesis'] = None; import delvelog.testing as t;"
        "print(t.fuzz(seed=1, games=1, jobs=1).ok); t.GameMachine"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "True\n"
    assert "pip install 'delvelog[fuzz]'" in done.stderr
