"""The helpless, long work, flight, talk, the order of a round, and what earns XP."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.catalog import srd
from delvelog.domain.game import Game
from delvelog.domain.state import clone
from delvelog.projections.text.lines import describe
from delvelog.testing import Scene
from tests.magic.casters import caster, sheet
from tests.scenes import (
    CALM,
    EAST,
    ENTER,
    GLOW,
    WEST,
    A,
    B,
    C,
    attack,
    corridor,
    exploring,
    fight,
    fighting,
    hall,
    hero,
    hold,
    room,
)

M1 = "monster-0001"
# What takes no deed of a member's: time passes, the temple works, one is left in bed, and the players talk and roll.
WITHOUT_A_DEED = {
    "rest",
    "wait",
    "resolve_battle_round",
    "purchase_healing",
    "leave_behind",
    "leave_adventure",
    "roll_recruit",
    "roll_dice",
    "say",
    "stir_dice",
}


def moments():
    """Scenes that between them offer nearly every player's command."""
    gem = {"instance_id": "gem-1", "kind": "gem", "value_gp": 10}
    kit = ["iron_spikes", "torch", "tinder_box", "thieves_tools", "rations_iron", "mace"]
    cache = {"id": "chest", "kind": "treasure_cache", "coins": {"gp": 5}}
    level = corridor(doors={1: {}, 2: {"stuck": True}}, areas=[room(1, features=[cache])])
    rich = hero(hp=50, gp=500, wields=["sword"], packs=kit)
    rich["inventory"]["valuables"] = [gem]
    scene = Scene(hall(level), [rich, hero("thief", packs=kit), caster("shield"), hero(current_hp=0, gp=5)])
    hire = cmd.HireRetainer(A, cmd.parse_command({"command_type": "add_member", "character": hero()}).character)
    yield scene.given(hire, cmd.Deposit(A, cmd.Coins(gp=5)), cmd.Rest("night"), hiring=[5, 5])
    yield scene.given(ENTER)
    yield scene.given(cmd.OpenDoor("east"), EAST)
    yield scene.given(
        cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=50), surprise=[6, 6], reaction=[6, 6]
    )
    yield scene.given(cmd.EngageBattle())


@pytest.mark.parametrize("condition", ["paralysed", "asleep", "stunned"])
def test_the_helpless_do_nothing(condition):
    tried = set()
    for scene in moments():
        game = Game(clone(scene._game.state))
        commands = [each.command for each in game.options() if isinstance(each.command, cmd.PlayerCommand)]
        for member in game.state.living:
            assert not game.execute(cmd.SetCondition(member.id, condition)).rejections
        assert {each.command_type for each in commands if game.accepts(each)} <= WITHOUT_A_DEED
        tried |= {each.command_type for each in commands}
    assert len(tried) > 30


@pytest.mark.parametrize("condition", ["paralysed", "asleep"])
def test_a_party_does_not_run_off_without_one_who_is_helpless(condition):
    scene = exploring(party=[hero(), hero()])
    scene.given(
        cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=50), cmd.SetCondition(B, condition), **CALM
    )
    scene.when(cmd.Evade()).then_refused("exploration.move.cannot_move")


@pytest.mark.parametrize("quiet_checks", [0, 1, 2])
def test_study_that_monsters_break_off_gives_no_spells_and_can_be_begun_again(quiet_checks):
    level = corridor(wandering={"chance_in_six": 1, "interval_turns": 2})
    scene = Scene(hall(level), [hero("magic_user", hp=900, spell_book=["sleep"])]).given(cmd.Rest("night"), ENTER)
    study = cmd.PrepareSpells(A, (cmd.MemorizedSpell("sleep"),))
    scene.when(study, wandering=[6] * quiet_checks + [1], **CALM).then(ev.StudyInterruptedEvent(A))
    assert sheet(scene).memorized_spells == ()
    began = scene.given(cmd.EndEncounter()).view().clock_rounds
    scene.given(study, wandering=[6] * 3)
    assert (sheet(scene).memorized_spells, scene.view().clock_rounds - began) == (study.selections, 360)


def raised(days_away=0):
    adventure = hall(town={"name": "Town", "travel_turns": {"hall": 144 * days_away}})
    scene = Scene(adventure, [hero(gp=1_500), hero("thief")])
    return scene.given(cmd.DealDamage(B, 99), cmd.PurchaseHealing(B, "raise_dead"))


@pytest.mark.parametrize("day", [cmd.Rest("day"), cmd.AdvanceTime(1, "day")], ids=["rest", "referee"])
def test_the_weakness_of_the_raised_takes_two_weeks_in_a_bed(day):
    scene = raised(days_away=8).given(*[day] * 10, ENTER, *[day] * 5, cmd.TravelToTown(), *[day] * 3)
    assert sheet(scene, B).conditions == ("weakened",)
    scene.when(cmd.UseSkill(B, "hide")).then_refused("session.command.member_incapacitated")
    assert sheet(scene.given(day), B).conditions == ()


@pytest.mark.parametrize("monster", ["ghoul", "thoul", "carcass_crawler", "gelatinous_cube"])
@pytest.mark.parametrize("victim", [A, B])
def test_a_monster_that_paralyses_turns_to_whoever_still_moves(monster, victim):
    scene = fighting(monster, 2, [hero(hp=900), hero(hp=900)]).given(cmd.SetCondition(victim, "paralysed"))
    for _ in range(3):
        blows = scene.when(cmd.ResolveBattleRound(hold_rest=True), attack=[1] * 16).of(ev.AttackEvent)
        assert {each.defender_id for each in blows} == {A, B} - {victim}


def test_the_pages_that_send_a_monster_on_to_others_are_those_swept(srd_pages):
    assert {name for name, page in srd_pages.items() if "will attack others" in page} == {"Ghoul", "Thoul"}


@pytest.mark.parametrize(("monster", "blind_is_spared"), [("mummy", True), ("vampire_7", True), ("harpy", False)])
def test_what_works_through_the_eyes_spares_the_blind(monster, blind_is_spared):
    scene = exploring(party=[hero(hp=900)]).given(cmd.SetCondition(A, "blind"))
    scene.given(cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=30), **CALM)
    events = (
        scene.when(cmd.EngageBattle(), save=[20]).events + scene.when(fight(hold()), tactics=[1], attack=[1] * 3).events
    )
    assert any(isinstance(each, ev.SaveEvent) for each in events) != blind_is_spared


def chased(monster, steps, level=None, reaction=(2, 2)):
    scene = exploring(level or corridor(40), [hero(hp=900)]).given(*[EAST] * steps)
    return scene.given(
        cmd.SpawnMonsters(template_id=monster, count_fixed=1, distance_feet=100), surprise=[6, 6], reaction=reaction
    )


@pytest.mark.parametrize(
    ("monster", "reaction", "steps", "x"),
    [
        ("orc", (2, 2), 30, 0),
        ("kobold", (2, 2), 30, 18),
        ("orc", (3, 4), 30, 29),
        ("orc", (6, 6), 30, 30),
        ("orc", (2, 2), 0, 1),
    ],
    ids=["a long chase", "outrun", "let go", "at peace", "no known ground"],
)
def test_who_flees_ends_up_as_far_back_as_they_ran(monster, reaction, steps, x):
    scene = chased(monster, steps, reaction=reaction).given(cmd.Evade())
    while scene.view().mode == "encounter":
        scene.given(cmd.Wait())
    assert (scene.view().mode, scene.view().location.position) == ("exploring", (x, 0))


def test_a_flight_stops_at_a_door_that_will_not_open_and_one_with_no_way_out_is_refused():
    scene = exploring(corridor(doors={2: {"locked": True}, 5: {"locked": True}}), [hero(hp=900)])
    kobold = cmd.SpawnMonsters(template_id="kobold", count_fixed=1, distance_feet=50)
    scene.given(cmd.PlaceParty(cmd.Location("dungeon", "hall", 1, (2, 0), "east")), EAST, EAST)
    assert scene.given(kobold, cmd.Evade(), surprise=[6, 6], reaction=[2, 2]).view().location.position == (2, 0)
    scene.given(cmd.PlaceParty(cmd.Location("dungeon", "hall", 1, (5, 0), "east")), kobold, **CALM)
    scene.when(cmd.Evade()).then_refused("encounter.evade.cornered")


GEM = {"kind": "gem", "value_gp": 500}
ORC = cmd.SpawnMonsters(template_id="kobold", count_fixed=1, distance_feet=50)
HOME_COINS = cmd.Coins(gp=300)


def treasure_xp(outcome):
    return sum(each.treasure_xp for each in outcome.of(ev.AdventureAwardEvent))


def with_a_find(**find):
    cache = {"id": "chest", "kind": "treasure_cache"} | find
    rich = hero(hp=900, gp=300)
    rich["inventory"]["valuables"] = [{"instance_id": "heirloom", "kind": "gem", "value_gp": 100}]
    return Scene(hall(corridor(areas=[room(1, features=[cache])])), [rich])


@pytest.mark.parametrize(
    "losses",
    [
        [ORC, cmd.Evade("treasure")],
        [cmd.TakeCoins(A, HOME_COINS), WEST],
        [cmd.DropItems(A, coins=HOME_COINS), WEST],
        [cmd.TakeItem(A, "heirloom"), WEST],
    ],
    ids=["bait", "taken", "dropped", "an old gem"],
)
def test_what_is_lost_from_home_takes_nothing_from_a_gem(losses):
    scene = with_a_find(valuables=[GEM]).given(ENTER, EAST, cmd.TakeTreasure("chest"))
    assert treasure_xp(scene.given(*losses, **CALM).when(cmd.TravelToTown()).then()) == 500


def test_a_gem_from_home_takes_nothing_from_coins_and_a_lost_find_earns_nothing():
    scene = with_a_find(coins={"gp": 50}, valuables=[GEM]).given(ENTER, EAST, cmd.TakeTreasure("chest"))
    scene.given(cmd.TakeItem(A, "heirloom"), cmd.TakeItem(A, "valuable-0001"), WEST)
    assert treasure_xp(scene.when(cmd.TravelToTown())) == 50


@pytest.mark.parametrize(
    "out", [ENTER, cmd.PlaceParty(cmd.Location("dungeon", "hall", 1, (0, 0), "east"))], ids=["walks", "placed"]
)
@pytest.mark.parametrize("home", [cmd.TravelToTown(), cmd.PlaceParty(cmd.Location("town"))], ids=["walks", "placed"])
def test_a_trip_earns_its_xp_once_however_it_begins_and_ends(out, home):
    scene = with_a_find(valuables=[GEM]).given(out, EAST, cmd.TakeTreasure("chest"), WEST)
    assert treasure_xp(scene.when(home).then()) == 500
    assert treasure_xp(scene.given(out).when(home).then()) == 0


@pytest.mark.parametrize(
    "weapon", [each for each in srd().equipment.values() if each.kind == "weapon"], ids=lambda each: each.id
)
@pytest.mark.parametrize("unarmed", [False, True])
def test_a_declaration_means_the_same_in_both_commands(weapon, unarmed):
    def round_(command):
        feet = 5 if unarmed or "melee" in weapon.qualities else 100
        feet = min(feet, weapon.ranges[-1]) if weapon.ranges else feet
        scene = fighting("ogre", party=[hero(hp=900, wields=[weapon.id])], distance=feet)
        return scene.when(command, initiative=[6, 1]).then().steps[-1].events

    whole = round_(fight(cmd.BattleDeclaration(A, "attack", unarmed=unarmed)))
    assert whole == round_(cmd.Declare(A, "attack", unarmed=unarmed))
    assert ("Unarmed" if unarmed else weapon.name) in [
        each.attack_name for each in whole if isinstance(each, ev.AttackEvent)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_under_individual_initiative_each_acts_in_the_order_of_its_own_roll(seed):
    party = [hero(hp=900, wields=["sword"], dex=dex, effects=[GLOW]) for dex in (18, 10, 3)]
    ruleset = {"individual_initiative": True, "formation_width_limit": False}
    scene = Scene(hall(), party, ruleset, seed).given(ENTER)
    scene.given(cmd.SpawnMonsters(template_id="ogre", count_fixed=3, distance_feet=5), cmd.EngageBattle(), **CALM)
    outcome = scene.when(fight(attack(A), attack(B), attack(C)), attack=[1] * 6)
    totals = {each.key: each.roll + each.modifier for each in outcome.of(ev.InitiativeRolledEvent)[0].entries}
    assert [totals[each.attacker_id] for each in outcome.of(ev.AttackEvent)] == sorted(totals.values(), reverse=True)


def test_under_individual_initiative_a_group_moves_once_and_the_party_falls_back_after_its_last_blow():
    ruleset, party = {"individual_initiative": True}, [hero(hp=900, wields=["sword"]) for _ in range(2)]
    far = fighting("orc", 2, party, distance=200, ruleset=ruleset).when(fight(hold(), hold(B)), initiative=[4, 2, 6, 1])
    assert [each.distance_feet for each in far.of(ev.GroupMovedEvent)] == [160]
    parting = [cmd.BattleDeclaration(each, "attack", move="fighting_withdrawal") for each in (A, B)]
    near = fighting("ogre", 1, party, ruleset=ruleset).when(fight(*parting), initiative=[6, 1, 3], attack=[1] * 3)
    assert [each.attacker_id for each in near.of(ev.AttackEvent)] == [A, M1, B]
    assert near.codes.index("battle.party.moved") > near.events.index(near.of(ev.AttackEvent)[-1])


@pytest.mark.parametrize("stance", ["friendly", "indifferent"])
@pytest.mark.parametrize("roll", [(1, 1), (2, 2), (3, 4), (5, 5), (6, 6)])
def test_talk_never_sours_monsters_that_are_at_peace(stance, roll):
    lair = {"monsters": [{"template_id": "goblin", "count_fixed": 1}], "stance": stance}
    scene = exploring(corridor(areas=[room(1, encounter=lair)]), [hero("dwarf")]).given(EAST, **CALM)
    scene.given(cmd.Parley(A), reaction=roll).given(cmd.Wait(), cmd.Wait())
    assert scene.view().encounter.stance == ("friendly" if roll == (6, 6) else stance)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (cmd.SellTreasure(("plate_mail",)), "only gems and jewellery"),
        (cmd.EquipItem(A, "plate_mail"), "already equipped"),
        (cmd.UseItem(A, "plate_mail"), "no magic item"),
        (cmd.LightSource(A, "oil_flask"), "drop a flask first"),
        (cmd.EquipItem(A, "sword"), "not enough"),
    ],
)
def test_a_refusal_gives_the_real_cause(command, words):
    scene = Scene(hall(), [hero(wears="plate_mail", packs=["oil_flask"])])
    assert words in describe(scene.when(command).rejections[0])
