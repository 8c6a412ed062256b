"""Small adventures and parties for tests to build on."""

from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from delvelog.testing import Scene

A, B, C, D = (f"character-{number:04}" for number in range(1, 5))
ENTER = cmd.EnterDungeon("hall")
EAST, WEST = cmd.MoveParty("east"), cmd.MoveParty("west")
# Dice for an encounter in which nobody is surprised, and the monsters are uncertain.
CALM = {"surprise": [6, 6], "reaction": [3, 4]}
PARTY_FIRST, MONSTERS_FIRST = [6, 1], [1, 6]
# Among a character's `effects`, it lights the party with no dice and no time spent.
GLOW = {"kind": "glow", "traits": {"light": 30}}
# From one end of a corridor to its middle.
TOLL_STAIRS = {
    "kind": "stairs_up",
    "position": [0, 0],
    "to_dungeon_id": "hall",
    "to_level_number": 1,
    "to_position": [3, 0],
    "to_facing": "east",
    "requires": {
        "condition": {"condition_type": "has_item", "item_id": "torch", "consumes": True},
        "narrative": {"success": "The sconce takes it."},
    },
}


def hero(class_id="fighter", *, name=None, level=1, hp=8, gp=0, wields=(), wears=None, packs=(), **more):
    """`more` holds ability scores, and any other field of a character."""
    scores = {ability: more.pop(ability, 10) for ability in ("str", "int", "wis", "dex", "con", "cha")}
    kind = srd().classes[class_id]
    inventory = {
        "purse": {"gp": gp},
        "items": [{"template": each} for each in packs],
        "wielded": [{"template": each} for each in wields],
        "worn_armour": wears and {"template": wears},
    }
    sheet = {"name": name or kind.name, "class_id": class_id, "race": kind.race, "level": level, "alignment": "lawful"}
    figures = {"xp": kind.ranks[level - 1].xp, "scores": scores, "max_hp": hp, "current_hp": hp}
    return sheet | figures | {"inventory": inventory} | more


def corridor(length=6, *, doors=None, number=1, **more):
    """A level one cell wide, running east. `doors` maps an x to the door on that cell's west side."""
    edges = {f"{x},0:west": {"kind": "open"} for x in range(1, length)}
    edges |= {f"{x},0:west": {"kind": "door", "door": door} for x, door in (doors or {}).items()}
    level = {"number": number, "width": length, "height": 1, "entrance": [0, 0], "edges": edges}
    return level | {"wandering": {"chance_in_six": 0}} | more


def room(x, **more):
    return {"id": f"room-{x}", "cells": [[x, 0]]} | more


def hall(*levels, **more):
    """An adventure with one dungeon, `hall`, a turn from town."""
    dungeon = {"id": "hall", "levels": list(levels) or [corridor()]}
    return {"name": "The Hall", "town": {"name": "Town", "travel_turns": {"hall": 1}}, "dungeons": [dungeon]} | more


def exploring(level=None, party=None, ruleset=None, **more):
    return Scene(hall(level or corridor(), **more), party or [hero()], ruleset).given(ENTER)


def by_torchlight(scene):
    kit = [cmd.GrantItem(A, "torch"), cmd.GrantItem(A, "tinder_box")]
    return scene.given(*kit, cmd.LightSource(A, "torch"), tinder=[1])


def fighting(monster="orc", count=1, party=None, *, distance=5, ruleset=None, hit_points=(), lit=False, **more):
    """In the dark, unless `lit`."""
    scene = exploring(None, party or [hero(wields=["sword"])], ruleset, **more)
    if lit:
        by_torchlight(scene)
    return meet(scene, monster, count, distance=distance, hit_points=hit_points)


def meet(scene, monster, count=1, *, distance=5, **dice):
    """Start a battle, unless the monsters attack on sight."""
    scene.given(cmd.SpawnMonsters(template_id=monster, count_fixed=count, distance_feet=distance), **CALM, **dice)
    return scene.given(cmd.EngageBattle()) if scene.view().mode == "encounter" else scene


def attack(character_id=A, weapon_id="sword", group="group-0001"):
    return cmd.BattleDeclaration(character_id, "attack", group, weapon_id)


def hold(character_id=A):
    return cmd.BattleDeclaration(character_id, "hold")


def fight(*declarations):
    return cmd.ResolveBattleRound(declarations)
