"""Verdicts that hang on the dice, on the party, on how a fight goes, on money and on the clock."""

import time

import pytest

from delvelog.replay.explore import explorer
from delvelog.replay.explore.search import Deadline, OutOfTime
from delvelog.testing import explore
from tests.exploring.dungeons import (
    acquired,
    after,
    at_least,
    cache,
    count_up,
    defeated,
    entered,
    fighters,
    flag,
    gated,
    goal,
    grant,
    has,
    key,
    lever,
    set_flag,
    take,
    used,
    way,
)
from tests.exploring.test_explore import OPEN, XP, explored, of_kind, play, row

LOCKED = {"kind": "door", "door": {"locked": True}}
NIGHT = {"condition_type": "time_of_day", "period": "night"}
AMBUSH = {"command_type": "spawn_monsters", "template_id": "kobold", "count_fixed": 2, "distance_feet": 30}


def lair(*lines, **more):
    """Each line is a monster's id and its count."""
    monsters = [{"template_id": kind, "count_fixed" if type(n) is int else "count_dice": n} for kind, n in lines]
    return {"encounter": {"monsters": monsters, "hoard": False, "carried_treasure": False, **more}}


def on(when, *consequences, name="t", **more):
    return {"id": name, "when": when, "consequences": list(consequences), **more}


def no(condition):
    return condition | {"negate": True}


def stall(gp=0, **more):
    return {
        "id": "stall",
        "kind": "custom",
        "uses": [{"id": "buy", "label": "Buy", "price": {"value_cp": gp * 100}, **more}],
    }


def verdict(document, party=None):
    found = explore(document, party)
    assert found.verdict != "winnable" or play(document, found, found.witness).mode == "victory"
    assert found.verdict != "unknown" or found.unsettled
    return found.verdict


def ears(dice, tolls):
    drop = on(defeated("kobold"), grant("red"), repeatable=True)
    return row(OPEN, *[gated(has("red", consumes=True))] * tolls, rooms={1: lair(("kobold", dice))}, triggers=[drop])


@pytest.mark.parametrize(
    ("dice", "tolls", "expected"), [("1d6", 4, "winnable"), ("2d3", 6, "winnable"), ("1d3", 4, "unwinnable")]
)
def test_a_rolled_count_may_come_to_its_most(dice, tolls, expected):
    assert verdict(ears(dice, tolls)) == expected


def test_a_roll_that_is_too_low_is_a_dead_end():
    document = row(OPEN, gated(at_least("n", 3)), rooms={1: lair(("kobold", "1d4"))})
    document["triggers"] = [on(defeated("kobold"), count_up("n"), repeatable=True)]
    [dead_end] = explored(document).findings
    assert dead_end.where.endswith("/areas/1/encounter") and 'the dice give 1 of the "kobold"' in dead_end.message


def test_a_spawn_may_have_to_come_to_its_least():
    spawn = {"command_type": "spawn_monsters", "template_id": "kobold", "count_dice": "1d6", "distance_feet": 30}
    triggers = [on(used("gong"), spawn, name="gong"), on(defeated("kobold"), count_up("n"), repeatable=True)]
    assert verdict(row(gated(flag("n", 2)), rooms={0: {"features": [lever("gong")]}}, triggers=triggers)) == "winnable"


def test_one_kind_in_a_mixed_room_is_killed_and_the_other_spared():
    triggers = [on(defeated("orc"), set_flag("orc"), name="orc"), on(defeated("goblin"), set_flag("grudge"))]
    gates = gated(flag("orc")), gated(no(flag("grudge")))
    found = explored(row(OPEN, *gates, rooms={1: lair(("orc", 1), ("goblin", 2))}, triggers=triggers))
    assert found.verdict == "winnable" and "deal_damage" in [each.command_type for each in found.witness]
    assert 'beats the "orc" and the "goblin"' in of_kind(found, "dead_end")[0].message


def test_monsters_that_attack_at_once_can_be_left_until_the_quest_has_begun():
    quests = [
        goal(defeated("zombie"), activation={"pattern": {"pattern_type": "town_entered"}, "conditions": [flag("seen")]})
    ]
    rooms = {1: lair(("zombie", 1), stance="attacks")}
    assert verdict(row(OPEN, rooms=rooms, quests=quests, triggers=[on(entered("r1"), set_flag("seen"))])) == "winnable"


@pytest.mark.parametrize(
    ("party", "expected"),
    [
        (fighters(2, gp=100), "unwinnable"),
        (fighters(1, gp=100, class_id="thief"), "winnable"),
        (fighters(1, gp=0, class_id="thief"), "unwinnable"),
        (fighters(1, gp=100, class_id="magic_user"), "unknown"),
        ([fighters(1, class_id="magic_user")[0] | {"level": 3, "xp": 5_000, "spell_book": ["knock"]}], "winnable"),
    ],
)
def test_a_lock_takes_a_thief_with_tools_or_a_spell(party, expected):
    assert verdict(row(LOCKED, rooms={}), party) == expected


def test_a_party_that_cannot_pick_a_lock_is_told_so_and_uses_a_key_or_a_lever():
    [block] = of_kind(explored(row(LOCKED, rooms={}), fighters(2)), "blocked")
    assert block.where.endswith("1,0:west/door") and "nobody in this party can pick it" in block.message
    keyed = {"kind": "door", "door": {"locked": True, "key_item_id": "red"}}
    assert verdict(row(keyed, rooms={0: {"features": [cache("box", "red")]}}), fighters(2)) == "winnable"
    unlock = {
        "command_type": "set_door_state",
        "dungeon_id": "d",
        "level_number": 1,
        "x": 1,
        "y": 0,
        "direction": "west",
    }
    triggers = [on(used("crank"), unlock | {"unlocked": True})]
    assert verdict(row(LOCKED, rooms={0: {"features": [lever("crank")]}}, triggers=triggers), fighters(2)) == "winnable"


def too_soon(**quest):
    hunt = goal(defeated("orc"), activation={"pattern": used("board")}) | {"id": "hunt", **quest}
    return {"rooms": {0: {"features": [lever("board")]}, 2: lair(("orc", 1))}, "quests": [hunt]}


def test_a_dead_end_names_the_deed_that_closed_the_way():
    document = row(OPEN, OPEN, **too_soon())
    found = explored(document)
    [dead_end] = found.findings
    assert dead_end.where == "/dungeons/0/levels/0/areas/2/encounter"
    assert 'beats the "orc"' in dead_end.message and "too soon for the objective" in dead_end.message
    assert dead_end.commands[-1].command_type == "end_encounter"


def test_a_side_quest_can_be_missed_in_the_same_way():
    parts = too_soon(concludes_adventure=False)
    [missable] = explored(
        row(OPEN, OPEN, OPEN, rooms=parts["rooms"], quests=[goal(entered("r3")), *parts["quests"]])
    ).findings
    assert missable.kind == "missable" and "(hunt) can no longer be completed" in missable.message


def test_a_repeatable_ambush_is_a_farm_and_a_shop_is_not():
    [farm] = explored(row(OPEN, OPEN, rooms={}, triggers=[on(entered("r1"), AMBUSH, repeatable=True)])).findings
    assert (farm.kind, farm.where) == ("farm", "/triggers/0")
    sale = on(used("stall"), grant("red"), repeatable=True)
    assert explored(row(gated(has("red")), rooms={0: {"features": [stall(5)]}}, triggers=[sale])).findings == ()
    refund = {"command_type": "grant_coins", "character_id": "@first", "coins": {"gp": 6}}
    found = explored(row(OPEN, rooms={0: {"features": [stall(5)]}}, triggers=[sale | {"consequences": [refund]}]))
    assert [each.kind for each in found.findings] == ["farm"]


def test_what_the_lint_finds_of_play_is_among_the_findings():
    fine = {"command_type": "take_coins", "character_id": "@first", "coins": {"gp": 5_000}}
    rooms = {0: {"features": [lever("crank")]}, 2: lair(("kobold", 1))}
    triggers = [on(used("crank"), fine, set_flag("up"), name="crank"), on(entered("r2"), AMBUSH)]
    round_it = way("passage", (0, 0), (1, 0), side="north")
    found = explored(row(gated(flag("up")), OPEN, OPEN, rooms=rooms, triggers=triggers, transitions=[round_it]))
    assert [(each.kind, each.where) for each in found.findings] == [
        ("bypass", "/dungeons/0/levels/0/edges/1,0:west/door/requires"),
        ("dropped", "/triggers/1/consequences/0"),
        ("price", "/triggers/0/consequences/0"),
    ]


def test_a_chain_of_triggers_that_is_too_long_is_cut_off():
    chain = [on({"pattern_type": "flag_set", "key": f"f{n}"}, set_flag(f"f{n + 1}"), name=f"t{n}") for n in range(6)]
    found = explored(row(OPEN, rooms={}, triggers=[on(entered("r0"), set_flag("f0")), *chain]))
    assert "is cut off" in of_kind(found, "dropped")[0].message


@pytest.mark.parametrize(
    ("treasure", "expected"),
    [
        ({}, "unwinnable"),
        ({"features": [cache("box") | {"coins": {"gp": 45}}]}, "winnable"),
        ({"features": [cache("box") | {"valuables": [{"kind": "gem", "value_gp": 45}]}]}, "winnable"),
        ({"features": [cache("box") | {"coins": {"gp": 30}}]}, "unwinnable"),
        ({"treasure": {"letters": ["A"]}}, "unknown"),
    ],
)
def test_a_price_is_paid_from_what_the_party_has_and_finds(treasure, expected):
    rooms = {0: treasure, 1: {"features": [stall(50)]}}
    document = row(OPEN, gated(has("red")), rooms=rooms, triggers=[on(used("stall"), grant("red"))])
    assert verdict(document, fighters(2, gp=5)) == expected


def test_a_poor_party_finds_the_price_of_what_the_shop_sells():
    rooms = {0: {"features": [cache("box") | {"coins": {"gp": 5}}]}}
    assert verdict(row(gated(has("mirror")), rooms=rooms), fighters(1)) == "winnable"
    assert verdict(row(gated(has("mirror")), rooms={}), fighters(1)) == "unwinnable"


def test_what_only_rolled_treasure_or_magic_could_bring_off_is_unknown():
    potion = gated(has("potion_of_healing"))
    assert verdict(row(potion, rooms={})) == "unwinnable"
    assert verdict(row(potion, rooms={0: {"treasure": {"letters": ["A"]}}})) == "unknown"
    staff = {"features": [cache("box") | {"magic_item_ids": ["staff_of_wizardry"]}]}
    assert verdict(row(None, rooms={0: staff})) == "unknown"


def test_the_party_waits_for_the_tide_and_for_the_night():
    low = on(after(6, repeats=True), set_flag("low"), name="ebb", repeatable=True)
    high = on(after(3, since_flag="low"), set_flag("low", False), repeatable=True, conditions=[flag("low")])
    found = explored(row(OPEN, gated(flag("low")), gated(NIGHT), rooms={}, triggers=[low, high]))
    assert (found.verdict, found.findings) == ("winnable", ())


def test_a_deadline_is_no_dead_end_and_one_that_cannot_be_met_is_not_called_winnable():
    def with_a_deadline(turns):
        document = row(OPEN, OPEN, rooms={}, quests=[goal(entered("r2"), failure={"pattern": after(turns)})])
        return document | {"town": {"name": "Town", "travel_turns": {"d": 6}}}

    assert explored(with_a_deadline(20)).findings == ()
    found = explore(with_a_deadline(3))
    assert found.verdict == "unknown" and "in time" in found.unsettled[0]


def test_a_flood_that_closes_the_way_for_good_is_a_dead_end():
    [dead_end] = explored(row(gated(no(flag("flood"))), rooms={}, triggers=[on(after(30), set_flag("flood"))])).findings
    assert "waits for 30 turns to pass" in dead_end.message


@pytest.mark.parametrize(("repeats", "expected"), [(True, "winnable"), (False, "unwinnable")])
def test_a_counter_is_counted(repeats, expected):
    ring = on(used("bell"), count_up("n"), repeatable=repeats)
    assert verdict(row(gated(at_least("n", 3)), rooms={0: {"features": [lever("bell")]}}, triggers=[ring])) == expected


def test_a_chance_and_a_rolled_flag_may_fall_any_way():
    roll = {"command_type": "roll_flag", "key": "n", "expression": "2d4"}
    rooms = {0: {"features": [lever("wheel")]}}
    triggers = [on(used("wheel"), roll, chance_in_six=1)]
    assert verdict(row(gated(flag("n", 5)), rooms=rooms, triggers=triggers)) == "winnable"
    assert verdict(row(gated(flag("n", 9)), rooms=rooms, triggers=triggers)) == "unwinnable"


def test_an_item_is_left_behind_for_a_gate_that_bars_it():
    either = {"condition_type": "any_of", "conditions": [has("red"), flag("never")]}
    found = explored(row(gated(either), gated(no(has("red"))), rooms={0: {"features": [cache("box", "red")]}}))
    assert found.verdict == "winnable" and "drop_items" in [each.command_type for each in found.witness]


def test_an_item_is_taken_up_again_away_from_one_that_must_be_left():
    alone = goal(acquired("red"))
    alone["objectives"][0]["when"]["conditions"] = [no(has("mirror"))]
    assert verdict(row(OPEN, rooms={0: {"features": [cache("box", "mirror", "red")]}}, quests=[alone])) == "winnable"


def test_monsters_that_were_left_calm_in_a_room_with_no_way_out_can_still_be_beaten():
    count = on(defeated("kobold"), set_flag("a"), repeatable=True)
    quests, chute = [goal({"pattern_type": "flag_set", "key": "a"})], way("chute", (0, 0), (1, 0))
    found = explored(row(None, rooms={1: lair(("kobold", 1))}, transitions=[chute], triggers=[count], quests=quests))
    assert (found.verdict, of_kind(found, "dead_end")) == ("winnable", [])


def test_monsters_are_talked_round():
    talk = on({"pattern_type": "parley_answered", "template_id": "goblin", "stance": "friendly"}, grant("red"))
    found = explored(row(OPEN, gated(has("red")), rooms={1: lair(("goblin", 2))}, triggers=[talk]))
    assert found.verdict == "winnable" and "parley" in [each.command_type for each in found.witness]
    calm = {"condition_type": "keyed_group", "dungeon_id": "d", "level_number": 1, "area_id": "r1", "state": "calm"}
    found = explored(row(OPEN, gated(calm), rooms={1: lair(("goblin", 2), stance="friendly")}))
    assert (found.verdict, found.findings) == ("winnable", ())


def test_hidden_things_are_found_and_a_hazard_can_bless_or_carry_off():
    boon = {"id": "boon", "label": "Boon", "modifiers": [{"kind": "ac_bonus", "value": 1}]}
    bless = {"command_type": "apply_hazard", "character_ids": ["@party"], "effect": {"modifier": boon}}
    slide = bless | {"effect": {"transition": way("chute", (2, 0), (3, 0)), "save": {"category": "paralysis"}}}
    rooms = {1: {"features": [cache("box", "red") | {"hidden": True}]}}
    triggers = [on(acquired("red"), bless, name="bless"), on(entered("r2"), slide)]
    blessed = gated({"condition_type": "effect_active", "kind": "boon"})
    stairs = [way("trapdoor", (0, 0), (1, 0), hidden=True)]
    assert verdict(row(None, blessed, None, rooms=rooms, triggers=triggers, transitions=stairs)) == "winnable"


def test_a_quest_that_is_won_at_home_needs_a_way_back():
    quests = [goal(entered("r1"), wins_on="return")]
    assert explored(row(OPEN, rooms={}, quests=quests)).verdict == "winnable"
    found = explored(row(None, rooms={}, quests=quests, transitions=[way("chute", (0, 0), (1, 0))]))
    assert found.verdict == "unwinnable" and "never get home" in found.findings[0].message


def test_a_quest_that_must_fail_on_the_way_cannot_be_won():
    found = explored(row(OPEN, OPEN, rooms={}, quests=[goal(entered("r2"), failure={"pattern": entered("r1")})]))
    assert found.verdict == "unwinnable" and found.findings[0].where == "/quests/0/failure"


def test_a_companion_opens_a_gate_and_an_event_that_the_search_cannot_bring_about_is_unknown():
    join = on(used("chain"), {"command_type": "join_party", "character_ref": "nib"})
    people = {"characters": [{"id": "nib", "name": "Nib", "class_id": "fighter"}]}
    with_nib = gated({"condition_type": "member", "character_ref": "nib"})
    assert verdict(row(with_nib, rooms={0: {"features": [lever("chain")]}}, triggers=[join], **people)) == "winnable"
    found = explore(
        row(gated(flag("blood")), rooms={}, triggers=[on({"pattern_type": "member_died"}, set_flag("blood"))])
    )
    assert found.verdict == "unknown" and "can't bring about" in found.unsettled[0]


def test_what_the_prospects_rule_out_is_unwinnable_with_no_time_to_search():
    document = row(gated(has("red")), rooms={1: {"features": [cache("box", "red")]}}, triggers=[on(entered("r0"), XP)])
    found = explore(document | {"items": [key("red")]}, seconds=0)
    assert (found.verdict, [each.kind for each in found.findings]) == ("unwinnable", ["blocked"])


def test_the_usual_party_has_whomever_a_gate_asks_for_and_another_party_may_not():
    document = row(gated({"condition_type": "member", "class_id": "halfling", "min_level": 6}), rooms={})
    assert (verdict(document), verdict(document, fighters(2))) == ("winnable", "unknown")
    assert verdict(row({"kind": "door", "door": {"wizard_lock_level": 9}}, rooms={})) == "winnable"


def test_a_dwarf_might_get_past_goblins_unseen():
    document = row(OPEN, gated(no(flag("grudge"))), rooms={1: lair(("goblin", 2))})
    document["triggers"] = [on(defeated("goblin"), set_flag("grudge"))]
    assert (verdict(document), verdict(document, fighters(1, class_id="dwarf"))) == ("winnable", "unknown")


def test_a_block_is_traced_to_its_cause_however_long_the_chain():
    steps = [
        on(used("crank"), set_flag(f"step{n + 1}"), name=f"t{n}", conditions=[flag(f"step{n}")]) for n in (3, 2, 1)
    ]
    triggers = [*steps, on(used("stall"), set_flag("step1"))]
    document = row(gated(flag("step4")), rooms={0: {"features": [lever("crank"), stall(90_000)]}}, triggers=triggers)
    [block] = of_kind(explore(document), "blocked")
    assert block.message.endswith("whose price of 90,000 gp the party can't raise.") and "crank" not in block.message


def test_a_block_says_when_its_needs_are_each_met_and_never_together():
    triggers = [
        on(used("crank"), set_flag("wound", False), name="unwind", repeatable=True),
        on(used("crank"), set_flag("open"), name="open", conditions=[flag("wound")]),
        on(used("spring"), set_flag("wound"), name="wind"),
    ]
    document = row(gated(flag("open")), rooms={0: {"features": [lever("crank"), lever("spring")]}}, triggers=triggers)
    [block] = of_kind(explore(document), "blocked")
    assert block.message.endswith("no play has these at the same moment.")


def test_a_party_with_no_way_to_a_light_cannot_search_and_one_that_finds_coins_buys_a_light():
    secret, purse = {"kind": "door", "door": {"kind": "secret"}}, cache("box") | {"coins": {"gp": 4}}
    assert verdict(row(secret, rooms={}), fighters(2)) == "unwinnable"
    assert verdict(row(secret, rooms={0: {"features": [purse | {"coins": {"gp": 3}}]}}), fighters(2)) == "unwinnable"
    assert verdict(row(secret, rooms={0: {"features": [purse]}}), fighters(2)) == "winnable"


@pytest.mark.parametrize("kind", ["room", "treasure"])
def test_a_deadly_trap_that_always_springs_is_found_first(kind):
    trap = {"kind": kind, "trigger": "enter", "chance_in_six": 6, "affects": "party", "effect": {"kills": True}}
    box = cache("box", "red") | ({"trap": trap | {"trigger": "open"}} if kind == "treasure" else {})
    rooms = {1: {"features": [box], "trap": trap if kind == "room" else None}}
    assert verdict(row(OPEN, gated(has("red")), rooms=rooms)) == "winnable"


def test_a_member_stays_behind_or_falls_in_a_fight_when_the_goal_waits_for_that():
    assert verdict(row(OPEN, rooms={}, quests=[goal({"pattern_type": "member_left"})])) == "winnable"
    death = [goal({"pattern_type": "member_died"})]
    assert verdict(row(OPEN, rooms={1: lair(("orc", 1))}, quests=death)) == "winnable"
    assert verdict(row(OPEN, rooms={1: lair(("orc", 1))}, quests=death), fighters(1)) == "unknown"


def test_rare_luck_leaves_a_verdict_unknown_only_if_it_could_bring_a_win():
    rooms = {0: {"features": [cache("box", "red")]}, 1: lair(("orc", 1))}
    thief = on(entered("r1"), take("red"), repeatable=True)
    one_toll, two_tolls = (row(OPEN, *[gated(has("red", True))] * n, rooms=rooms, triggers=[thief]) for n in (1, 2))
    assert (verdict(one_toll), verdict(two_tolls)) == ("unknown", "unwinnable")
    assert verdict(one_toll, fighters(1)) == "unwinnable"


def test_a_long_search_gives_the_verdicts_of_a_short_one(monkeypatch):
    monkeypatch.setattr(explorer, "FIRST_MOVES", -1)
    rooms, never = {0: {"features": [cache("box", "red")]}}, on(acquired("torch"), take("red"), conditions=[flag("x")])
    assert verdict(row(gated(has("red")), gated(no(has("red"))), rooms=rooms, triggers=[never])) == "winnable"
    chute = way("chute", (0, 0), (1, 0), requires={"condition": no(has("red"))})
    # A party that could pick the key up anywhere would win this one.
    assert verdict(row(None, gated(has("red")), rooms=rooms, transitions=[chute])) == "unwinnable"


def test_time_spent_waiting_for_the_processor_is_not_counted():
    clock = Deadline(0.02)
    time.sleep(0.03)
    clock.check()
    with pytest.raises(OutOfTime):
        Deadline(0).check()


def test_each_way_to_finish_a_side_quest_is_reached():
    errand = goal(used("a"), used("b"), completion="any", concludes_adventure=False) | {"id": "errand"}
    document = row(OPEN, rooms={0: {"features": [lever("a"), lever("b")]}}, quests=[goal(entered("r1")), errand])
    assert explored(document).findings == ()
