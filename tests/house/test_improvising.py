"""What a referee makes up on the spot."""

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.testing import Scene
from tests.mcp_server.clients import in_process
from tests.scenes import CALM, PARTY_FIRST, A, attack, exploring, fight, fighting, hall, hero


def spawn(**more):
    return cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=5, **more)


def test_a_monster_has_the_name_and_the_stance_that_it_is_given():
    scene = exploring()
    outcome = scene.when(spawn(name="Grub", stance="friendly"), surprise=[6, 6])
    assert not outcome.of(ev.ReactionRolledEvent)
    encounter = scene.player_view().encounter
    assert (encounter.groups[0].label, encounter.stance, scene.view().monsters[0].name) == ("Grub", "friendly", "Grub")


def test_a_brawl_in_town_is_lit_ends_in_town_and_earns_its_xp_at_once():
    scene = Scene(hall(), [hero(wields=["sword"])]).given(spawn(stance="attacks"), hit_points=[1], **CALM)
    assert scene.view().mode == "battle"
    outcome = scene.when(fight(attack()), initiative=PARTY_FIRST, attack=[19])
    assert outcome.of(ev.AttackHitEvent)[0].modifier == 0
    assert (scene.view().mode, scene.view().party[0].xp) == ("town", 10)


def test_adventurers_who_fall_in_town_leave_their_kit_to_the_party():
    scene = Scene(hall(), [hero()]).given(
        cmd.SpawnNpcParty(party_kind="basic", count_dice="1", distance_feet=30), **CALM
    )
    scene.given(cmd.DealDamage("npc-0001", 100))
    assert scene.view().mode == "town" and scene.view().party[0].inventory.items


@pytest.mark.parametrize(
    ("stance", "mode"), [("friendly", "encounter"), ("uncertain", "encounter"), ("hostile", "battle")]
)
def test_a_calm_stance_ends_a_battle(stance, mode):
    scene = fighting().given(cmd.SetStance(group_id="group-0001", stance=stance))
    assert (scene.view().mode, scene.view().encounter.stance) == (mode, stance)
    assert scene.given(cmd.SetStance(stance="attacks")).view().mode == "battle"
    scene.when(cmd.SetStance(group_id="group-0009", stance=stance)).then_refused("encounter.group.unknown")


def test_a_morale_check_counts_its_modifier_and_those_who_fail_flee():
    scene = fighting()
    assert scene.when(cmd.CheckMorale("group-0001", 1), morale=[3, 4]).of(ev.MoraleCheckedEvent)[0].held
    scene.when(cmd.CheckMorale("group-0001"), morale=[3, 4]).then(ev.GroupFledEvent("group-0001"))
    scene.when(cmd.CheckMorale("group-0001")).then_refused("encounter.morale.cannot_flee")


def test_monsters_who_lose_heart_before_a_battle_are_gone():
    scene = exploring().given(spawn(), **CALM).given(cmd.CheckMorale(), morale=[6, 6])
    assert scene.view().mode == "exploring"


def test_a_save_is_rolled_against_the_class_s_figure():
    scene = exploring()
    scene.when(cmd.SavingThrow(A, "death", 2), save=[10]).then(ev.SavePassedEvent(A, "death", 10, 2, 12))
    scene.when(cmd.SavingThrow(A, "death"), save=[11]).then("combat.save.failed")


def test_a_granted_ruby_can_be_sold():
    scene = Scene(hall(), [hero()]).given(cmd.GrantValuable(character_id=A, name="ruby", value_gp=500))
    [ruby] = scene.view().party[0].inventory.valuables
    assert ruby.name == "ruby"
    assert scene.given(cmd.SellTreasure((ruby.instance_id,))).view().party[0].inventory.purse.gp == 500


def test_a_rolled_treasure_lies_on_the_floor_or_goes_to_a_member():
    scene = exploring().given(cmd.RollTreasure("P"), treasure=[1, 2, 3])
    assert scene.view().surroundings.pile.coins.cp == 6
    assert scene.given(cmd.RollTreasure("P", A), treasure=[8, 8, 8]).view().party[0].inventory.purse.cp == 24
    Scene(hall(), [hero()]).when(cmd.RollTreasure("P")).then_refused("session.command.not_in_dungeon")


def test_a_model_invents_an_item_in_one_call_and_a_player_s_cannot():
    with delvelog.open("memory://") as engine:
        session = engine.start("friday", hall(), [hero()])
        with in_process(engine, session="friday") as model:
            made = model.improvise(kind="item", name="Moon blade", like="sword", figures={"damage": "1d10"})
            assert session.execute(cmd.GrantItem(A, made["id"])).accepted
            assert model.catalog(kind="item", id="moon_blade")["row"]["damage"] == "1d10"
            assert "in a dungeon" in model.error("improvise", kind="room", name="Shrine")
        with in_process(engine, session="friday", seat=True) as model:
            assert "improvise" not in model.tools
            assert model.execute(command={"command_type": "say", "text": "Hail"})["accepted"]
