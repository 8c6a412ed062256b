import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Coins
from delvelog.testing import Scene
from tests.scenes import CALM, EAST, ENTER, WEST, A, B, C, corridor, exploring, fighting, hall, hero, room

GEM = {"instance_id": "valuable-0001", "kind": "gem", "value_gp": 50}
WAND = {"instance_type": "magic_item", "instance_id": "magic-item-0001", "template_id": "wand_of_fear"}


def add(character):
    return {"command_type": "add_member", "character": character}


def in_town(*party, ruleset=None):
    return Scene(hall(), list(party) or [hero()], ruleset)


def test_a_new_member_joins_at_the_back_with_no_die_and_no_time():
    scene = exploring()
    before = scene.view().clock_rounds
    outcome = scene.when(add(hero("thief"))).then("session.member.added")
    assert isinstance(outcome.events[0], ev.MemberAddedEvent) and isinstance(outcome.events[0], ev.PublicEvent)
    assert outcome.steps[0].draws is None
    assert [(each.id, each.class_id) for each in scene.view().party] == [(A, "fighter"), (B, "thief")]
    assert scene.view().clock_rounds == before


def test_nobody_joins_in_a_fight():
    fighting().when(add(hero())).then_refused("session.command.wrong_mode")


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"id": "x", "conditions": [{"condition": "blind"}]}, "party.add.id_assigned"),
        ({"conditions": [{"condition": "blind"}], "inventory": {"valuables": [GEM]}}, "party.add.under_effects"),
        ({"stat_modifiers": [{"kind": "attack_bonus", "effect_id": "e"}]}, "party.add.under_effects"),
        ({"inventory": {"valuables": [GEM]}}, "party.add.carries_instances"),
        ({"inventory": {"items": [WAND]}}, "party.add.carries_instances"),
        ({"inventory": {"wielded": [WAND]}}, "party.add.carries_instances"),
    ],
)
def test_a_newcomer_is_refused_for_the_first_reason_that_applies(fields, code):
    in_town().when(add(hero(**fields))).then_refused(code)


def test_no_two_members_ever_share_an_id():
    scene = in_town(hero(), hero(id=A), hero(id="character-0004"))
    scene.given(cmd.RemoveMember(B), add(hero()), add(hero()))
    assert [each.id for each in scene.view().party] == [A, "character-0004", C, "character-0005"]


def test_the_hundred_and_first_living_member_is_refused():
    in_town(*[hero()] * 100).when(add(hero())).then_refused("party.add.party_full")


def test_a_newcomers_coins_earn_no_xp():
    scene = exploring().given(add(hero(gp=500)), cmd.GrantCoins(A, Coins(gp=40)))
    scene.when(cmd.TravelToTown()).then(ev.AdventureAwardEvent(0, 40, 20, (A, B)))


def test_an_item_that_only_a_newcomer_knows_can_be_used():
    flail = {
        "item_type": "weapon",
        "id": "flail",
        "name": "Flail",
        "cost_gp": 8,
        "damage": "1d6",
        "qualities": ["melee"],
    }
    scene = in_town().given(add(hero(packs=[flail])), cmd.EquipItem(B, "flail"))
    assert scene.view().party[1].inventory.wielded[0].name == "Flail"


def test_a_tenth_level_fighter_with_con_16_who_rolled_nine_fours_has_56_hit_points():
    scene = in_town(hero(con=16, hp=6))
    scene.given(*[cmd.AwardXP(A, 10**6)] * 9, advancement=[4] * 8)
    assert (scene.view().party[0].level, scene.view().party[0].max_hp) == (10, 56)


def test_one_award_gains_one_level_and_stops_short_of_the_next():
    member = in_town().given(cmd.AwardXP(A, 10**6)).view().party[0]
    assert (member.level, member.xp) == (2, 3_999)


@pytest.mark.parametrize(
    ("character", "earned"),
    [
        (hero(str=16), 110),
        (hero(str=5), 80),
        (hero("elf", int=16, str=13), 110),
        (hero("halfling", dex=13, str=3), 105),
    ],
)
def test_prime_requisites_modify_xp(character, earned):
    assert in_town(character).given(cmd.AwardXP(A, 100)).view().party[0].xp == earned


def chest(**contents):
    return corridor(areas=[room(1, features=[{"id": "chest", "kind": "treasure_cache", **contents}])])


def test_treasure_earns_xp_only_once_it_is_home_and_only_once():
    scene = exploring(chest(coins={"gp": 100}, valuables=[{"kind": "gem", "value_gp": 50}]), [hero(gp=30), hero()])
    scene.given(EAST, cmd.TakeTreasure("chest"), WEST)
    assert scene.view().party[0].xp == 0
    scene.given(cmd.TravelToTown(), cmd.SellTreasure(("valuable-0001",)), ENTER, cmd.TravelToTown())
    assert [(each.xp, each.inventory.purse.gp) for each in scene.view().party] == [(75, 130), (75, 50)]


def test_under_immediate_awards_treasure_dropped_and_taken_again_earns_nothing():
    scene = exploring(chest(coins={"gp": 100}), ruleset={"xp_award_timing": "immediate"})
    scene.given(EAST, cmd.TakeTreasure("chest"))
    assert scene.view().party[0].xp == 100
    scene.given(cmd.DropItems(A, coins=Coins(gp=100)), cmd.TakeTreasure("pile"), WEST, cmd.TravelToTown())
    assert scene.view().party[0].xp == 100


def test_a_haul_is_spread_so_that_nobody_is_stopped():
    scene = exploring(chest(coins={"gp": 1_650}), [hero(gp=1_500), hero()]).given(EAST, cmd.TakeTreasure("chest"))
    assert [each.load for each in scene.view().party] == [1_600, 1_550]
    scene.when(WEST).then("exploration.party.moved")


def test_what_does_not_fit_stays_on_the_floor_and_is_the_cheapest():
    scene = exploring(chest(coins={"cp": 1_000, "pp": 1_000})).given(EAST, cmd.TakeTreasure("chest"))
    assert scene.view().surroundings.pile.coins == Coins(cp=400)
    scene.when(cmd.TakeTreasure("chest")).then_refused("exploration.feature.emptied")


def test_a_heap_too_heavy_for_one_is_taken_piece_by_piece():
    scene = exploring(party=[hero(), hero()], ruleset={"encumbrance": "detailed"})
    scene.given(cmd.GrantItem(A, "plate_mail", 7), cmd.DropItems(A, ("plate_mail",) * 7), cmd.TakeTreasure("pile"))
    assert [each.load for each in scene.view().party] == [1_500, 1_500]
    assert scene.view().surroundings.pile.items[0].quantity == 1


@pytest.mark.parametrize(
    ("encumbrance", "character", "rate"),
    [
        ("basic", hero(wears="leather"), 90),
        ("basic", hero(wears="plate_mail", carrying_treasure=True), 30),
        ("basic", hero(gp=1_601), 0),
        ("detailed", hero(wears="leather", packs=["rope", "torch"], gp=120), 120),
        ("detailed", hero(wears="leather", packs=["rope", "torch"], gp=121), 90),
        ("none", hero(wears="plate_mail", gp=9_000), 120),
    ],
)
def test_loads_slow_their_bearer(encumbrance, character, rate):
    assert in_town(character, ruleset={"encumbrance": encumbrance}).view().party[0].movement_rate == rate


def test_a_purchase_is_all_or_nothing_and_gives_change():
    scene = in_town(hero(inventory={"purse": {"pp": 2, "sp": 3}}))
    scene.when(cmd.PurchaseEquipment(A, ("torch", "sword"))).then_refused("items.purchase.insufficient_funds")
    inventory = scene.given(cmd.PurchaseEquipment(A, ("torch",))).view().party[0].inventory
    assert (inventory.purse, inventory.items[0].quantity) == (Coins(pp=1, gp=4, sp=3), 6)


@pytest.mark.parametrize(
    ("character", "code"),
    [
        (hero("magic_user", packs=["leather"]), "armour_forbidden"),
        (hero("thief", packs=["chainmail"]), "armour_not_allowed"),
        (hero("thief", packs=["shield"]), "shield_forbidden"),
        (hero("cleric", packs=["sword"]), "weapon_not_allowed"),
        (hero("dwarf", packs=["long_bow"]), "weapon_forbidden"),
        (hero(packs=["shield"], wields=["pole_arm"]), "two_handed_with_shield"),
        (hero(packs=["rope"]), "not_equippable"),
    ],
)
def test_what_a_class_may_not_equip(character, code):
    item_id = character["inventory"]["items"][0]["template"]
    in_town(character).when(cmd.EquipItem(A, item_id)).then_refused(f"items.equip.{code}")


def test_a_pack_keeps_count_of_a_thousand_daggers_in_a_hundred_bundles():
    scene = in_town().given(*[cmd.GrantItem(A, "dagger")] * 1_000, cmd.TakeItem(A, "dagger", 3))
    assert [each.quantity for each in scene.view().party[0].inventory.items] == [997]
    assert len(scene._game.state.party[A].inventory.pack["dagger"]) == 100


def test_a_rolled_character_meets_its_class_and_pays_for_its_gear():
    for seed in range(40):
        halfling = delvelog.create_character("Pim", "halfling", seed=seed, purchases=["leather"], equip_ids=["leather"])
        assert min(halfling.scores["con"], halfling.scores["dex"]) >= 9
        assert halfling.inventory.purse.gp in range(10, 161, 10)
        assert in_town(halfling).view().party[0].inventory.worn_armour.item_id == "leather"


def test_first_level_hit_points_can_be_rolled_again():
    def pips(seed, **ruleset):
        fighter = delvelog.create_character("Ada", "fighter", seed=seed, ruleset=ruleset)
        return fighter.max_hp if 9 <= fighter.scores["con"] <= 12 else 8

    assert min(pips(seed) for seed in range(80)) == 1
    assert min(pips(seed, hp_reroll_at_first_level=True) for seed in range(80)) == 3


def test_two_points_buy_one_of_a_prime_requisite():
    rolled = ((seed, delvelog.create_character("Ada", "fighter", seed=seed).scores) for seed in range(99))
    seed, scores = next((seed, scores) for seed, scores in rolled if scores["int"] > 10 and scores["str"] < 18)
    adjusted = delvelog.create_character("Ada", "fighter", seed=seed, adjustment={"int": -2, "str": 1}).scores
    assert adjusted == scores | {"int": scores["int"] - 2, "str": scores["str"] + 1}
    for bad in ({"str": 1}, {"dex": -2, "str": 1}, {"int": -2, "cha": 1}):
        with pytest.raises(delvelog.InputError):
            delvelog.create_character("Ada", "fighter", seed=seed, adjustment=bad)


def test_no_monster_gets_a_members_id():
    spawn = cmd.SpawnMonsters(template_id="ogre", count_fixed=1, distance_feet=30)
    scene = exploring(party=[hero(id="monster-0001")]).given(spawn, **CALM)
    assert [each.id for each in scene.view().monsters] == ["monster-0002"]


@pytest.mark.parametrize(
    ("inventory", "fault"),
    [
        ({"worn_armour": {"template": "torch"}}, "'torch' is no armour"),
        ({"shield": {"template": "sword"}}, "'sword' is no shield"),
        ({"rings": [{"instance_id": "x", "template_id": "sword_plus_1"}]}, "'x' is no ring"),
        (
            {"items": [{"template": {"item_type": "gear", "id": "magic-item-0001", "name": "Key", "cost_gp": 0}}]},
            "engine's",
        ),
    ],
)
def test_a_sheet_with_an_item_out_of_its_place_is_refused(inventory, fault):
    with pytest.raises(delvelog.InputError, match=fault):
        delvelog.load_party([hero() | {"inventory": inventory}])
