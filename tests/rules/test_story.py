import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.rules.story import triggers
from delvelog.domain.rules.story import triggers as triggers_module
from tests.scenes import (
    EAST,
    ENTER,
    TOLL_STAIRS,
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
    room,
)

OPEN = cmd.OpenDoor("east")


def on_flag(key, **more):
    return {"pattern_type": "flag_set", "key": key} | more


def trigger(name, when, *consequences, **more):
    return {"id": name, "when": when, "consequences": list(consequences)} | more


def gated(condition, **door):
    gate = {"condition": condition, "narrative": {"refusal": "Not yet.", "success": "At last."}}
    return corridor(doors={1: {"requires": gate} | door})


def issued(outcome):
    return [step.command.command_type for step in outcome.steps[1:]]


def test_a_gate_refuses_in_its_authors_words_and_takes_its_toll_each_time():
    scene = exploring(gated({"condition_type": "has_item", "item_id": "garlic", "consumes": True}), [hero(), hero()])
    assert scene.when(OPEN).then_refused("exploration.door.gate_refused").rejections[0].params == {
        "refusal": "Not yet."
    }
    scene.given(cmd.GrantItem(B, "garlic"))
    scene.when(OPEN).then(ev.ItemConsumedEvent(B, "garlic"), ev.DoorOpenedEvent(0, 0, "east", "At last."))
    scene.given(cmd.CloseDoor("east")).when(OPEN).then_refused("exploration.door.gate_refused")


def test_a_flag_gate_tells_true_from_1():
    scene = exploring(gated({"condition_type": "flag_equals", "key": "k", "value": 1}))
    scene.given(cmd.SetFlag("k", True)).when(OPEN).then_refused("exploration.door.gate_refused")
    scene.given(cmd.SetFlag("k", 1)).when(OPEN).then("exploration.door.opened")


def test_a_burning_light_is_an_active_effect():
    scene = exploring(
        gated({"condition_type": "effect_active", "kind": "light"}), [hero(packs=["torch", "tinder_box"])]
    )
    scene.when(OPEN).then_refused("exploration.door.gate_refused")
    scene.given(cmd.LightSource(A, "torch"), tinder=[1]).when(OPEN).then("exploration.door.opened")


def test_a_locked_and_gated_door_needs_both_and_an_open_one_neither():
    scene = exploring(gated({"condition_type": "has_item", "item_id": "rope"}, locked=True))
    scene.when(OPEN).then_refused("exploration.door.locked")
    scene.given(cmd.SetDoorState("hall", 1, 0, 0, "east", unlocked=True))
    scene.when(OPEN).then_refused("exploration.door.gate_refused")
    scene.given(cmd.SetDoorState("hall", 1, 0, 0, "east", open=True)).when(EAST).then("exploration.party.moved")


def test_a_trigger_marks_then_acts_on_the_living_then_writes_the_journal():
    entered = {"pattern_type": "area_entered", "dungeon_id": "hall", "level_number": 1, "area_id": "room-1"}
    boon = trigger(
        "boon", entered, cmd.AwardXP("@party", 5), cmd.GrantItem("@first", "rope"), narrative={"journal": "Lo."}
    )
    scene = exploring(corridor(areas=[room(1)]), [hero(current_hp=0), hero(), hero()], triggers=[boon])
    outcome = scene.when(EAST)
    assert issued(outcome) == ["mark_trigger_fired", "award_xp", "award_xp", "grant_item", "add_journal_entry"]
    assert [step.command.character_id for step in outcome.steps[2:5]] == [B, C, B]
    assert {(step.command.source, step.cause) for step in outcome.steps[1:]} == {("trigger:boon", 2)}
    assert issued(scene.given(WEST).when(EAST)) == []


def test_a_beaten_monster_sets_off_its_trigger():
    slain = trigger("slain", {"pattern_type": "monster_defeated", "template_id": "orc"})
    scene = fighting(hit_points=[1], triggers=[slain])
    scene.when(fight(attack()), initiative=[6, 1], attack=[20]).then("encounter.ended", "session.trigger.fired")


def test_a_refused_consequence_is_dropped_with_a_note_and_the_rest_land():
    spawn = cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=5)
    scene = fighting(triggers=[trigger("more", on_flag("k"), spawn, cmd.SetFlag("done", True))])
    outcome = scene.when(cmd.SetFlag("k", 1))
    assert issued(outcome) == ["mark_trigger_fired", "record_note", "set_flag"]
    assert "session.command.encounter_in_progress" in outcome.of(ev.NoteRecordedEvent)[0].text


def test_triggers_that_set_each_other_off_for_ever_end_with_a_note():
    ping = trigger("ping", on_flag("a"), cmd.SetFlag("b", 1), repeatable=True)
    pong = trigger("pong", on_flag("b"), cmd.SetFlag("a", 1), repeatable=True)
    outcome = exploring(triggers=[ping, pong]).when(cmd.SetFlag("a", 1))
    assert issued(outcome) == ["mark_trigger_fired", "set_flag"] * 5 + ["record_note"]


def test_a_cascade_is_cut_off_at_ten_thousand_follow_ups():
    swarm = [trigger(f"t{n}", on_flag("a"), *[cmd.SetFlag("a", 1)] * 3, repeatable=True) for n in range(5)]
    outcome = exploring(triggers=swarm).when(cmd.SetFlag("a", 1))
    assert len(issued(outcome)) == 10_000
    assert "10,000" in outcome.events[-1].text


@pytest.fixture
def errand():
    objectives = [
        {"id": "open", "when": {"pattern": on_flag("one")}, "narrative": {"progress": "One."}},
        {
            "id": "veiled",
            "when": {"pattern": on_flag("two")},
            "hidden": True,
            "reveal_when": {"pattern": on_flag("hint")},
        },
    ]
    narrative = {"offer": "Go.", "completion": "Done.", "guidance": "Be ominous."}
    rewards = [cmd.AwardXP("@party", 7), cmd.PlaceParty(cmd.Location("town"))]
    quest = {"id": "q", "name": "Errand", "activation": {"pattern": on_flag("go")}, "objectives": objectives}
    return quest | {"rewards": rewards, "concludes_adventure": True, "narrative": narrative}


def test_a_quest_runs_from_offer_to_victory_and_its_rewards_still_land(errand):
    scene = exploring(quests=[errand]).given(cmd.SetFlag("one", 1))
    assert scene.player_view().quests == ()
    scene.given(cmd.SetFlag("go", 1), cmd.SetFlag("one", 1))
    assert [(each.id, each.complete) for each in scene.player_view().quests[0].objectives] == [("open", True)]
    assert "Be ominous." in scene.view().guidance and "ominous" not in str(scene.player_view())
    assert len(scene.given(cmd.SetFlag("hint", 1)).player_view().quests[0].objectives) == 2
    assert issued(scene.when(cmd.SetFlag("two", 1))) == [
        "complete_objective",
        "complete_quest",
        "award_xp",
        "record_note",
    ]
    view = scene.player_view()
    assert (view.mode, view.party[0].xp, [each.text for each in view.journal]) == (
        "victory",
        7,
        ["Go.", "One.", "Done."],
    )
    scene.when(ENTER).then_refused("session.command.wrong_mode")


def test_any_one_objective_can_be_enough(errand):
    scene = exploring(quests=[errand | {"completion": "any", "activation": None}])
    scene.when(cmd.SetFlag("two", 1)).then("session.quest.objective_completed", "session.adventure.completed")


def test_a_quest_completed_by_hand_pays_nothing(errand):
    scene = exploring(quests=[errand])
    scene.when(cmd.CompleteQuest("q")).then_refused("session.command.quest_state")
    assert issued(scene.given(cmd.ActivateQuest("q")).when(cmd.CompleteQuest("q"))) == []


def test_the_lifecycle_commands_work_in_any_mode_with_no_die_and_no_time():
    for scene in (exploring(), fighting(), exploring().given(cmd.DealDamage(A, 99))):
        rounds = scene.view().clock_rounds
        for command in (*map(cmd.MarkTriggerFired, "bab"), cmd.AddJournalEntry(" As <typed>\n"), cmd.RecordNote("Hm.")):
            assert scene.when(command).then().steps[0].draws is None
        assert (scene.view().fired_triggers, scene.view().clock_rounds) == (("b", "a"), rounds)
        assert [(each.text, each.rounds) for each in scene.player_view().journal] == [(" As <typed>\n", rounds)]


def test_a_gate_within_one_level_is_told_too():
    scene = exploring(corridor(transitions=[TOLL_STAIRS]), [hero(packs=["torch"])])
    scene.when(cmd.UseStairs()).then("exploration.item.consumed", ev.GatePassedEvent("The sconce takes it."))


def test_an_event_is_weighed_only_against_the_triggers_that_wait_for_it(monkeypatch):
    when, weighed = {"pattern_type": "flag_set", "key": "k"}, []
    triggers = [{"id": f"t{n}", "when": when, "consequences": [cmd.SetFlag(f"own-{n}", True)]} for n in range(100)]
    triggers += [{"id": f"idle{n}", "when": when | {"key": "never"}} for n in range(100)]
    scene, matches = exploring(triggers=triggers), triggers_module.fits
    monkeypatch.setattr(triggers_module, "fits", lambda *arguments: weighed.append(1) or matches(*arguments))
    assert len(scene.when(cmd.SetFlag("k", True)).steps) == 201
    assert len(weighed) == 100


def test_weighing_triggers_that_never_fire_has_a_limit(monkeypatch):
    monkeypatch.setattr(triggers, "MOST_WEIGHED", 100)
    never = [{"condition_type": "flag_equals", "key": "never", "value": True}]
    idle = [
        {"id": f"t{n}", "when": {"pattern_type": "flag_set", "key": "bell"}, "conditions": never} for n in range(51)
    ]
    notes = exploring(triggers=idle).when(cmd.SetFlag("bell", True)).of(ev.NoteRecordedEvent)
    assert [each.text for each in notes] == ["follow-ups cut off at the limit of 100 triggers and conditions weighed"]
    assert not exploring(triggers=idle[:50]).when(cmd.SetFlag("bell", True)).of(ev.NoteRecordedEvent)
