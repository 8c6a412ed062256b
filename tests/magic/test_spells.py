import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.character import MemorizedSpell
from delvelog.testing import Scene
from tests.magic.casters import cast, caster, cleric, damage, declare, gained, rounds, sheet
from tests.rulings.policies import policy
from tests.scenes import (
    CALM,
    EAST,
    MONSTERS_FIRST,
    PARTY_FIRST,
    A,
    B,
    attack,
    by_torchlight,
    corridor,
    exploring,
    fight,
    fighting,
    hall,
    hero,
    hold,
    room,
)

M1, M2, M3 = (f"monster-000{number}" for number in (1, 2, 3))


def prepare(*spell_ids):
    return cmd.PrepareSpells(A, tuple(MemorizedSpell(each.lstrip("-"), each.startswith("-")) for each in spell_ids))


def test_spells_are_prepared_once_after_each_sleep_and_take_an_hour():
    scene = Scene(hall(), [caster(level=1, spell_book=["sleep"])])
    scene.when(prepare("sleep")).then_refused("magic.memorize.needs_sleep")
    before = scene.given(cmd.Rest("night")).view().clock_rounds
    assert sheet(scene).can_prepare
    scene.given(prepare("sleep")).when(prepare("sleep")).then_refused("magic.memorize.needs_sleep")
    assert scene.view().clock_rounds == before + 360
    assert (sheet(scene).memorized_spells, sheet(scene).spell_slots[0]) == ((MemorizedSpell("sleep"),), 1)


@pytest.mark.parametrize(
    ("who", "wanted", "code"),
    [
        (hero(), [], "not_a_caster"),
        (caster(), ["wish"], "unknown_spell"),
        (caster(), ["bless"], "wrong_list"),
        (caster(), ["sleep"], "not_in_book"),
        (caster(spell_book=["sleep"]), ["-sleep"], "not_reversible"),
        (caster(level=1, spell_book=["sleep"]), ["sleep", "sleep"], "slots_exceeded"),
        (cleric(level=2), ["bless"], "slots_exceeded"),
        (cleric(), ["-bless"], "divine_reverses_at_cast"),
    ],
)
def test_a_bad_choice_of_spells_is_refused(who, wanted, code):
    Scene(hall(), [who]).given(cmd.Rest("night")).when(prepare(*wanted)).then_refused(f"magic.memorize.{code}")


def test_spells_are_memorized_once_a_day():
    scene = Scene(hall(), [caster(level=1, spell_book=["sleep"])]).given(cmd.Rest("night"), prepare("sleep"))
    for _ in range(2):
        scene.given(cmd.Rest("night")).when(prepare("sleep")).then_refused("magic.memorize.already_today")
        assert not sheet(scene).can_prepare
    scene.given(cmd.AdvanceTime(41, "turn")).when(prepare("sleep")).then_refused("magic.memorize.already_today")
    assert sheet(scene.given(cmd.AdvanceTime(1, "turn"))).can_prepare
    scene.when(prepare("sleep")).then("magic.memorize.prepared")


def test_casters_share_the_hour_unless_time_has_passed_between():
    scene = Scene(hall(), [cleric()] * 4).given(cmd.Rest("night"))
    dawn = scene.view().clock_rounds
    scene.given(*(cmd.PrepareSpells(f"character-000{number}") for number in (1, 2, 3)))
    assert scene.view().clock_rounds == dawn + 360
    scene.given(cmd.AdvanceTime(1, "turn"), cmd.PrepareSpells("character-0004"))
    assert scene.view().clock_rounds == dawn + 360 + 60 + 360


def test_spells_are_learned_in_town_in_one_week_with_a_mentor():
    exploring(party=[caster()]).when(cmd.LearnSpell(A, "sleep")).then_refused("session.command.wrong_mode")
    scene = Scene(hall(), [caster(), caster()]).given(cmd.LearnSpell(A, "sleep"))
    assert scene.view().clock_rounds == 7 * 8640
    assert scene.given(cmd.LearnSpell(A, "web"), cmd.LearnSpell(B, "web")).view().clock_rounds == 7 * 8640
    assert scene.given(cmd.Rest("day"), cmd.LearnSpell(B, "fly")).view().clock_rounds == 15 * 8640


def test_a_book_holds_as_many_spells_as_its_owner_can_memorize():
    scene = Scene(hall(), [caster(level=2, spell_book=["sleep"]), cleric()])
    for who, spell_id, code in [(B, "sleep", "not_arcane"), (A, "bless", "wrong_list"), (A, "sleep", "duplicate")]:
        scene.when(cmd.LearnSpell(who, spell_id)).then_refused(f"magic.book.{code}")
    scene.given(cmd.LearnSpell(A, "shield")).when(cmd.LearnSpell(A, "light_mu")).then_refused(
        "magic.book.capacity_exceeded"
    )
    assert sheet(scene).spell_book == ("sleep", "shield")


def test_a_cleric_reverses_as_it_casts_and_a_magic_user_as_it_memorizes():
    scene = exploring(party=[cleric("light_c"), caster("light_mu")])
    scene.when(cast("-light_mu", "darken", B, by=B)).then_refused("magic.cast.not_memorized")
    assert scene.given(cast("light_mu", "illuminate", B, by=B)).view().surroundings.lit
    assert not scene.given(cast("-light_c", "darken", A)).view().surroundings.lit
    assert sheet(scene).memorized_spells == ()


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (cast("wish", "cast"), "unknown_spell"),
        (cast("sleep", "hd_budget", A), "not_memorized"),
        (cast("-shield", "shield"), "not_reversible"),
        (cast("shield", "wall"), "unknown_mode"),
        (cast("magic_missile", "missiles", "nobody"), "unknown_target"),
        (cast("magic_missile", "missiles", A), "target_count"),
    ],
)
def test_a_bad_cast_is_refused(command, code):
    exploring(party=[caster("shield", "magic_missile")]).when(command).then_refused(f"magic.cast.{code}")


def test_light_laid_on_a_cell_stays_there():
    scene = exploring(party=[caster("light_mu")])
    scene.when(cast("light_mu", "illuminate", "cell:hall:1:9,9")).then_refused("magic.cast.unknown_target")
    assert scene.given(cast("light_mu", "illuminate", "cell:hall:1:0,0")).view().surroundings.lit
    assert not scene.given(EAST).view().surroundings.lit


def test_a_fire_ball_fills_its_area_and_a_save_halves_it():
    scene = fighting("ogre", 10, [caster("fire_ball", level=5)], distance=60, hit_points=[8] * 40)
    outcome = scene.when(
        fight(declare("fire_ball", "damage")), initiative=PARTY_FIRST, save=[20] + [1] * 7, damage=[3] * 40
    )
    assert [amount for _, amount in damage(outcome)] == [7] + [15] * 7


@pytest.mark.parametrize("friendly_fire", [True, False])
def test_a_blast_in_melee_catches_the_front_rank(friendly_fire):
    scene = fighting("ogre", 1, [caster("fire_ball", level=5)], ruleset={"aoe_friendly_fire": friendly_fire})
    outcome = scene.when(fight(declare("fire_ball", "damage")), initiative=PARTY_FIRST, attack=[1])
    assert (A in dict(damage(outcome))) == friendly_fire


def test_a_blast_that_kills_destroys_gear_but_not_coins():
    scene = exploring(party=[caster("fire_ball"), hero(hp=1, gp=9, packs=["rope"])])
    scene.given(cast("fire_ball", "damage", B))
    assert (sheet(scene, B).inventory.items, sheet(scene, B).inventory.purse.gp) == ((), 9)


def test_sleep_takes_the_weakest_within_its_hit_dice_and_a_blade_kills_a_sleeper():
    scene = fighting("gnoll", 4, [caster("sleep"), hero(wields=["sword"], hp=50)], hit_points=[8] * 8)
    outcome = scene.when(
        fight(declare("sleep", "hd_budget"), attack(B)), initiative=PARTY_FIRST, magic=[2, 3], damage=[1]
    )
    assert gained(outcome) == [(M1, "asleep"), (M2, "asleep")]
    outcome.then(ev.DeathEvent(M1, "wounds"))


def test_five_sleeping_kobolds_do_not_flee():
    scene = fighting("kobold", 5, [caster("sleep")])
    scene.given(fight(declare("sleep", "hd_budget")), initiative=PARTY_FIRST, magic=[8, 8])
    assert not any(scene.when(fight(hold())).of(ev.GroupFledEvent) for _ in range(5))


@pytest.mark.parametrize(
    ("monster", "spell", "mode"), [("skeleton", "sleep", "hd_budget"), ("troll", "charm_person", "charm")]
)
def test_a_spell_on_the_wrong_kind_of_creature_is_spent_for_nothing(monster, spell, mode):
    scene = fighting(monster, 1, [caster(spell)], distance=100)
    scene.when(fight(declare(spell, mode))).then("magic.cast.cast", "magic.cast.no_effect")
    assert sheet(scene).memorized_spells == ()


def test_a_caster_who_is_hit_first_loses_the_spell():
    scene = fighting("orc", 1, [caster("sleep")])
    outcome = scene.when(fight(declare("sleep", "hd_budget")), initiative=MONSTERS_FIRST, attack=[20])
    outcome.then("battle.spell.declared", "magic.cast.disrupted")
    assert (gained(outcome), sheet(scene).memorized_spells) == ([], ())


def test_range_and_touch_are_checked_in_battle():
    scene = fighting("orc", 1, [cleric("cure_light_wounds", "hold_person_c")], distance=200)
    scene.when(fight(declare("hold_person_c", "group"))).then_refused("magic.cast.out_of_range")
    close = fighting("orc", 1, [cleric("cure_light_wounds")])
    assert not damage(close.when(fight(declare("-cure_light_wounds", "harm")), initiative=PARTY_FIRST, attack=[1, 1]))


def test_a_charmed_monster_fights_its_friends():
    scene = fighting("orc", 2, [caster("charm_person")], hit_points=[8, 8])
    outcome = scene.when(fight(declare("charm_person", "charm", M2)), initiative=PARTY_FIRST, save=[1], attack=[1, 1])
    assert (M2, M1) in [(each.attacker_id, each.defender_id) for each in outcome.of(ev.AttackEvent)]
    assert scene.player_view().encounter.allies == (M2,)


def test_the_summoned_earn_the_party_no_xp():
    scene = fighting("kobold", 1, [caster("conjure_elemental")])
    outcome = scene.when(fight(declare("conjure_elemental", "fire")), initiative=PARTY_FIRST, attack=[20])
    assert [each.template_id for each in outcome.of(ev.MonsterDefeatedEvent)] == ["kobold"]


def test_two_of_one_spell_do_not_add_up():
    scene = by_torchlight(exploring(party=[cleric("bless", "bless", wields=["mace"])]))
    scene.given(*[cast("bless", "battle")] * 2)
    scene.given(cmd.SpawnMonsters(template_id="ogre", count_fixed=1, distance_feet=5), cmd.EngageBattle(), **CALM)
    assert scene.when(fight(attack(A, "mace")), initiative=PARTY_FIRST).of(ev.AttackEvent)[0].modifier == 1


@pytest.mark.parametrize(("roll", "left"), [(20, ("shield",)), (21, ())])
def test_a_higher_casters_magic_may_outlast_a_dispel(roll, left):
    scene = exploring(party=[caster("dispel_magic", level=5), caster("shield")]).given(cast("shield", "shield", by=B))
    assert sheet(scene.given(cast("dispel_magic", "dispel", B), effects=[roll]), B).spell_effects == left


def test_mirror_images_take_one_attack_each():
    scene = fighting("orc", 3, [caster("mirror_image")])
    outcome = scene.when(fight(declare("mirror_image", "images")), initiative=PARTY_FIRST, effects=[2])
    assert (len(outcome.of(ev.ImageStruckEvent)), len(outcome.of(ev.AttackEvent))) == (2, 1)


def test_the_invisible_are_left_alone_until_they_attack():
    scene = fighting("ogre", 1, [caster("invisibility", wields=["dagger"])])
    assert not scene.when(fight(declare("invisibility", "invisibility", A)), initiative=PARTY_FIRST).of(ev.AttackEvent)
    outcome = scene.when(fight(attack(A, "dagger")), initiative=PARTY_FIRST)
    assert [each.attacker_id for each in outcome.of(ev.AttackEvent)] == [A, M1]


def test_protection_from_evil_bars_the_enchanted_until_it_is_broken():
    scene = fighting("gargoyle", 1, [cleric("protection_from_evil_c", wields=["mace"])])
    assert not scene.when(fight(declare("protection_from_evil_c", "ward")), initiative=PARTY_FIRST).of(ev.AttackEvent)
    blows = scene.when(fight(attack(A, "mace")), initiative=PARTY_FIRST).of(ev.AttackEvent)[1:]
    assert [each.modifier for each in blows] == [-1] * 4


@pytest.mark.parametrize("kind", ["basic", "expert"])
def test_a_warded_front_rank_can_fight_an_npc_party_to_the_end(kind):
    scene = exploring(party=[cleric("protection_from_evil_c", wields=["mace"])]).given(
        cast("protection_from_evil_c", "ward")
    )
    scene.given(cmd.SpawnNpcParty(party_kind=kind, distance_feet=5), cmd.EngageBattle(), **CALM)
    for _ in range(300):
        if encounter := scene.view().encounter:
            blow = attack(A, "mace", encounter.groups[0].id)
            if not encounter.declarers or scene.when(fight(blow)).rejections:
                scene.given(fight(*map(hold, encounter.declarers)))
    assert scene.view().mode in ("exploring", "game_over")


def test_silence_stops_every_caster_near_it():
    scene = exploring(party=[cleric("silence_15_radius"), caster("shield")])
    scene.given(cast("silence_15_radius", "creature", A), save=[1])
    scene.when(cast("shield", "shield", by=B)).then_refused("magic.cast.silenced_area")


def test_a_wall_holds_back_the_weak_and_burns_the_strong():
    weak, strong = (fighting(each, 1, [caster("wall_of_fire")]) for each in ("orc", "wraith"))
    assert not weak.when(fight(declare("wall_of_fire", "cast")), initiative=PARTY_FIRST).of(ev.AttackEvent)
    assert damage(strong.when(fight(declare("wall_of_fire", "cast")), initiative=PARTY_FIRST, damage=[3]))[0] == (M1, 6)


def test_knock_opens_a_locked_door_and_hold_portal_shuts_it():
    scene = exploring(corridor(doors={1: {"locked": True}}), [caster("knock", "hold_portal")])
    scene.when(cast("knock", "cast", "east")).then("exploration.door.unlocked", "exploration.door.opened")
    scene.given(cast("hold_portal", "cast", "east"), effects=[1, 1])
    scene.when(cmd.OpenDoor("east")).then_refused("exploration.door.held")
    scene.given(cmd.AdvanceTime(3, "turn"), cmd.OpenDoor("east"))


def test_no_monster_wanders_into_a_room_that_is_locked_by_magic():
    level = corridor(2, doors={1: {}}, areas=[room(1)], wandering={"chance_in_six": 6})
    scene = exploring(level, [caster("wizard_lock")]).given(
        cmd.OpenDoor("east"), EAST, cast("wizard_lock", "cast", "west")
    )
    scene.when(cmd.Rest("night")).then("exploration.rest.rested")
    scene.given(cmd.OpenDoor("west")).when(cmd.Rest("night")).then("exploration.rest.interrupted")


def test_find_traps_reaches_thirty_feet():
    trap = {"kind": "room", "trigger": "enter", "effect": {"damage_dice": "1d6"}}
    scene = exploring(corridor(areas=[room(3, trap=trap), room(4, trap=trap)]), [cleric("find_traps")])
    outcome = scene.when(cast("find_traps", "cast"))
    assert [each.trap_ref for each in outcome.of(ev.TrapFoundEvent)] == ["area:room-3"]
    assert outcome.of(ev.SensedEvent)[0].findings == (ev.Finding("trap", "east", 30),)


@pytest.mark.parametrize(("days", "hp"), [(8, 1), (9, 0)])
def test_the_dead_can_be_raised_for_four_days_a_level_above_seventh(days, hp):
    scene = Scene(hall(), [cleric("raise_dead"), hero()]).given(cmd.DealDamage(B, 99), cmd.AdvanceTime(days, "day"))
    assert sheet(scene.given(cast("raise_dead", "restore_life", B)), B).current_hp == hp


def test_the_raised_stay_weak_for_two_weeks_whatever_cures_them():
    scene = Scene(hall(), [hero(gp=1525), hero()]).given(cmd.DealDamage(B, 99), cmd.PurchaseHealing(B, "raise_dead"))
    scene.when(cmd.PurchaseHealing(B, "cure_light_wounds")).then_refused("town.healing.no_effect")
    assert (sheet(scene, B).conditions, sheet(scene, B).movement_rate) == (("weakened",), 60)
    assert sheet(scene.given(cmd.AdvanceTime(14, "day")), B).conditions == ()


def test_the_temple_charges_the_patient_first_and_then_the_party():
    scene = Scene(hall(), [hero(gp=100), hero(gp=10, current_hp=1)])
    scene.when(cmd.PurchaseHealing(B, "cure_disease")).then_refused("items.purchase.insufficient_funds")
    scene.given(cmd.PurchaseHealing(B, "cure_light_wounds"), healing=[4])
    assert [(each.inventory.purse.gp, each.current_hp) for each in scene.view().party] == [(85, 8), (0, 6)]


@pytest.mark.parametrize(("wait", "hp"), [(9, 1), (10, 0)])
def test_neutralize_poison_revives_within_ten_rounds(wait, hp):
    scene = fighting("pit_viper", 1, [hero(), cleric("neutralize_poison")])
    scene.given(fight(hold(), hold(B)), tactics=[1], attack=[20], damage=[1], save=[1]).given(rounds(wait))
    scene.given(fight(declare("neutralize_poison", "neutralize", A, by=B, group=None)), attack=[1])
    assert sheet(scene).current_hp == hp


def test_turning_routs_as_many_hit_dice_as_are_rolled_and_the_rest_attack():
    spawn = cmd.SpawnMonsters(template_id="skeleton", count_fixed=5, distance_feet=30)
    scene = exploring(party=[cleric(level=1), hero()]).given(spawn, **CALM)
    scene.when(cmd.TurnUndead(B)).then_refused("magic.turning.not_a_turner")
    scene.when(cmd.TurnUndead(A), turning=[3, 4, 1, 2]).then("magic.turning.turned", "battle.started")
    assert [group.count for group in scene.view().encounter.groups] == [2]
    turn = fight(cmd.BattleDeclaration(A, "turn_undead"), hold(B))
    scene.when(turn, turning=[3, 3]).then("magic.turning.failed")
    scene.when(turn, turning=[6, 6, 6, 6], initiative=PARTY_FIRST).then("battle.ended.victory")


def test_a_strong_cleric_destroys_at_least_one():
    scene = fighting("wight", 2, [cleric(level=7)])
    outcome = scene.when(fight(cmd.BattleDeclaration(A, "turn_undead")), turning=[1, 1, 1, 1], initiative=PARTY_FIRST)
    outcome.then(ev.UndeadDestroyedEvent(A, 2, (M1,)), ev.DeathEvent(M1, "turning"))


def test_an_illusion_is_spent_and_asks_for_a_ruling_that_players_do_not_see():
    with delvelog.open("memory://") as engine:
        session = engine.start("game", hall(), [caster("phantasmal_force")])
        receipt = session.player("ann").execute(cast("phantasmal_force", "cast"))
        assert receipt.accepted and "adjudication.ruling_needed" not in [each.code for each in receipt.events]
        asked = [each for entry in session.log() for each in entry.events if isinstance(each, ev.RulingNeededEvent)]
        assert [(each.kind, each.subject_id) for each in asked] == [("spell", "phantasmal_force")]
        assert session.view().party[0].memorized_spells == ()


def test_the_tables_ruling_on_an_illusion_comes_back_on_the_receipt():
    ruling = policy(type="cast_spell", match={"/spell_id": "phantasmal_force"})
    with delvelog.open("memory://") as engine:
        session = engine.start("game", hall(), [caster("phantasmal_force")], campaign_id="campaign-1")
        session.execute({"command_type": "record_ruling", "policy": ruling})
        assert session.execute(cast("phantasmal_force", "cast")).table_decision.outcome == "Outcome of p."


@pytest.mark.parametrize(
    ("kind", "params", "verdict", "data"),
    [
        ("turning.result", {"cleric_level": 1, "monster_id": "ghoul", "roll": 11}, "legal", {"needed": 11}),
        ("turning.result", {"cleric_level": 1, "hit_dice": 2, "roll": 8}, "illegal", {"needed": 9}),
        ("turning.result", {"cleric_level": 4, "hit_dice": 1}, "legal", {"result": "destroyed"}),
        ("turning.result", {"cleric_level": 14, "monster_id": "orc"}, "illegal", {"result": "fails"}),
        ("spell.effect", {"spell_id": "bless", "reversed": True}, "legal", {"name": "Blight", "level": 2}),
        ("spell.effect", {"spell_id": "sleep", "reversed": True}, "illegal", {}),
        ("spell.effect", {"spell_id": "commune"}, "cannot-adjudicate", {"reason_code": "gm-discretion"}),
    ],
)
def test_the_rules_answer_questions_on_magic(kind, params, verdict, data):
    receipt = delvelog.query(kind, params)
    assert (receipt.verdict, receipt.data | data) == (verdict, receipt.data)
