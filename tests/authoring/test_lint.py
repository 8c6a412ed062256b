"""One sound adventure, and the mistakes that an author may make in it."""

import json
from copy import deepcopy

import pytest
from jsonpointer import resolve_pointer, set_pointer

from delvelog.importers.check import check_adventure
from delvelog.testing import explore
from tests.authoring.test_check import check
from tests.exploring.dungeons import (
    acquired,
    after,
    at_least,
    cache,
    count_up,
    defeated,
    entered,
    flag,
    grant,
    has,
    key,
    lever,
    set_flag,
    used,
    way,
)
from tests.exploring.test_verdicts import AMBUSH, XP, lair, no, on, stall

UPPER = [
    "+---+---+---+---+---+",
    "| E1+ 2 a 3 + 4 b >5|",
    "+---+-+-+---+-S-+---+",
    "    | 6 |   | 7 |",
    "    +---+   +---+",
]
LOWER = ["+---+---+---+", "| <1+ 2 c 3 |", "+---+---+---+"]
HOME = {"pattern_type": "town_entered"}
PIT = {"kind": "room", "trigger": "enter", "effect": {"fall_feet": 10}}
SOUND = {
    "name": "Sound",
    "town": {"name": "Town"},
    "party": {"min_level": 1, "max_level": 3},
    "items": [key("brass-key"), key("token"), key("idol")],
    "dungeons": [
        {
            "id": "d",
            "levels": [
                {
                    "number": 1,
                    "map": UPPER,
                    "doors": {
                        "a": {"requires": {"condition": has("brass-key")}},
                        "b": {"requires": {"condition": at_least("bells", 2)}},
                    },
                    "areas": [
                        {"id": "porch"},
                        {"id": "guardroom", **lair(("goblin", "1d4"))},
                        {"id": "hall", "trap": PIT},
                        {"id": "belfry", "features": [lever("big-bell"), lever("small-bell"), lever("statue")]},
                        {"id": "landing"},
                        {"id": "store", "features": [cache("chest", "brass-key") | {"coins": {"gp": 200}}]},
                        {"id": "hoard", "features": [cache("urn") | {"coins": {"gp": 400}}]},
                    ],
                },
                {
                    "number": 2,
                    "map": LOWER,
                    "doors": {"c": {"requires": {"condition": has("token")}}},
                    "areas": [
                        {"id": "foot"},
                        {"id": "ferry", "features": [stall(50, shown_when=[no(has("token"))])]},
                        {"id": "shrine", "features": [cache("altar", "idol")], **lair(("ogre", 1))},
                    ],
                },
            ],
        }
    ],
    "triggers": [
        on(used("big-bell"), count_up("bells"), name="big"),
        on(used("small-bell"), count_up("bells"), set_flag("rung"), name="small"),
        on(used("stall"), grant("token"), name="fare", repeatable=True),
        on(entered("landing"), AMBUSH, name="ambush"),
        on(after(24, repeats=True), name="drip", repeatable=True, narrative={"journal": "Water drips."}),
    ],
    "quests": [
        {
            "id": "idol",
            "name": "The idol",
            "objectives": [
                {"id": "ogre", "when": {"pattern": defeated("ogre")}},
                {"id": "take", "when": {"pattern": acquired("idol")}},
                {"id": "home", "when": {"pattern": HOME, "conditions": [has("idol")]}},
            ],
            "rewards": [XP],
            "concludes_adventure": True,
        }
    ],
}
ONE, TWO = "/dungeons/0/levels/0", "/dungeons/0/levels/1"
SHUT = {"command_type": "set_door_state", "dungeon_id": "d", "level_number": 1, "x": 1, "y": 0, "direction": "west"}
LOCK = {"locked": True, "key_item_id": "brass-key"}


def pull(name, *conditions, to, **more):
    """A trigger on the statue, which sets the flag `arm`."""
    return on(used("statue"), set_flag("arm", to), name=name, conditions=conditions, **{"repeatable": True, **more})


def with_triggers(*triggers):
    return {"/triggers": [*SOUND["triggers"], *triggers]}


MISTAKES = [
    # Maps.
    ({f"{ONE}/map/2": "+---+---+---+-S-+---+"}, "is walled off"),
    ({f"{ONE}/areas/2/cells": [[2, 0], [1, 0]]}, "is in 'guardroom', which comes first"),
    ({f"{ONE}/areas/2/cells": [[2, 0], [0, 1]]}, "walled off from the rest"),
    ({f"{ONE}/areas/5/features/0/cell": [2, 0]}, "outside its area"),
    ({f"{ONE}/features": [lever("lost") | {"cell": [4, 1]}]}, "'lost' is walled off"),
    ({f"{ONE}/edges": {"0,0:north": {"kind": "open"}}}, "on the rim"),
    ({f"{ONE}/edges": {"0,1:north": {"kind": "door", "door": {"locked": True}}}}, "nothing and no way on"),
    ({f"{ONE}/transitions": [way("chute", (2, 0), (0, 1))]}, "ends in solid rock"),
    (
        {f"{ONE}/transitions": [way("stairs_down", (4, 0), (0, 0), 2)], f"{TWO}/map/1": "| 1 + 2 c 3 |"},
        "no way leads back",
    ),
    ({f"{ONE}/doors/a/starts_open": True}, "its gate bars nobody"),
    ({f"{ONE}/edges": {"2,1:west": {"kind": "open"}, "2,1:north": {"kind": "open"}}}, "can be walked round"),
    # Keys and gates.
    ({f"{ONE}/areas/5/features/0/item_ids": []}, "nothing supplies it"),
    ({f"{ONE}/areas/5/features/0/item_ids": [], f"{ONE}/areas/6/features/0/item_ids": ["brass-key"]}, "never opens"),
    ({f"{ONE}/areas/6/features/0/kind": "custom"}, "nobody can take"),
    ({f"{ONE}/doors/a": {}}, "opens nothing"),
    ({f"{ONE}/doors/b/requires/condition/value": 3}, "never gets as high as 3"),
    ({f"{ONE}/doors/b/requires/condition": flag("bells", 5)}, "never set to this value"),
    ({f"{ONE}/doors/b/requires": {"conditions": [flag("rung"), no(flag("rung"))]}}, "contradict"),
    ({"/items/-": key("crown")}, "in no cache"),
    ({f"{ONE}/doors/a/locked": True}, "victory lies beyond the door to the east of (1, 0)"),
    (
        {
            f"{ONE}/doors/a": LOCK,
            f"{ONE}/areas/5/features/0/item_ids": [],
            f"{ONE}/areas/6/features/0/item_ids": ["brass-key"],
        },
        "is locked in",
    ),
    ({f"{ONE}/doors/b/requires/condition": flag("rung", "true")}, '"true", which is not the same as true'),
    # Triggers.
    ({"/triggers/4/repeatable": False}, "fires only once"),
    (with_triggers(pull("up", no(flag("arm", 1)), to=1), pull("down", flag("arm", 1), to=0)), "overwrites it"),
    (with_triggers(pull("wrong", no(flag("arm", 1)), to=0), pull("right", to=1)), "has just set the flag 'arm' to 0"),
    (with_triggers(pull("first", to=1), pull("third", at_least("arm", 2), to=3)), "never fires: at the same event"),
    ({f"{ONE}/map/1": "| E1+ 2 a 3 | 4 b >5|"}, 'it needs the use of "big-bell"'),
    ({"/triggers/2/when": used("statue")}, "has a price, and nothing comes of it"),
    (
        {
            f"{TWO}/areas/2/encounter/stance": "attacks",
            "/triggers/4/when": {"pattern_type": "parley_answered", "template_id": "ogre"},
            f"{ONE}/wandering": {"chance_in_six": 0},
            f"{TWO}/wandering": {"chance_in_six": 0},
        },
        "never gives this answer",
    ),
    ({"/triggers/-": on(used("statue"), count_up("bell"), name="third")}, "nothing reads it"),
    ({"/triggers/-": on(used("statue"))}, "does nothing"),
    ({"/triggers/-": on(used("statue"), SHUT | {"unlocked": True})}, "changes nothing"),
    ({"/triggers/3/when": entered("guardroom")}, "the room's own monsters are met first"),
    ({"/triggers/3/consequences": [AMBUSH, AMBUSH]}, "spawned just before"),
    ({"/triggers/3/consequences": [{"command_type": "end_encounter"}]}, "no encounter is under way"),
    ({"/triggers/4/when/since_flag": "rang"}, "read and never set"),
    ({"/triggers/0/conditions": [flag("loop")], "/triggers/0/consequences/-": set_flag("loop")}, "never comes about"),
    ({f"{TWO}/areas/0/features": [lever("big-bell")]}, "features on 2 levels"),
    # Quests.
    ({"/quests/0/wins_on": "return", "/quests/0/concludes_adventure": False}, "wins nothing"),
    ({"/quests/0/objectives/0/when/pattern": defeated("troll")}, "never comes about"),
    ({"/quests/0/objectives/2/when/conditions": []}, "the first walk home"),
    ({"/quests/0/failure": {"pattern": acquired("idol")}}, "also what makes the quest fail"),
    ({"/quests/0/rewards/-": AMBUSH}, "the adventure is over by then"),
    (
        {"/quests/0/objectives/0/hidden": True, "/quests/0/objectives/0/reveal_when": {"pattern": defeated("troll")}},
        "never revealed",
    ),
    (
        {
            "/quests/0/wins_on": "return",
            f"{ONE}/transitions": [way("chute", (4, 0), (0, 0), 2)],
            f"{TWO}/map/1": "| 1 + 2 c 3 |",
        },
        "no way leads home",
    ),
    # Encounters, traps and treasure.
    ({f"{ONE}/areas/1/encounter/monsters/0": {"template_id": "red_dragon", "count_fixed": 1}}, "far too strong"),
    ({f"{ONE}/areas/1/encounter/monsters/0/count_dice": "10d20"}, "far too strong"),
    (
        {
            f"{TWO}/areas/2/encounter/monsters/0/template_id": "gargoyle",
            "/quests/0/objectives/0/when/pattern": defeated("gargoyle"),
        },
        "only magic harms",
    ),
    ({"/monsters": [{"id": "snik", "like": "goblin"}]}, "in no room"),
    ({"/characters": [{"id": "nib", "name": "Nib", "class_id": "thief"}]}, "join the party"),
    ({f"{ONE}/wandering": {"chance_in_six": 6}}, "6 in 6"),
    ({f"{ONE}/areas/2/trap/effect": {}}, "has no effect"),
    ({f"{ONE}/areas/2/trap": PIT | {"affects": "party", "effect": {"kills": True}}}, "with no save"),
    ({f"{ONE}/areas/0/trap": PIT | {"trigger": "open"}, f"{ONE}/map/1": "| E1  2 a 3 + 4 b >5|"}, "has no door"),
    ({f"{ONE}/areas/6/features/0/coins": {}}, "nothing in it"),
    ({f"{ONE}/areas/6/features/0/coins": {"gp": 400_000}}, "takes them past level 3"),
    ({"/quests/0/rewards/0/amount": 50_000}, "takes them past level 3"),
    ({f"{TWO}/areas/1/features/0/uses/0/price/value_cp": 500_000}, "beyond all the adventure's treasure"),
]


def edited(changes):
    document = json.loads(json.dumps(SOUND))
    for pointer, value in changes.items():
        set_pointer(document, pointer, deepcopy(value))
    return document


def test_the_sound_draft_has_no_warning_and_no_finding():
    checked, found = check(SOUND), explore(SOUND)
    assert (checked.faults, checked.warnings) == ([], [])
    assert (found.verdict, found.findings, found.unsettled) == ("winnable", (), ())


@pytest.mark.parametrize(("changes", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_a_mistake_gets_a_warning(changes, words):
    checked = check(edited(changes))
    assert not checked.faults
    assert any(words in each.message for each in checked.warnings), checked.warnings


@pytest.mark.parametrize(
    "changes",
    [
        {f"{ONE}/edges": {"2,1:west": {"kind": "open"}, "2,1:north": {"kind": "door", "door": {"kind": "secret"}}}},
        {
            f"{ONE}/edges": {"2,1:west": {"kind": "open"}, "2,1:north": {"kind": "open"}},
            f"{ONE}/areas/-": {"id": "den", "cells": [[2, 1]], **lair(("ogre", 1), stance="attacks")},
        },
        {
            f"{ONE}/edges": {"2,1:west": {"kind": "open"}, "2,1:north": {"kind": "open"}},
            f"{ONE}/areas/5/features/0/item_ids": [],
            f"{ONE}/areas/6/features/0/item_ids": ["brass-key"],
        },
        {
            "/triggers/3/when": entered("guardroom"),
            "/triggers/3/consequences": [{"command_type": "end_encounter"}, AMBUSH],
        },
        {f"{ONE}/areas/0/encounter": lair(("red_dragon", 1), stance="friendly")["encounter"]},
        {f"{ONE}/doors/a": LOCK},
        {"/triggers/4/repeatable": False, "/triggers/4/conditions": [flag("rung")]},
        with_triggers(pull("second", flag("arm", 1), to=2), pull("first", no(at_least("arm", 1)), to=1)),
        with_triggers(pull("note", has("token"), to=1), pull("read", flag("arm", 1), to=0)),
        with_triggers(pull("up", no(flag("arm", 1)), to=1), pull("slips", flag("arm", 1), to=0, chance_in_six=1)),
        with_triggers(pull("again", flag("arm", 1), to=2), pull("once", to=1, repeatable=False)),
    ],
    ids=[
        "a secret way round",
        "a guarded way round",
        "a short cut",
        "a fight that is called off",
        "a friendly dragon",
        "a key before its lock",
        "a timer that tries until it fires",
        "steps listed last first",
        "a flag that passes a note",
        "a lever that may slip",
        "a first time that differs",
    ],
)
def test_what_an_author_may_well_mean_gets_none(changes):
    checked = check(edited(changes))
    assert (checked.faults, checked.warnings) == ([], [])


@pytest.mark.parametrize(
    ("changes", "where"),
    [
        ({f"{ONE}/areas/0/referee_notes": "A draught."}, f"{ONE}/areas/0/referee_notes"),
        ({"/referee_sections": [{"text": "Long ago."}]}, "/referee_sections"),
        ({"/triggers/0/narrative": {"fired": "It tolls."}}, "/triggers/0/narrative/fired"),
        ({f"{ONE}/areas/2/trap/effect": {"manual": "The room turns."}}, f"{ONE}/areas/2/trap/effect/manual"),
        (
            {f"{ONE}/areas/6/features/0/magic_items": [{"template_id": "spell_scroll_1", "spell_ids": ["teleport"]}]},
            f"{ONE}/areas/6/features/0",
        ),
        (
            {
                "/monsters": [{"id": "snik", "like": "goblin"}],
                f"{ONE}/areas/1/encounter/monsters/0/template_id": "snik",
            },
            f"{ONE}/areas/1/encounter",
        ),
    ],
)
def test_what_takes_a_referee_is_a_warning_only_for_a_table_with_none(changes, where):
    document = edited(changes)
    [warning] = check_adventure(json.dumps(document).encode(), "it", has_referee=False).warnings
    assert resolve_pointer(document, where) and warning.path.endswith(
        where.rpartition("/")[2] + "]" * where[-1].isdigit()
    )
    assert check(document).warnings == []


def test_a_warning_advises_only_what_would_load():
    def said(changes):
        warnings = check_adventure(json.dumps(edited(changes)).encode(), "it", has_referee=False).warnings
        return " ".join(each.message for each in warnings)

    snik = {"/monsters": [{"id": "snik", "like": "goblin"}], f"{ONE}/areas/1/encounter/monsters/0/template_id": "snik"}
    assert "its row in the adventure's `monsters` a `player_intro`" in said(snik)
    assert not said(snik | {"/monsters": [{"id": "snik", "like": "goblin", "player_intro": "It grins."}]})
    assert "have a trigger grant it" in said({"/town/features": [{"id": "well", "kind": "custom", "coins": {"gp": 1}}]})
