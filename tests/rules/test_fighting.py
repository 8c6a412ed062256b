import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.terms import TURN
from delvelog.domain.rules import arithmetic
from tests.scenes import (
    CALM,
    EAST,
    MONSTERS_FIRST,
    PARTY_FIRST,
    WEST,
    A,
    B,
    C,
    attack,
    corridor,
    exploring,
    fight,
    fighting,
    hero,
    hold,
    room,
)

M1, M2 = "monster-0001", "monster-0002"
MISSES = [1] * 20
ATTACKS, HOSTILE, UNCERTAIN, FRIENDLY = [1, 1], [2, 2], [3, 4], [6, 6]


def spawn(monster="orc", count=1, distance=30):
    return cmd.SpawnMonsters(template_id=monster, count_fixed=count, distance_feet=distance)


def meeting(reaction, monster="orc", party=None, distance=30):
    return exploring(party=party).given(spawn(monster, distance=distance), surprise=[6, 6], reaction=reaction)


def move(how, character_id=A):
    return cmd.BattleDeclaration(character_id, "move", "group-0001", move=how)


def blows_by(attacker_id, outcome):
    return [each.amount for each in outcome.of(ev.DamageDealtEvent) if each.attacker_id == attacker_id]


@pytest.mark.parametrize("unbounded", [False, True])
def test_a_natural_1_misses_and_a_natural_20_hits(unbounded):
    assert not arithmetic.attack_hits(1, 20, arithmetic.roll_needed(19, 9, unbounded))
    assert arithmetic.attack_hits(20, -20, arithmetic.roll_needed(19, -3, unbounded))


@pytest.mark.parametrize(("arithmetic", "code"), [(False, "hit"), (True, "missed")])
def test_19_plus_1_against_ac_minus_2(arithmetic, code):
    scene = fighting(
        "gold_dragon",
        party=[hero(str=13, wields=["sword"], hp=500)],
        ruleset={"thac0_arithmetic": arithmetic},
        lit=True,
    )
    outcome = scene.when(fight(attack()), initiative=PARTY_FIRST, attack=[19])
    assert outcome.of(ev.AttackEvent)[0].code == f"combat.attack.{code}"


@pytest.mark.parametrize(("weapon", "distance", "dealt"), [("sword", 5, 5), ("short_bow", 30, 3), (None, 5, 4)])
def test_strength_adds_to_melee_damage_and_dexterity_to_none(weapon, distance, dealt):
    scene = fighting("ogre", party=[hero(str=16, dex=16, wields=["sword", "short_bow"])], distance=distance)
    outcome = scene.when(fight(attack(A, weapon)), initiative=PARTY_FIRST, attack=[20, 1], damage=[3 if weapon else 2])
    assert blows_by(A, outcome) == [dealt]


@pytest.mark.parametrize(("distance", "modifier"), [(50, 1), (51, 0), (101, -1)])
def test_range_modifies_a_shot(distance, modifier):
    scene = fighting(party=[hero(wields=["short_bow"])], distance=distance, lit=True)
    assert scene.when(fight(attack(A, "short_bow")), initiative=PARTY_FIRST).of(ev.AttackEvent)[0].modifier == modifier


@pytest.mark.parametrize(("dexterity", "modifier"), [(16, 1), (18, 2)])
def test_individual_initiative_takes_dexterity(dexterity, modifier):
    scene = fighting(party=[hero(dex=dexterity)], ruleset={"individual_initiative": True})
    assert scene.when(fight(hold())).of(ev.InitiativeRolledEvent)[0].entries[0].modifier == modifier


def test_tied_initiative_is_rolled_again_and_a_slow_weapon_strikes_last():
    scene = fighting(party=[hero(wields=["battle_axe"])])
    outcome = scene.when(fight(attack(A, "battle_axe")), initiative=[3, 3, *PARTY_FIRST], attack=MISSES)
    assert outcome.of(ev.InitiativeRolledEvent)[0].first == "party"
    assert [each.attacker_id for each in outcome.of(ev.AttackEvent)] == [M1, A]


def test_the_dead_do_not_strike_back():
    scene = fighting(party=[hero(hp=1, wields=["sword"]), hero(hp=99)])
    outcome = scene.when(fight(attack(), hold(B)), initiative=MONSTERS_FIRST, tactics=[1], attack=[20])
    assert [each.attacker_id for each in outcome.then(ev.DeathEvent(A, "wounds")).of(ev.AttackEvent)] == [M1]


def test_a_blow_meant_for_the_fallen_is_lost_and_the_next_rank_steps_up_afterwards():
    scene = fighting("orc", 3, [hero(hp=1), hero(), hero()])
    dice = {"initiative": MONSTERS_FIRST, "tactics": [1, 1, 2], "attack": [20, 1]}
    outcome = scene.when(fight(hold(A), hold(B), hold(C)), **dice)
    assert [each.defender_id for each in outcome.events if each.code.startswith("combat.attack")] == [A, B]
    assert scene.view().encounter.front_rank == (B, C)


def test_a_bad_round_is_refused_with_every_fault():
    scene = fighting(party=[hero(), hero(wields=["dagger"]), hero(wields=["sword"])], distance=40)
    scene.when(fight(hold())).then_refused("battle.declaration.roster_mismatch")
    scene.when(fight(attack(A), attack(B, "dagger"), attack(C))).then_refused(
        "battle.declaration.weapon_not_wielded", "combat.attack.out_of_range", "battle.declaration.not_in_front_rank"
    )
    scene.when(fight(move("retreat"), hold(B), hold(C))).then_refused("battle.declaration.formation_split")


def test_a_wider_room_has_a_wider_front_rank():
    edges = {key: {"kind": "open"} for key in ("1,0:west", "1,1:west", "0,1:north", "1,1:north")}
    for level, width in ((corridor(), 2), (corridor(2, height=2, edges=edges), 4)):
        assert len(exploring(level, [hero()] * 6).given(spawn(), **CALM).view().encounter.front_rank) == width


def test_both_sides_close_to_five_feet():
    scene = fighting(distance=100).given(fight(move("close")))
    assert scene.view().encounter.groups[0].distance_feet == 20
    assert scene.given(fight(move("close")), attack=MISSES).view().encounter.groups[0].distance_feet == 5


def test_a_crossbow_fires_every_second_round_under_weapon_reload():
    scene = fighting(party=[hero(wields=["crossbow"])], distance=240, ruleset={"weapon_reload": True})
    shot = fight(attack(A, "crossbow"))
    scene.given(shot, attack=MISSES).when(shot).then_refused("combat.attack.reload")
    scene.given(fight(hold())).when(shot).then("battle.weapon.spent")


def test_burning_oil_is_spent_and_burns_for_two_rounds():
    scene = fighting("ogre", party=[hero(packs=["oil_flask", "tinder_box"], hp=99)], distance=20, hit_points=[8] * 4)
    throw = cmd.BattleDeclaration(A, "use_item", "group-0001", item_id="oil_flask")
    scene.given(
        fight(throw), fight(hold()), fight(hold()), initiative=PARTY_FIRST, attack=[20], damage=[4], effects=[5, 8]
    )
    assert scene.view().monsters[0].current_hp == 33 - 4 - 5
    scene.when(fight(throw)).then_refused("battle.declaration.item_unusable")


@pytest.mark.parametrize(
    ("weapon", "code"), [("sword", "absorbed"), ("silver_dagger", "dealt"), ("holy_water", "dealt")]
)
def test_only_some_weapons_harm_a_wight(weapon, code):
    scene = fighting("wight", party=[hero(wields=[weapon])], distance=10 if weapon == "holy_water" else 5)
    scene.when(fight(attack(A, weapon)), initiative=PARTY_FIRST, attack=[20, 1]).then(f"combat.damage.{code}")


def test_monsters_who_lose_heart_flee_and_count_as_beaten():
    scene = fighting(count=3, hit_points=[1, 8, 8])
    scene.when(fight(attack()), initiative=PARTY_FIRST, attack=[20], morale=[6, 6]).then("battle.side.fled")
    outcome = scene.when(fight(hold())).then("battle.group.routed", "battle.ended.victory")
    assert [each.outcome for each in outcome.of(ev.MonsterDefeatedEvent)] == ["slain", "routed", "routed"]
    scene.when(cmd.TravelToTown()).then(ev.AdventureAwardEvent(30, 0, 30, (A,)))


def test_morale_is_checked_twice_at_most():
    scene = fighting(count=4, hit_points=[1] * 4, party=[hero(hp=99, wields=["sword"])])
    rounds = [scene.when(fight(attack()), initiative=PARTY_FIRST, attack=[20], morale=[1, 1]) for _ in range(3)]
    assert [len(each.of(ev.MoraleCheckedEvent)) for each in rounds] == [1, 1, 0]


def kobolds_den():
    den = room(1, encounter={"monsters": [{"template_id": "kobold", "count_fixed": 5}], "stance": "hostile"})
    scene = exploring(corridor(areas=[den]), [hero(wields=["sword"])])
    return scene.given(EAST, cmd.EngageBattle(), surprise=[6, 6], hit_points=[1] * 5)


def test_sleeping_kobolds_neither_flee_nor_take_their_treasure_away():
    scene = kobolds_den().given(
        *[cmd.SetCondition(f"monster-000{n}", "asleep") for n in range(1, 6)], fight(move("close"))
    )
    codes = [code for _ in range(5) for code in scene.when(fight(attack()), morale=[6, 6]).codes]
    assert codes.count("combat.attack.auto_hit") == 5 and "battle.side.fled" not in codes
    assert scene.view().surroundings.pile.coins.cp >= 5 * 3


def test_those_who_run_leave_the_helpless_behind():
    scene = kobolds_den().given(*[cmd.SetCondition(f"monster-000{n}", "asleep") for n in (1, 2, 3)])
    scene.when(fight(hold()), morale=[6, 6]).then("battle.side.fled", "battle.group.left_behind")
    assert sorted((each.count, each.fleeing) for each in scene.view().encounter.groups) == [(2, True), (3, False)]


def test_a_lair_is_cleared_for_good_and_only_then_gives_up_its_hoard():
    lair = room(1, encounter={"monsters": [{"template_id": "ogre", "count_fixed": 1}], "stance": "indifferent"})
    scene = exploring(corridor(areas=[lair])).given(EAST, cmd.Evade(stay=True), surprise=[6, 6])
    assert not scene.view().surroundings.caches
    scene.given(WEST, EAST, cmd.Approach(), cmd.EndEncounter(defeated=True), surprise=[6, 6])
    assert scene.view().surroundings.caches
    assert scene.given(WEST, EAST).view().mode == "exploring"


def test_a_wipe_ends_the_game_and_the_referee_can_begin_again():
    scene = fighting(party=[hero(hp=1)])
    scene.when(fight(hold()), attack=[20]).then("battle.ended.defeat", "session.game_over")
    scene.when(EAST).then_refused("session.command.wrong_mode")
    scene.given(cmd.PlaceParty(cmd.Location("town")), {"command_type": "add_member", "character": hero()})
    assert scene.given(cmd.EnterDungeon("hall")).view().mode == "exploring"


def test_surprise_gives_a_free_round_to_either_side():
    ambushed = exploring().when(spawn(distance=5), surprise=[6, 1], reaction=HOSTILE, attack=MISSES)
    ambushed.then("battle.started", "combat.attack.missed")
    scene = exploring().given(spawn(distance=5), cmd.EngageBattle(), surprise=[1, 6], reaction=HOSTILE)
    assert not scene.when(fight(hold())).of(ev.AttackEvent)
    assert scene.when(fight(hold())).of(ev.AttackEvent)


def test_a_party_in_the_dark_is_surprised_on_three_in_six():
    for class_id, threshold in (("fighter", 3), ("dwarf", 2)):
        assert exploring(party=[hero(class_id)]).when(spawn()).of(ev.SurpriseRolledEvent)[1].threshold == threshold


def test_monsters_are_met_no_further_off_than_the_walls_allow():
    den = room(1, encounter={"monsters": [{"template_id": "orc", "count_fixed": 1}]})
    scene = exploring(corridor(4, areas=[den])).given(EAST, distance=[6, 6], **CALM)
    assert scene.view().encounter.groups[0].distance_feet == 20


def test_each_stance_takes_its_course():
    assert meeting(ATTACKS).view().mode == "battle"
    meeting(HOSTILE).when(cmd.Wait()).then("battle.started")
    meeting(UNCERTAIN).when(cmd.Wait(), reaction=FRIENDLY).then(ev.StanceChangedEvent("friendly"))
    assert meeting(FRIENDLY).given(cmd.Wait(), cmd.Evade()).view().clock_rounds == 2 * TURN


def test_charisma_sways_a_parley():
    scene = meeting(HOSTILE, party=[hero(cha=18)])
    scene.when(cmd.Parley(A), reaction=[3, 4]).then(ev.StanceChangedEvent("indifferent"))


def test_the_faster_side_gets_away_and_the_slower_is_caught():
    meeting(HOSTILE, "goblin").when(cmd.Evade()).then("encounter.evasion.succeeded")
    scene = meeting(HOSTILE, party=[hero(wears="leather")], distance=60).given(cmd.Evade())
    scene.when(cmd.Parley(A)).then_refused("encounter.parley.mid_pursuit")
    scene.when(cmd.Wait()).then("encounter.pursuit.caught", "battle.started")


@pytest.mark.parametrize(
    ("monster", "drop", "works"), [("orc", "treasure", True), ("orc", "food", False), ("normal_wolf", "food", True)]
)
def test_the_right_bait_stops_pursuers(monster, drop, works):
    scene = meeting(HOSTILE, monster, [hero(gp=5, packs=["rations_iron"])], distance=200)
    assert ("encounter.pursuit.distracted" in scene.when(cmd.Evade(drop), reaction=[3]).codes) == works


def test_thirty_rounds_of_running_exhaust_the_party_until_it_rests_three_turns():
    scene = meeting(HOSTILE).given(cmd.Evade(), *[cmd.Wait()] * 29, cmd.Rest("turn"), cmd.Rest("turn"))
    assert (scene.view().party[0].conditions, scene.view().party[0].armour_class) == (("exhausted",), 11)
    assert scene.given(cmd.Rest("turn")).view().party[0].conditions == ()


def test_a_retreat_is_struck_at_plus_two_and_becomes_a_pursuit():
    outcome = fighting().when(fight(move("retreat")), initiative=MONSTERS_FIRST, attack=MISSES)
    assert outcome.then("battle.ended.fled", "encounter.evasion.pursuit").of(ev.AttackEvent)[0].modifier == 2


def test_beaten_adventurers_leave_their_kit():
    rivals = cmd.SpawnNpcParty(party_kind="basic", count_dice="1", distance_feet=5)
    scene = exploring().given(rivals, cmd.DealDamage("npc-0001", 99), **CALM)
    assert scene.view().surroundings.pile.items


def test_the_referee_can_mend_a_mistake():
    scene = exploring(party=[hero(gp=9, packs=["rope"]), hero()])
    scene.given(cmd.DealDamage(A, 99), cmd.ClearCondition(A, "dead"), cmd.Heal(A, 3), cmd.SetCondition(A, "blind", 5))
    scene.given(cmd.TakeItem(A, "rope"), {"command_type": "take_coins", "character_id": A, "coins": {"gp": 4}})
    (member,) = scene.given(cmd.RemoveMember(B)).view().party
    assert (member.current_hp, member.conditions, member.inventory.items, member.load) == (4, ("blind",), (), 5)
    assert scene.given(cmd.AdvanceTime(5, "round")).view().party[0].conditions == ()
    scene.when(cmd.Heal(B, 1)).then_refused("session.command.unknown_target")
