"""Hidden things, keys, wizard locks, traps and hazards."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain.rules.places.ways_out import way_back
from tests.scenes import EAST, WEST, A, B, by_torchlight, corridor, exploring, hero, room
from tests.wiring.parts import HALL, TURN, do, need, trigger, when

OPEN = cmd.OpenDoor("east")
SEARCH = cmd.Search(A, "secret_doors")
NICHE = {"id": "niche", "kind": "treasure_cache", "hidden": True, "coins": {"gp": 5}}


def way(start, end, kind="trapdoor", **more):
    ends = {"position": [start, 0], "to_dungeon_id": "hall", "to_level_number": 1, "to_position": [end, 0]}
    return {"kind": kind, "to_facing": "east"} | ends | more


def test_hidden_things_are_not_there_until_a_search_finds_them():
    ways = [way(0, 4, hidden=True), way(0, 3, "passage", side="north", hidden=True), way(4, 0, hidden=True)]
    scene = by_torchlight(exploring(corridor(areas=[room(0, features=[NICHE])], transitions=ways)))
    bare = by_torchlight(exploring(corridor(areas=[room(0)])))
    assert scene.player_view() == bare.player_view()
    for command in (cmd.UseStairs(), cmd.MoveParty("north"), cmd.TakeTreasure("niche"), cmd.Interact(A, "niche")):
        assert scene.when(command).rejections == bare.when(command).rejections != ()
    view = scene.given(SEARCH, detection=[1]).player_view()
    assert (view.surroundings.stairs, len(view.surroundings.caches)) == ("trapdoor", 1)
    assert view.map[0].cells[0].open_sides == ("north", "east")
    scene.given(cmd.UseStairs(), cmd.UseStairs(), cmd.TakeTreasure("niche"))


def test_a_hidden_passage_does_not_bar_a_flight_through_its_side():
    def run(*ways):
        scene = exploring(corridor(transitions=list(ways))).given(cmd.MoveParty("east"))
        return way_back(scene._game.state, 10)

    assert run(way(1, 3, "passage", side="west", hidden=True)) == run() == ["west"]


def test_what_is_hidden_again_may_be_searched_for_again():
    scene = by_torchlight(exploring(corridor(areas=[room(0, features=[NICHE])]))).given(SEARCH, detection=[1])
    assert scene.given(cmd.SetHiddenState("hall", 1, False, "niche")).player_view().surroundings.caches == ()
    scene.when(SEARCH, detection=[1]).then("exploration.search.found")


def test_a_key_opens_its_lock_and_is_kept():
    scene = exploring(corridor(doors={1: {"locked": True, "key_item_id": "mirror"}}))
    scene.when(OPEN).then_refused("exploration.door.locked")
    scene.given(cmd.GrantItem(A, "mirror")).when(OPEN).then("exploration.door.unlocked", "exploration.door.opened")
    assert len(scene.view().party[0].inventory.items) == 1


@pytest.mark.parametrize(
    ("member", "opens"), [(hero(level=9), False), (hero("elf", level=4), False), (hero("elf", level=5), True)]
)
def test_a_wizard_lock_yields_to_a_far_greater_wizard_or_to_the_referee(member, opens):
    scene = exploring(corridor(doors={1: {"wizard_lock_level": 2}}), [member])
    assert (not scene.when(OPEN).rejections) == opens
    scene.given(cmd.SetDoorState("hall", 1, 0, 0, "east", open=False, wizard_lock_level=0), OPEN)


def test_the_referee_holds_a_door_and_frees_a_stuck_one():
    scene = exploring(corridor(doors={1: {"stuck": True}}))
    scene.given(cmd.SetDoorState("hall", 1, 1, 0, "west", unstuck=True, held_turns=1))
    scene.when(OPEN).then_refused("exploration.door.held")
    scene.given(TURN, OPEN)


def trapped(trigger="enter", effect=None, **more):
    trap = {"kind": "room", "trigger": trigger, "effect": effect or {"damage_dice": "1"}, "chance_in_six": 6} | more
    return exploring(corridor(areas=[room(1, trap=trap)]), [hero(), hero()])


def hit_points(scene):
    return scene.view().party[0].current_hp


@pytest.mark.parametrize(("resets", "left"), [(False, 7), (True, 6)])
def test_a_trap_that_resets_springs_again(resets, left):
    scene = trapped(resets=resets, sprung_text="Click.")
    scene.when(EAST).then("exploration.trap.sprung", "session.narrated")
    assert hit_points(scene.given(WEST, EAST)) == left


def test_a_trap_may_spring_on_leaving_and_stop_the_step():
    scene = trapped("leave", {"condition": "asleep"}).given(EAST)
    scene.when(EAST).then("exploration.trap.sprung")
    assert scene.view().location.position == (1, 0)


def test_a_trap_that_is_armed_in_secret_is_still_believed_sprung():
    sprung = need("trap_state", area_id="room-1", state="sprung", **HALL)
    trap = {"kind": "room", "trigger": "enter", "effect": {"damage_dice": "1"}, "chance_in_six": 6}
    scene = exploring(corridor(doors={2: {"requires": {"condition": sprung}}}, areas=[room(1, trap=trap)]))
    scene.given(EAST, cmd.SetTrapState("hall", 1, "armed", "room-1", witnessed=False), OPEN, cmd.CloseDoor("east"))
    assert hit_points(scene.given(WEST, EAST)) == 6
    scene.given(cmd.SetTrapState("hall", 1, "disarmed", "room-1")).when(OPEN).then_refused(
        "exploration.door.gate_refused"
    )
    assert hit_points(scene.given(WEST, EAST)) == 6


@pytest.mark.parametrize(("on_save", "roll", "x"), [("negates", 20, 1), ("negates", 1, 4), ("half", 20, 1)])
def test_a_save_may_keep_the_party_from_a_chute(on_save, roll, x):
    effect = {"save": {"category": "breath", "on_save": on_save}, "transition": way(1, 4, "chute")}
    assert trapped(effect=effect).given(EAST, save=[roll]).view().location.position == (x, 0)


def test_a_hazard_lays_a_curse_on_the_actor_until_it_is_lifted():
    curse = {"id": "idol", "label": "Brittle", "modifiers": [{"kind": "ac_bonus", "value": -2}], "curse": True}
    uses = [
        {"id": "touch", "label": "Touch"},
        {"id": "kneel", "label": "Kneel", "shown_when": [need("effect_active", kind="idol")]},
    ]
    hazard = do("apply_hazard", character_ids=["@actor"], effect={"modifier": curse}, text="Its eyes flare.")
    triggers = [
        trigger(when("feature_used", feature_id="idol", use_id="touch"), hazard, repeatable=True),
        trigger(
            when("feature_used", feature_id="idol", use_id="kneel"),
            do("lift_modifier", character_ids=["@party"], modifier_id="idol"),
            id="lift",
        ),
    ]
    level = corridor(areas=[room(0, features=[{"id": "idol", "kind": "custom", "uses": uses}])])
    scene, touch = exploring(level, [hero(), hero()], triggers=triggers), cmd.Interact(B, "idol", "touch")
    scene.when(touch).then("session.narrated", "party.modifier.laid")
    assert [each.armour_class for each in scene.given(touch).view().party] == [9, 11]
    assert [each.armour_class for each in scene.given(cmd.Interact(A, "idol", "kneel")).view().party] == [9, 9]
    scene.when(cmd.Interact(A, "idol", "kneel")).then_refused("exploration.feature.use_unknown")
