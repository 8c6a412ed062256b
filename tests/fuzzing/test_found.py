"""Faults that the fuzzer found, in the engine or in itself."""

from contextlib import nullcontext

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.occupants import Occupant, Occupants
from delvelog.domain.entry import Entry
from delvelog.replay.fuzz.promises.books import Books
from delvelog.replay.fuzz.promises.broken import Broken, where
from delvelog.testing import Scene
from tests.scenes import ENTER, A, hall, hero


def test_a_difference_is_found_beside_a_field_that_is_unset():
    assert where({"table": msgspec.UNSET, "n": 1}, {"table": msgspec.UNSET, "n": 2}) == "at n: 1 and 2"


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


@pytest.mark.parametrize("kept_by_its_room", [True, False])
def test_only_a_slain_monster_that_its_room_kept_may_be_met_again(kept_by_its_room):
    troll = Occupant("monster-0001", "troll", "Troll", "chaotic", 30, 0, (), ())
    held = [ev.AreaHeldEvent("den", Occupants(((troll,),), "hostile", 0, {}))] if kept_by_its_room else []
    again = ev.MonstersSpawnedEvent("group-0002", "troll", "Troll", "chaotic", {troll.id: 30}, True)
    events = (ev.DeathEvent(troll.id, "wounds"), *held, again, ev.DeathEvent(troll.id, "wounds"))
    with nullcontext() if kept_by_its_room else pytest.raises(Broken, match="is dead"):
        Books().read(Entry(hash="", seq=1, at="", command=cmd.Wait(), events=events))
