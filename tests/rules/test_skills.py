import pytest

import delvelog
from delvelog import InputError
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.projections.seats.filter import visible
from delvelog.testing import Scene
from tests.scenes import CALM, EAST, PARTY_FIRST, A, B, C, corridor, exploring, fight, fighting, hall, hero, hold, room

ORC = cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=5)
BACK_STAB = cmd.BattleDeclaration(A, "attack", "group-0001", "dagger", back_stab=True)
PIT = {"kind": "room", "trigger": "enter", "effect": {"kills": True}}


def thief(**more):
    return hero("thief", wields=["dagger"], **more)


def is_unnoticed(scene):
    scene.given(ORC, cmd.EngageBattle(), **CALM)
    return bool(scene.when(fight(BACK_STAB), initiative=PARTY_FIRST).of(ev.BackStabEvent))


@pytest.mark.parametrize(
    ("class_id", "skill", "chance"),
    [("thief", "hide", 10), ("thief", "move_silently", 20), ("thief", "climb", 87), ("halfling", "hide", 2)],
)
def test_a_skill_has_its_pages_chance(class_id, skill, chance):
    for roll in (chance, chance + 1):
        tried = exploring(party=[hero(class_id)]).when(cmd.UseSkill(A, skill), detection=[roll])
        assert tried.of(ev.DetectionRolledEvent)[0].passed == (roll == chance)


@pytest.mark.parametrize(("class_id", "skill"), [("fighter", "hide"), ("halfling", "move_silently")])
def test_others_have_no_such_skill(class_id, skill):
    exploring(party=[hero(class_id)]).when(cmd.UseSkill(A, skill)).then_refused("exploration.skill.unknown")


@pytest.mark.parametrize("skill", ["hide", "move_silently"])
def test_players_cant_tell_whether_stealth_worked_until_the_back_stab(skill):
    scenes = [exploring(party=[thief()]) for _ in range(2)]
    told = [
        visible(each.when(cmd.UseSkill(A, skill), detection=[roll]).events)
        for each, roll in zip(scenes, (1, 99), strict=True)
    ]
    assert told[0] == told[1] and scenes[0].player_view() == scenes[1].player_view()
    assert [is_unnoticed(each) for each in scenes] == [True, False]


@pytest.mark.parametrize(("skill", "lasts"), [("hide", False), ("move_silently", True)])
def test_hiding_takes_keeping_still(skill, lasts):
    assert is_unnoticed(exploring(party=[thief()]).given(cmd.UseSkill(A, skill), EAST, detection=[1])) == lasts


def test_a_failed_climb_is_a_fall_for_the_referee_to_measure():
    climbed = exploring(party=[thief()]).when(cmd.UseSkill(A, "climb"), detection=[88])
    climbed.then("exploration.skill.failed", "adjudication.ruling_needed")


@pytest.mark.parametrize(
    ("level", "roll", "gp", "noticed"),
    [(5, 20, 10, False), (5, 40, 0, False), (5, 41, 0, True), (7, 10, 10, False), (7, 11, 0, False), (7, 21, 0, True)],
)
def test_picking_a_pocket_is_harder_above_fifth_level_and_noticed_at_twice_the_chance(level, roll, gp, noticed):
    scene = exploring(party=[thief(), hero(level=level, gp=50)])
    tried = scene.when(cmd.UseSkill(A, "pick_pockets", B), detection=[roll])
    assert (scene.view().party[0].inventory.purse.gp, bool(tried.of(ev.TheftNoticedEvent))) == (gp, noticed)


def test_a_master_thief_fails_once_in_a_hundred():
    scene = exploring(party=[thief(level=14), hero(gp=50)])
    scene.when(cmd.UseSkill(A, "pick_pockets", B), detection=[100]).then("exploration.skill.failed")


def test_a_monster_that_notices_a_theft_attacks():
    scene = exploring(party=[thief()]).given(ORC, **CALM)
    scene.given(cmd.UseSkill(A, "pick_pockets", "monster-0001"), detection=[41])
    assert scene.view().mode == "battle"


def test_a_seat_must_command_a_victim_and_an_heir():
    with delvelog.open("memory://") as engine:
        session = engine.start("game", hall(), [thief(), hero(gp=50), hero(gp=50)], seed=1)
        session.execute(cmd.SetCondition(C, "dead"))
        ann = session.player("ann", members=[A])
        for command in (cmd.UseSkill(A, "pick_pockets", B), cmd.TakeFromBody(C, B), cmd.TakeFromBody(C)):
            assert [each.code for each in ann.execute(command).rejections] == ["session.command.not_permitted"]
        assert ann.execute(cmd.TakeFromBody(C, A)).accepted
        assert session.player("bo", members=[A, B]).execute(cmd.UseSkill(A, "pick_pockets", B)).accepted


@pytest.mark.parametrize(
    ("score", "modifier", "roll", "success"),
    [
        (12, 0, 12, True),
        (12, 0, 13, False),
        (12, 4, 9, False),
        (12, -4, 16, True),
        (3, 4, 1, True),
        (18, -4, 20, False),
    ],
)
def test_an_ability_check_is_equal_or_under_with_1_and_20_certain(score, modifier, roll, success):
    checked = exploring(party=[hero(dex=score)]).when(cmd.CheckAbility(A, "dex", modifier), ability=[roll])
    checked.then(ev.AbilityCheckedEvent(A, "dex", score, modifier, roll, success))


def test_an_adjustment_is_unmodified_and_levels_follow_it():
    scene = exploring(party=[hero(str=18)])

    def adjusted(amount, *dice):
        (sheet,) = scene.given(cmd.AdjustXP(A, amount, "A slip."), advancement=dice).view().party
        return sheet.xp, sheet.level, sheet.max_hp

    assert adjusted(4_000, 5, 6) == (4_000, 3, 19)
    assert adjusted(-1, 6) == (3_999, 2, 13)
    assert adjusted(-5_000, 5) == (0, 1, 8)


@pytest.mark.parametrize("slip", [cmd.AdjustXP(A, 2_500, "A slip."), cmd.AwardXP(A, 2_500)])
def test_a_level_that_is_put_right_takes_what_it_gave_and_gives_it_again(slip):
    scene = exploring().given(slip, advancement=[2])
    assert scene.given(cmd.AdjustXP(A, -2_500, "Put right."), advancement=[8]).view().party[0].max_hp == 8
    assert scene.given(slip, advancement=[8]).view().party[0].max_hp == 10


@pytest.mark.parametrize(("level", "hp", "left"), [(3, 30, 20), (3, 2, 2), (11, 50, 48)])
def test_a_level_whose_roll_is_unknown_takes_an_even_share(level, hp, left):
    scene = exploring(party=[hero(level=level, hp=hp)])
    assert scene.given(cmd.AdjustXP(A, -1, "A slip.")).view().party[0].max_hp == left
    assert scene.given(cmd.AdjustXP(A, 1, "No slip.")).view().party[0].max_hp == hp


def test_a_normal_human_is_hired_and_takes_up_a_class_once_it_has_xp():
    porter = hero("normal_human", level=0, hp=2, wears="chainmail")
    scene = Scene(hall(), [hero()]).given(cmd.HireRetainer(A, porter), hiring=[5, 5])
    sheet = scene.view().party[1]
    assert (sheet.level, sheet.thac0, sheet.attack_bonus) == (0, 20, -1)
    scene.when(cmd.ChooseClass(B, "thief")).then_refused("party.class.not_due")
    scene.when(cmd.AwardXP(B, 10_000)).then(ev.ClassDueEvent(B))
    scene.when(cmd.ChooseClass(B, "elf")).then_refused("party.class.not_open")
    sheet = scene.given(cmd.ChooseClass(B, "thief"), advancement=[4]).view().party[1]
    assert (sheet.class_id, sheet.level, sheet.xp, sheet.max_hp, sheet.armour_class) == ("thief", 1, 1_199, 4, 9)


def test_heroism_makes_a_normal_human_a_fighter_of_fourth_level():
    scene = exploring(party=[hero("normal_human", level=0, hp=2)]).given(cmd.GrantItem(A, "potion_of_heroism"))
    (drunk,) = scene.when(cmd.UseItem(A, "magic-item-0001")).of(ev.EffectAttachedEvent)
    assert (drunk.effect.traits["attack"], drunk.effect.traits["save_death"]) == (20 - 17, 14 - 10)


@pytest.mark.parametrize(("class_id", "level"), [("fighter", 0), ("normal_human", 1)])
def test_level_0_is_for_normal_humans_alone(class_id, level):
    with pytest.raises(InputError, match="level"):
        Scene(hall(), [hero(class_id, level=level)])


def test_a_sheet_gives_ascending_figures_too():
    (sheet,) = exploring(party=[hero(level=4, wears="plate_mail")]).view().party
    assert (sheet.armour_class, sheet.ascending_ac, sheet.thac0, sheet.attack_bonus) == (3, 16, 17, 2)


@pytest.mark.parametrize(("ruleset", "mean"), [({}, 10.5), ({"roll_4d6_drop_lowest": True}, 12.24)])
def test_the_mean_of_a_rolled_score(ruleset, mean):
    rolled = [delvelog.create_character("A", "fighter", seed=seed, ruleset=ruleset) for seed in range(300)]
    assert sum(sum(each.scores.values()) for each in rolled) / 1_800 == pytest.approx(mean, abs=0.25)


@pytest.mark.parametrize(("doors", "found"), [({}, True), ({1: {}}, True), ({1: {"kind": "secret"}}, False)])
def test_a_trap_that_is_set_off_on_entering_is_found_from_the_threshold(doors, found):
    scene = exploring(corridor(doors=doors, areas=[room(1, trap=PIT)]), [hero("dwarf")])
    assert bool(scene.when(cmd.Search(A, "room_traps"), detection=[2]).of(ev.TrapFoundEvent)) == found


def test_a_trap_that_was_found_is_walked_round():
    scene = exploring(corridor(areas=[room(1, trap=PIT)]), [hero("dwarf")])
    assert scene.given(cmd.Search(A, "room_traps"), EAST, detection=[2], trap=[1]).view().party[0].current_hp == 8


@pytest.mark.parametrize(("poison", "cause"), [(False, "trap"), (True, "poison")])
def test_only_a_poison_trap_kills_by_poison(poison, cause):
    trap = PIT | {"effect": {"kills": True, "poison": poison}}
    exploring(corridor(areas=[room(1, trap=trap)])).when(EAST, trap=[1]).then(ev.DeathEvent(A, cause))


@pytest.mark.parametrize(("springs", "told"), [(True, "sprung"), (False, "removal_failed")])
def test_a_failure_to_remove_a_trap_springs_it_unless_the_ruleset_says_otherwise(springs, told):
    chest = {
        "id": "chest",
        "kind": "treasure_cache",
        "cell": [0, 0],
        "trap": PIT | {"kind": "treasure", "trigger": "open"},
    }
    party = [thief(packs=["torch", "tinder_box"])]
    scene = exploring(corridor(features=[chest]), party, {"failed_trap_removal_springs": springs})
    scene.given(cmd.LightSource(A, "torch"), cmd.InspectTreasure(A, "chest"), tinder=[1], detection=[10])
    scene.when(cmd.RemoveTreasureTrap(A, "chest"), detection=[11]).then(f"exploration.trap.{told}")


def test_listening_needs_no_light():
    exploring(corridor(doors={1: {}})).when(cmd.ListenAtDoor("east", A)).then("exploration.listen.silent")


@pytest.mark.parametrize(
    ("orders", "stays_hidden"),
    [
        ({"action": "hold"}, True),
        ({"action": "move", "move": "fighting_withdrawal"}, False),
        ({"action": "give_item", "item_id": "rope", "targets": (A,)}, False),
    ],
)
def test_hiding_in_a_battle_takes_keeping_still(orders, stays_hidden):
    party = [hero(hp=90), hero(hp=90), hero("thief", hp=90, wields=["sword"], packs=["rope"])]
    scene = fighting("ogre", party=party, lit=True)
    scene.given(fight(hold(A), hold(B), cmd.BattleDeclaration(C, "hide")), detection=[1], attack=[1])
    others = [cmd.BattleDeclaration(each, **orders) if "move" in orders else hold(each) for each in (A, B)]
    ended = scene.when(fight(*others, cmd.BattleDeclaration(C, **orders)), attack=[1]).of(ev.EffectReleasedEvent)
    assert [each.kind for each in ended] == ([] if stays_hidden else ["hiding"])
