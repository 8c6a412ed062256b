"""A feature's uses, and the referee's new words, at the prompt."""

import pytest

import delvelog
from tests.scenes import hero
from tests.wiring.test_uses import FERRY


@pytest.fixture
def session():
    with delvelog.open("memory://") as engine:
        yield engine.start("s", FERRY, [hero(name="Al", gp=60, packs=["garlic"] * 2), hero(name="Bo")], seed=1)


def test_naming_a_person_lists_what_may_be_done_and_a_label_does_it(play, session):
    assert "You may: `Ask the way`; `Buy a token` for 50 gp, 2 Garlic." in play("talk to the ferryman")
    assert session.view().seq == 0
    assert "Bo gets Token" in play("Bo buy a token")
    assert "He sneers." in play("buy a token")


def test_the_referee_counts_rolls_and_strikes(play, session):
    play("increment flag bells by=2", "roll flag rumour 7", "apply hazard Al Bo 3")
    view = session.view()
    assert (view.flags, [each.current_hp for each in view.party]) == ({"bells": 2, "rumour": 7}, [5, 5])
