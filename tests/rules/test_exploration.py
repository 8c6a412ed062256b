import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.terms import DAY, TURN
from delvelog.testing import Scene
from tests.scenes import CALM, EAST, WEST, A, B, corridor, exploring, hall, hero, room

OPEN = cmd.OpenDoor("east")
ORCS = {"monsters": [{"template_id": "orc", "count_fixed": 2}]}


def lit(level, party):
    party[0]["inventory"]["items"] += [{"template": "torch"}, {"template": "tinder_box"}]
    return exploring(level, party).given(cmd.LightSource(A, "torch"), tinder=[1])


def pit(**effect):
    return {"kind": "room", "trigger": "enter", "effect": effect}


def stairs(x, level, kind="stairs_down", **more):
    there = {"to_dungeon_id": "hall", "to_level_number": level, "to_position": [2, 0], "to_facing": "west"}
    return {"kind": kind, "position": [x, 0]} | there | more


def test_known_ground_is_crossed_three_times_as_fast():
    scene = exploring(corridor(13)).given(*[EAST] * 11)
    assert scene.view().clock_rounds == TURN
    scene.given(EAST, *[WEST, EAST] * 17, WEST)
    assert scene.view().clock_rounds == 2 * TURN
    assert scene.given(EAST).view().clock_rounds == 3 * TURN


def test_a_door_swings_shut_behind_the_party_unless_it_is_wedged():
    scene = exploring(corridor(doors={1: {}}), [hero(packs=["iron_spikes"])])
    scene.when(EAST).then_refused("exploration.move.blocked")
    scene.given(OPEN, EAST).when(EAST).then("exploration.door.swung_shut")
    scene.given(WEST, cmd.OpenDoor("west"), cmd.WedgeDoor("west"), EAST, WEST)
    scene.when(cmd.CloseDoor("west")).then_refused("exploration.door.wedged")
    scene.when(WEST).then("exploration.party.moved")


def test_a_stuck_door_yields_to_strength_and_a_failure_warns_the_room():
    scene = exploring(corridor(doors={1: {"stuck": True}}, areas=[room(1, encounter=ORCS)]), [hero(str=16)])
    scene.when(OPEN).then_refused("exploration.door.stuck")
    scene.when(cmd.ForceDoor("east", A), doors=[5]).then("exploration.door.stuck")
    scene.when(cmd.ForceDoor("east", A), doors=[4]).then("exploration.door.forced")
    assert [each.side for each in scene.when(EAST, **CALM).of(ev.SurpriseRolledEvent)] == ["party"]


def test_a_thief_who_fails_at_a_lock_must_gain_a_level_first():
    scene = lit(corridor(doors={1: {"locked": True}}), [hero("thief", packs=["thieves_tools"])])
    pick = cmd.PickLock("east", A)
    scene.when(OPEN).then_refused("exploration.door.locked")
    scene.when(pick, detection=[16]).then("exploration.door.lock_held")
    scene.when(pick).then_refused("exploration.lock.locked_out")
    scene.given(cmd.AwardXP(A, 1_200)).when(pick, detection=[20]).then("exploration.door.unlocked")
    scene.when(OPEN).then("exploration.door.opened")


@pytest.mark.parametrize(("class_id", "roll", "found"), [("fighter", 1, True), ("fighter", 2, False), ("elf", 2, True)])
def test_finding_a_secret_door(class_id, roll, found):
    scene = lit(corridor(doors={1: {"kind": "secret"}}), [hero(class_id)])
    scene.when(OPEN).then_refused("exploration.door.no_door")
    scene.given(cmd.Search(A, "secret_doors"), detection=[roll])
    assert bool(scene.player_view().surroundings.exits) == found
    scene.when(cmd.Search(A, "secret_doors")).then_refused("exploration.search.already_tried")


def test_searching_needs_light_or_infravision():
    scene = exploring(party=[hero(), hero("dwarf")])
    scene.when(cmd.Search(A, "room_traps")).then_refused("exploration.action.requires_light")
    scene.when(cmd.Search(B, "room_traps")).then("exploration.search.nothing")


def test_only_a_dwarf_finds_a_trick_of_construction():
    scene = lit(
        corridor(features=[{"id": "slope", "kind": "construction_trick", "cell": [0, 0]}]), [hero(), hero("dwarf")]
    )
    scene.when(cmd.Search(A, "construction"), detection=[1]).then("exploration.search.nothing")
    scene.when(cmd.Search(B, "construction"), detection=[2]).then(
        ev.SearchFoundEvent(B, "construction", ("construction:slope",))
    )


@pytest.mark.parametrize(("monster", "code"), [("orc", "heard"), ("zombie", "silent")])
def test_the_living_can_be_heard_through_a_door(monster, code):
    lair = room(1, encounter={"monsters": [{"template_id": monster, "count_fixed": 1}]})
    scene = exploring(corridor(doors={1: {}}, areas=[lair]), [hero("dwarf")])
    scene.when(cmd.ListenAtDoor("east", A), detection=[2]).then(f"exploration.listen.{code}")
    scene.when(cmd.ListenAtDoor("east", A)).then_refused("exploration.listen.already_tried")
    sides = [each.side for each in scene.given(OPEN).when(EAST, **CALM).of(ev.SurpriseRolledEvent)]
    assert ("party" in sides) == (code == "silent")


def test_a_room_trap_springs_on_two_in_six_and_only_once():
    scene = exploring(corridor(areas=[room(1, trap=pit(fall_feet=20))]))
    assert "exploration.trap.sprung" not in scene.when(EAST, trap=[3]).codes
    scene.given(WEST).when(EAST, trap=[2], damage=[2, 3]).then("exploration.trap.sprung", ev.HitPointsEvent(A, 3, 8))
    assert scene.given(WEST).when(EAST, trap=[1]).steps[0].draws is None


@pytest.mark.parametrize(("on_save", "save", "hp"), [("half", 20, 5), ("negates", 20, 8), ("half", 1, 2)])
def test_a_save_halves_or_negates_a_traps_damage(on_save, save, hp):
    trap = pit(damage_dice="1d4", volley_dice="1d6", save={"category": "breath", "on_save": on_save})
    scene = exploring(corridor(areas=[room(1, trap=trap)])).given(EAST, trap=[1], save=[save], damage=[2, 2, 4])
    assert scene.view().party[0].current_hp == hp


@pytest.mark.parametrize(("category", "alive"), [("wands", True), ("death", False)])
def test_wisdom_helps_against_magic_and_not_against_poison(category, alive):
    needed = {"death": 12, "wands": 13}[category]
    trap = pit(kills=True, save={"category": category})
    scene = exploring(corridor(areas=[room(1, trap=trap)]), [hero(wis=16)]).given(EAST, trap=[1], save=[needed - 2])
    assert scene.view().mode == ("exploring" if alive else "game_over")


def test_a_traps_condition_runs_its_course():
    trap = pit(condition="asleep", condition_duration_amount=2, condition_duration_unit="turn") | {"affects": "party"}
    scene = exploring(corridor(areas=[room(1, trap=trap)]), [hero(), hero()]).given(EAST, trap=[1])
    scene.when(WEST).then_refused("exploration.move.cannot_move")
    scene.given(cmd.Rest("turn")).when(cmd.Rest("turn")).then(ev.ConditionRemovedEvent(B, "asleep"))


def test_a_trap_that_the_engine_cannot_resolve_goes_to_the_referee():
    outcome = exploring(corridor(areas=[room(1, trap=pit(manual="The floor tilts."))])).when(EAST, trap=[1])
    assert outcome.of(ev.RulingNeededEvent)[0].detail == "The floor tilts."


def test_a_door_trap_can_be_found_from_outside_and_then_never_springs():
    level = corridor(doors={1: {}}, areas=[room(1, trap=pit(kills=True) | {"trigger": "open"})])
    exploring(level).when(OPEN, trap=[1]).then("exploration.trap.sprung", "session.game_over")
    scene = exploring(level, [hero("dwarf")]).given(cmd.Search(A, "room_traps"), detection=[2])
    assert scene.when(OPEN, trap=[1]).codes == ["exploration.door.opened"]


def test_a_treasure_trap_is_found_then_removed_or_sprung():
    needle = {"kind": "treasure", "trigger": "open", "effect": {"damage_dice": "1d4"}}
    caches = [{"id": name, "kind": "treasure_cache", "cell": [0, 0], "trap": needle} for name in ("a", "b")]
    scene = lit(corridor(features=caches), [hero("thief")])
    scene.when(cmd.RemoveTreasureTrap(A, "a")).then_refused("exploration.trap.not_found")
    scene.given(cmd.InspectTreasure(A, "a"), cmd.InspectTreasure(A, "b"), detection=[10, 10])
    scene.when(cmd.RemoveTreasureTrap(A, "a"), detection=[10]).then("exploration.trap.removed")
    scene.when(cmd.RemoveTreasureTrap(A, "b"), detection=[11]).then("exploration.trap.sprung", "combat.damage.dealt")
    scene.when(cmd.RemoveTreasureTrap(A, "b")).then_refused("exploration.trap.already_resolved")


def test_stairs_passages_and_chutes_lead_to_another_level():
    ways = [stairs(0, 2), stairs(0, 2, "passage", side="north")]
    upper = corridor(transitions=ways, areas=[room(1, trap=pit(transition=stairs(1, 2, "chute")))])
    for command in (cmd.UseStairs(), cmd.MoveParty("north"), EAST):
        scene = Scene(hall(upper, corridor(number=2)), [hero()]).given(cmd.EnterDungeon("hall"), command, trap=[1])
        assert scene.view().location == cmd.Location("dungeon", "hall", 2, (2, 0), "west")


def test_tinder_catches_on_two_in_six_and_a_torch_burns_for_an_hour():
    scene = exploring(party=[hero(packs=["torch", "tinder_box"])])
    scene.when(cmd.LightSource(A, "torch"), tinder=[3]).then("exploration.light.failed")
    scene.when(cmd.LightSource(A, "torch"), tinder=[2]).then(ev.ItemConsumedEvent(A, "torch"), "exploration.light.lit")
    assert scene.given(cmd.AdvanceTime(6 * TURN - 2, "round")).view().surroundings.lit
    scene.when(cmd.AdvanceTime(1, "round")).then("exploration.light.expired")


def test_a_lantern_needs_oil_and_takes_its_flame_from_a_torch():
    scene = lit(corridor(), [hero(), hero(packs=["lantern"])])
    scene.when(cmd.LightSource(B, "lantern")).then_refused("exploration.item.not_carried")
    scene.given(cmd.GrantItem(B, "oil_flask"), cmd.LightSource(B, "lantern"), cmd.ExtinguishSource(A), tinder=[6])
    assert [each.light_until for each in scene.view().party] == [None, TURN + 1 + 24 * TURN]


def test_burning_oil_hurts_whoever_walks_through_it():
    scene = lit(corridor(), [hero(packs=["oil_flask"])])
    scene.given(cmd.DropItems(A, ("oil_flask",)), cmd.LightSource(A, "oil_flask"), EAST)
    scene.when(WEST, effects=[5]).then(ev.DamageDealtEvent(A, None, 5, ("fire",)))


def test_an_hour_without_rest_tires_the_party():
    scene = exploring(corridor(80)).given(*[EAST] * 71)
    scene.when(EAST).then("exploration.fatigue.gained")
    scene.when(cmd.Rest("turn")).then("exploration.fatigue.recovered")


def test_a_full_days_rest_heals_unless_monsters_break_it():
    wounded = [hero(current_hp=2)]
    exploring(party=wounded).when(cmd.Rest("day"), healing=[3]).then(ev.HealingAppliedEvent(A, 3))
    scene = exploring(corridor(wandering={"chance_in_six": 2}), wounded)
    broken = scene.when(cmd.Rest("day", hidden=True), wandering=[2, 1], **CALM)
    broken.then("encounter.started", "exploration.rest.interrupted")
    assert (scene.view().party[0].current_hp, scene.view().clock_rounds) == (2, 5 * TURN)


def test_fresh_rations_are_eaten_first_and_hunger_is_counted():
    scene = exploring(party=[hero(packs=["rations_iron", "rations_standard", "waterskin"])])
    scene.when(cmd.AdvanceTime(1, "day")).then(ev.ItemConsumedEvent(A, "rations_standard"))
    scene.when(cmd.AdvanceTime(4, "day")).then(ev.FedEvent(A, 1), ev.WentShortEvent(A, "food", 3))


def test_under_deprivation_penalties_hunger_slows_and_then_kills():
    scene = exploring(ruleset={"deprivation_penalties": True})
    assert scene.given(cmd.AdvanceTime(2, "day")).view().party[0].movement_rate == 60
    scene.when(cmd.AdvanceTime(3_650, "day")).then("combat.death.died", "session.game_over")


@pytest.mark.parametrize("deprivation", [False, True])
def test_ten_quiet_years_are_a_handful_of_events(deprivation):
    scene = exploring(party=[hero(packs=["waterskin"])], ruleset={"deprivation_penalties": deprivation})
    outcome = scene.given(cmd.GrantItem(A, "rations_iron", 4_000)).when(cmd.AdvanceTime(3_650, "day"))
    assert len(outcome.events) < 6
    assert scene.view().clock_rounds == TURN + 3_650 * DAY
    assert scene.view().party[0].inventory.items[1].quantity == 350
