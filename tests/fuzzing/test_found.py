"""Faults that the fuzzer found in the engine."""

import msgspec

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.testing import Scene
from tests.scenes import ENTER, A, hall, hero


def test_what_only_looks_like_a_potion_has_a_potions_options():
    potion = srd().magic_items["potion_of_healing"]
    fake = msgspec.structs.replace(potion, id="fake", name="Fake", category="misc")
    adventure = msgspec.structs.replace(delvelog.load_adventure(hall()), magic_items=(fake,))

    def options(item_id):
        with delvelog.open("memory://") as engine:
            session = engine.start("game", adventure, [hero()], seed=1)
            assert session.execute(cmd.GrantItem(A, item_id)).accepted
            return session.player().options(command_type="use_item")

    assert options("fake") == options(potion.id)
    assert "sip" in [option.command.mode for option in options("fake")]


def test_the_dead_have_no_declaration_to_take_back():
    kobold = cmd.SpawnMonsters(template_id="kobold", count_fixed=1, distance_feet=200)
    scene = Scene(hall(), [hero(), hero(), hero()], seed=1).given(ENTER, kobold)
    scene.when(cmd.EngageBattle())
    scene.given(cmd.Declare(A, "hold"), cmd.DealDamage(A, 1_000))
    scene.when(cmd.RetractDeclaration(A)).then_refused("battle.declaration.none_pending")
