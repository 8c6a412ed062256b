"""Dawn, dusk, counts of turns, counters and quests that fail or are won at home."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.testing import Scene
from tests.scenes import EAST, ENTER, WEST, corridor, exploring, hall, hero, room
from tests.wiring.parts import HALL, TURN, counting, do, need, trigger, when


def test_each_moment_that_one_command_passes_fires_in_order():
    triggers = counting(
        dusk=when("dawn_dusk", moment="dusk"),
        dawn=when("dawn_dusk", moment="dawn"),
        once=when("time_elapsed", turns=100),
        tide=when("time_elapsed", turns=72, repeats=True),
    )
    scene = Scene(hall(triggers=triggers, start_hour=9), [hero()]).given(cmd.AdvanceTime(2, "day"))
    assert scene.view().flags == {"dusk": 2, "tide": 4, "once": 1, "dawn": 2}
    assert scene.view().fired_triggers == ("dusk", "tide", "once", "dawn")
    assert (scene.view().hour, scene.view().daytime) == (9, True)


def test_a_count_starts_again_when_its_flag_is_set():
    scene = Scene(hall(triggers=counting(echo=when("time_elapsed", turns=2, since_flag="bell"))), [hero()])
    ring = cmd.SetFlag("bell", True)
    assert "echo" not in scene.given(TURN, TURN, ring, TURN, ring, TURN).view().flags
    assert scene.given(TURN, TURN, TURN, TURN).view().flags["echo"] == 1


def test_an_adventure_that_is_resumed_hears_only_of_the_latest_moment_missed():
    scene = Scene(hall(triggers=counting(tide=when("time_elapsed", turns=6, repeats=True))), [hero()])
    later = hall(name="Later", triggers=counting(hour=when("time_elapsed", turns=6)))
    scene.given(TURN, cmd.BeginAdventure(later), cmd.AdvanceTime(5, "turn"))
    assert scene.view().flags == {}
    assert scene.given(cmd.AdvanceTime(1, "day")).view().flags == {"hour": 1}
    assert scene.given(cmd.ResumeAdventure("The Hall")).view().flags == {"tide": 1}


@pytest.mark.parametrize(
    ("light", "lit"), [("dark", [False, False]), ("daylight", [True, True]), ("open_sky", [True, False])]
)
def test_a_level_has_its_own_light(light, lit):
    scene = exploring(corridor(light=light))
    by_day = scene.view().surroundings.lit
    told = scene.when(cmd.AdvanceTime(72, "turn")).codes
    assert [by_day, scene.view().surroundings.lit] == lit
    assert ("exploration.light.sky" in told) == (light == "open_sky")


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        (need("flag_at_least", key="n", value=2), True),
        (need("flag_at_least", key="n", value=3), False),
        (need("flag_at_least", key="yes", value=1), False),
        (need("flag_equals", key="unset", value=False, negate=True), True),
        (need("time_of_day", period="night"), False),
        (need("party_coin", value_cp=500), True),
        (need("party_coin", value_cp=501), False),
        (need("member", class_id="fighter", alignment="lawful"), True),
        (need("member", class_id="fighter", min_level=2), False),
        (need("any_of", conditions=[need("has_item", item_id="rope"), need("time_of_day", period="day")]), True),
        (need("any_of", conditions=[need("has_item", item_id="rope")], negate=True), True),
    ],
)
def test_a_condition(condition, holds):
    scene = exploring(corridor(doors={1: {"requires": {"conditions": [condition]}}}), [hero(gp=5)])
    scene.given(cmd.IncrementFlag("n"), cmd.IncrementFlag("n"), cmd.SetFlag("yes", True))
    assert (not scene.when(cmd.OpenDoor("east")).rejections) == holds


def test_only_a_number_is_counted_up_and_a_roll_is_kept():
    scene = exploring().given(cmd.SetFlag("oath", True), cmd.RollFlag("rumour", "1d3"), adjudication=[2])
    scene.when(cmd.IncrementFlag("oath")).then_refused("session.command.flag_not_a_count")
    assert scene.view().flags["rumour"] == 2


def test_a_trigger_with_a_chance_waits_for_its_roll():
    scene = exploring(triggers=[trigger(when("flag_set", key="go"), chance_in_six=2)])
    assert scene.given(cmd.SetFlag("go", 1), adjudication=[3]).view().fired_triggers == ()
    assert scene.given(cmd.SetFlag("go", 1), adjudication=[2]).view().fired_triggers == ("t",)


def quest(**more):
    goal = {"id": "in", "when": {"pattern": when("area_entered", area_id="room-1", **HALL)}}
    rewards = [do("award_xp", character_id="@party", amount=40)]
    return {"id": "q", "name": "Q", "objectives": [goal], "rewards": rewards, "concludes_adventure": True} | more


def test_a_failed_quest_stays_failed():
    failing = quest(failure={"pattern": when("flag_set", key="late")}, narrative={"failure": "Too late."})
    scene = exploring(corridor(areas=[room(1)]), quests=[failing]).given(cmd.SetFlag("late", True), EAST)
    view = scene.player_view()
    assert (view.mode, view.quests[0].status, view.journal[-1].text) == ("exploring", "failed", "Too late.")
    scene.when(cmd.CompleteQuest("q")).then_refused("session.command.quest_state")


def test_a_quest_that_wins_on_the_return_wins_once_in_town():
    scene = exploring(corridor(areas=[room(1)]), quests=[quest(wins_on="return")])
    assert scene.given(EAST, WEST).view().mode == "exploring"
    assert scene.given(cmd.TravelToTown()).view().mode == "victory"
    assert scene.given(cmd.TravelToTown(), ENTER, cmd.TravelToTown()).view().mode == "town"


@pytest.mark.parametrize(("grant_rewards", "xp"), [(False, 0), (True, 40)])
def test_the_referee_may_pay_a_quests_rewards(grant_rewards, xp):
    scene = exploring(corridor(areas=[room(1)]), quests=[quest()]).given(cmd.CompleteQuest("q", grant_rewards))
    assert scene.view().party[0].xp == xp


def test_what_passes_on_the_way_home_fires_nothing_in_the_next_adventure():
    timers = counting(tide=when("time_elapsed", turns=1, repeats=True))
    quest = {"id": "q", "name": "Q", "concludes_adventure": True}
    quest["objectives"] = [{"id": "go", "when": {"pattern": when("flag_set", key="go")}}]
    scene = exploring(triggers=timers, quests=[quest]).given(cmd.SetFlag("go", True))
    assert scene.view().mode == "victory"
    assert scene.given(cmd.BeginAdventure(hall(triggers=timers), "next")).view().flags == {}
    assert scene.given(TURN).view().flags == {"tide": 1}
