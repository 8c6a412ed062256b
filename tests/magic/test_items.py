import msgspec
import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.catalog import srd
from delvelog.projections.seats.filter import visible
from tests.magic.casters import cast, caster, cleric, damage, grant, rounds, sheet
from tests.scenes import CALM, PARTY_FIRST, A, B, attack, by_torchlight, exploring, fight, hero, hold


def engage(scene, monster="ogre", distance=5):
    spawn = cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=distance)
    scene.given(spawn, hit_points=[8] * 3, **CALM)
    return scene if scene.view().mode == "battle" else scene.given(cmd.EngageBattle())


def lit(*party):
    return exploring(party=[*party, cleric("light_c")]).given(
        cast("light_c", "illuminate", A, by=f"character-000{len(party) + 1}")
    )


def test_every_item_keeps_its_secret_until_it_is_identified():
    scene = exploring(party=[hero()], ruleset={"encumbrance": "none"})
    told = [visible(scene.when(cmd.GrantItem(A, item_id)).then().events) for item_id in srd().magic_items]
    seen = msgspec.json.encode([told, scene.player_view()]).decode()
    assert [item.id for item in srd().magic_items.values() if item.id in seen or item.name in seen] == []
    for item in sheet(scene).inventory.items:
        scene.given(cmd.IdentifyItem(A, item.item_id))
    assert [item.template_id for item in sheet(scene).inventory.items] == list(srd().magic_items)
    assert "charges" not in msgspec.json.encode(scene.player_view()).decode()


def test_how_an_unknown_wand_is_aimed_tells_nothing_of_it():
    scene = exploring(party=[caster()])
    wand = grant(scene, "wand_of_cold")
    scene.when(cmd.UseItem(A, wand, mode="guess")).then("items.item.identified", "adjudication.ruling_needed")
    scene.when(cmd.UseItem(A, wand)).then_refused("items.use.target_required")


def test_a_wand_runs_out_and_only_an_arcane_caster_can_use_it():
    scene = exploring(party=[caster(), hero()])
    wand, other = (grant(scene, "wand_of_trap_detection", who, treasure=[1, 1]) for who in (A, B))
    scene.when(cmd.UseItem(B, other)).then_refused("items.use.not_usable")
    scene.given(*[cmd.UseItem(A, wand)] * 2).when(cmd.UseItem(A, wand)).then_refused("items.device.inert")


def test_a_wand_fired_before_battle_starts_one():
    scene = exploring(party=[caster()])
    wand = grant(scene, "wand_of_fire_balls")
    scene.given(
        cmd.SpawnMonsters(template_id="hill_giant", count_fixed=1, distance_feet=60), hit_points=[8] * 8, **CALM
    )
    scene.when(cmd.UseItem(A, wand, "group-0001")).then("combat.damage.dealt", "battle.started")


@pytest.mark.parametrize(("monster", "bonus"), [("ogre", 1), ("wight", 3)])
def test_a_sword_has_its_better_bonus_against_its_own_prey(monster, bonus):
    scene = by_torchlight(exploring(party=[hero(level=5, hp=50)]))
    sword = grant(scene, "sword_plus_1_plus_3_vs_undead", equip=True)
    outcome = engage(scene, monster).when(fight(attack(A, sword)), initiative=PARTY_FIRST, attack=[19, 1], damage=[4])
    outcome.then("items.item.identified")
    assert (outcome.of(ev.AttackHitEvent)[0].modifier, damage(outcome)[0][1]) == (bonus, 4 + bonus)


def test_magic_arrows_are_used_up():
    scene = exploring(party=[hero(hp=50, wields=["long_bow"])])
    arrows = grant(scene, "arrows_plus_2", treasure=[1])
    shot = fight(cmd.BattleDeclaration(A, "attack", "group-0001", "long_bow", item_id=arrows))
    engage(scene, "gargoyle", 140).when(shot, attack=[20]).then("combat.damage.dealt")
    scene.when(shot).then_refused("battle.declaration.item_unusable")


def test_cursed_armour_shows_itself_in_battle_and_stays_on_until_the_curse_is_removed():
    scene = exploring(party=[cleric("remove_curse_c"), hero()])
    suit = grant(scene, "cursed_armour_ac_9", equip=True, treasure=[8])
    assert sheet(scene).armour_class == 3
    engage(scene).given(cmd.EndEncounter())
    assert sheet(scene).armour_class == 9
    for parting in (cmd.UnequipItem(A, suit), cmd.DropItems(A, (suit,)), cmd.GiveItems(A, B, (suit,))):
        scene.when(parting).then_refused("items.curse.stuck")
    scene.given(cast("remove_curse_c", "cast", A), cmd.DropItems(A, (suit,)))


def test_a_ring_works_only_while_it_is_worn_and_there_are_two_hands():
    scene = exploring(party=[hero(), hero()])
    ring, _, third = (grant(scene, "ring_of_protection", equip=worn) for worn in (True, True, False))
    scene.when(cmd.EquipItem(A, third)).then_refused("items.ring.hands_full")
    assert sheet(scene).armour_class == 7
    assert [each.armour_class for each in scene.given(cmd.GiveItems(A, B, (ring,))).view().party] == [8, 9]


def test_a_ring_of_wide_protection_covers_the_neighbours_in_battle():
    scene = exploring(party=[hero(), hero(), hero()])
    grant(scene, "ring_of_protection_5_radius", equip=True)
    assert [each.armour_class for each in engage(scene).view().party] == [8, 8, 9]


def test_a_starting_party_gets_the_good_of_what_it_wears():
    ring = {"instance_type": "magic_item", "instance_id": "ring-1", "template_id": "ring_of_protection"}
    assert sheet(exploring(party=[hero(inventory={"rings": [ring]})])).armour_class == 8


def test_two_lasting_potions_cancel_and_sicken():
    scene = exploring(party=[hero()])
    scene.given(cmd.UseItem(A, grant(scene, "potion_of_speed")))
    assert sheet(scene).movement_rate == 240
    scene.when(cmd.UseItem(A, grant(scene, "potion_of_growth"))).then("items.potion.mixed")
    assert (sheet(scene).conditions, sheet(scene).spell_effects, sheet(scene).inventory.items) == (("stunned",), (), ())
    assert sheet(scene.given(rounds(180))).movement_rate == 120


def test_a_second_potion_of_invulnerability_in_a_week_works_backwards():
    scene, classes = exploring(party=[hero()]), []
    for days in (1, 8, 1):
        classes.append(sheet(scene.given(cmd.UseItem(A, grant(scene, "potion_of_invulnerability")))).armour_class)
        scene.given(cmd.AdvanceTime(days, "day"))
    assert classes == [7, 11, 7]


def test_damage_comes_first_from_the_hit_points_that_heroism_lends():
    scene = exploring(party=[hero(hp=8)])
    scene.given(cmd.UseItem(A, grant(scene, "potion_of_heroism")), cmd.DealDamage(A, 10), effects=[1, 4, 4, 4])
    assert sheet(scene).current_hp == 10
    assert (sheet(scene.given(cmd.AdvanceTime(8, "turn"))).current_hp, sheet(scene).max_hp) == (8, 8)


def test_a_potion_of_delusion_stays_unknown_and_asks_the_referee():
    scene = exploring()
    outcome = scene.when(cmd.UseItem(A, grant(scene, "potion_of_delusion"))).then("adjudication.ruling_needed")
    assert "delusion" not in msgspec.json.encode(visible(outcome.events)).decode()


def test_a_wish_spends_a_charge_and_asks_the_referee():
    scene = exploring()
    ring = grant(scene, "ring_of_wishes", equip=True, treasure=[1])
    scene.when(cmd.UseItem(A, ring)).then("adjudication.ruling_needed")
    scene.when(cmd.UseItem(A, ring)).then_refused("items.device.inert")


def test_a_staff_of_healing_helps_each_person_once_a_day():
    scene = exploring(party=[cleric(), hero(hp=50, current_hp=1)])
    touch = cmd.UseItem(A, grant(scene, "staff_of_healing"), B)
    scene.when(touch).then("combat.healing.applied")
    scene.when(touch).then("magic.cast.no_effect")
    scene.given(cmd.AdvanceTime(2, "day")).when(touch).then("combat.healing.applied")


def scroll_of(*spell_ids):
    held = {"instance_type": "magic_item", "instance_id": "scroll", "template_id": "spell_scroll_2", "identified": True}
    return {"items": [held | {"state": {"spells": spell_ids}}]}


def test_a_scroll_needs_light_and_the_right_caster_and_is_cast_at_the_least_level():
    read = cmd.UseItem(A, "scroll", spell_id="magic_missile", targets=(B,))
    scroll = scroll_of("shield", "magic_missile")
    dark = exploring(party=[caster(inventory=scroll, effects=[]), hero()])
    dark.when(read).then_refused("exploration.action.requires_light")
    lit(cleric(inventory=scroll)).when(read).then_refused("items.scroll.wrong_caster")
    scene = lit(caster(inventory=scroll))
    assert len(damage(scene.when(read))) == 1
    scene.when(read).then_refused("items.scroll.no_such_spell")
    assert sheet(scene.given(cmd.UseItem(A, "scroll"))).inventory.items == ()


@pytest.mark.parametrize(("roll", "code"), [(1, "adjudication.ruling_needed"), (2, "magic.cast.cast")])
def test_a_master_thief_reads_arcane_scrolls_with_one_slip_in_ten(roll, code):
    lit(hero("thief", level=10, inventory=scroll_of("shield"))).when(cmd.UseItem(A, "scroll"), magic=[roll]).then(code)


def test_a_ring_of_spell_turning_sends_spells_back_until_it_is_spent():
    scene = exploring(party=[hero(hp=50), caster(*["magic_missile"] * 3, level=1)])
    grant(scene, "ring_of_spell_turning", equip=True, treasure=[1, 1])
    assert [damage(scene.when(cast("magic_missile", "missiles", A, by=B)))[0][0] for _ in range(3)] == [B, B, A]


def test_resisting_fire_takes_a_point_from_each_die():
    scene = exploring(party=[hero(hp=50), caster("fire_ball", level=5)])
    grant(scene, "ring_of_fire_resistance", equip=True)
    outcome = scene.when(cast("fire_ball", "damage", A, by=B), save=[1], damage=[1, 2, 3, 4, 5])
    assert (outcome.of(ev.SaveEvent)[0].modifier, damage(outcome)) == (2, [(A, 11), (B, 6)])


def test_a_potion_can_be_drunk_in_battle():
    scene = exploring(party=[hero(hp=50, current_hp=20), hero()])
    potion = grant(scene, "potion_of_healing")
    drink = cmd.BattleDeclaration(A, "use_item", item_id=potion)
    engage(scene, distance=100).when(fight(drink, hold(B)), healing=[6]).then(ev.HealingAppliedEvent(A, 7))
