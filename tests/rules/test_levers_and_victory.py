import pytest

from delvelog import InputError
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.scenes import EAST, A, B, corridor, exploring, fighting, hero, room

LEVER = {"id": "lever", "kind": "custom", "cell": [0, 0]}
PULLED = {"pattern_type": "feature_used", "feature_id": "lever"}
PULL = cmd.Interact(A, "lever")
HOME = cmd.TravelToTown()
WIN = cmd.SetFlag("won", True)
QUEST = {
    "id": "q",
    "name": "Errand",
    "objectives": [{"id": "o", "when": {"pattern": {"pattern_type": "flag_set", "key": "won"}}}],
    "rewards": [cmd.GrantCoins("@first", cmd.Coins(gp=50))],
    "concludes_adventure": True,
}


def test_a_lever_sets_off_triggers_and_objectives():
    opens = {"id": "t", "when": PULLED, "consequences": [cmd.SetDoorState("hall", 1, 0, 0, "east", open=True)]}
    quest = {"id": "q", "name": "Pull", "objectives": [{"id": "o", "when": {"pattern": PULLED}}]}
    scene = exploring(corridor(doors={1: {"locked": True}}, features=[LEVER]), triggers=[opens], quests=[quest])
    assert [(each.feature_id, each.position) for each in scene.player_view().surroundings.features] == [
        ("lever", (0, 0))
    ]
    scene.when(PULL).then(ev.FeatureUsedEvent(A, "lever"), "session.door.set", "session.quest.completed")
    scene.given(EAST).when(PULL).then_refused("exploration.feature.unknown")


def test_a_pattern_must_name_a_feature():
    with pytest.raises(InputError, match="feature_id"):
        exploring(triggers=[{"id": "t", "when": PULLED}])


def test_a_trick_of_construction_is_not_found_by_guessing_its_id_and_no_pattern_waits_for_its_use():
    level = corridor(features=[LEVER | {"kind": "construction_trick"}])
    assert exploring(level).when(PULL).then_refused("exploration.feature.unknown") == exploring().when(PULL)
    with pytest.raises(InputError, match="make it `custom`"):
        exploring(level, triggers=[{"id": "t", "when": PULLED}])


def test_whoever_is_killed_by_a_levers_trap_has_not_pulled_it():
    trap = {"kind": "treasure", "trigger": "open", "effect": {"kills": True}}
    scene = exploring(corridor(features=[LEVER | {"trap": trap}]), [hero(), hero()])
    assert not scene.when(PULL, trap=[2]).then("exploration.trap.sprung").of(ev.FeatureUsedEvent)
    scene.when(cmd.Interact(B, "lever")).then(ev.FeatureUsedEvent(B, "lever"))


def test_a_thief_can_find_a_levers_trap():
    trap = {"kind": "treasure", "trigger": "open", "effect": {"kills": True}}
    scene = exploring(corridor(features=[LEVER | {"trap": trap}]), [hero("thief", packs=["torch", "tinder_box"])])
    scene.given(cmd.LightSource(A, "torch"), tinder=[1])
    scene.when(cmd.InspectTreasure(A, "lever"), detection=[10]).then("exploration.trap.found")
    scene.when(cmd.TakeTreasure("lever")).then_refused("exploration.feature.unknown")


@pytest.mark.parametrize("timing", ["on_return", "immediate"])
def test_a_victory_below_ground_keeps_the_trips_xp_and_the_reward_can_be_spent(timing):
    chest = {"id": "chest", "kind": "treasure_cache", "coins": {"gp": 1_000}}
    scene = exploring(corridor(areas=[room(2, features=[chest])]), ruleset={"xp_award_timing": timing}, quests=[QUEST])
    scene.given(EAST, EAST, cmd.TakeTreasure("chest"))
    scene.given(
        cmd.SpawnMonsters(template_id="orc", count_fixed=10, distance_feet=30), surprise=[6, 6], reaction=[4, 4]
    )
    scene.given(cmd.EndEncounter(defeated=True), WIN)
    assert scene.view().mode == "victory"
    view = scene.given(HOME, cmd.PurchaseEquipment(A, ("rope",))).view()
    assert (view.mode, view.party[0].xp, view.party[0].inventory.purse.gp) == ("town", 1_100, 1_049)


def test_a_victory_in_mid_battle_keeps_the_xp_of_the_slain():
    scene = fighting("orc", 2, quests=[QUEST]).given(cmd.DealDamage("monster-0001", 99), WIN, HOME)
    assert scene.view().party[0].xp == 10


def test_a_victory_in_town_is_left_without_a_journey():
    greeting = {"id": "t", "when": {"pattern_type": "town_entered"}, "repeatable": True}
    scene = exploring(quests=[QUEST], triggers=[greeting]).given(HOME, WIN)
    rounds = scene.view().clock_rounds
    assert "session.trigger.fired" not in scene.when(HOME).then().codes
    assert (scene.view().mode, scene.view().clock_rounds) == ("town", rounds)
