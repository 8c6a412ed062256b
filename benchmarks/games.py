"""The games that are timed, from the corpus if there is one and otherwise of our own making."""

import json
import os
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec

from delvelog.replay.bot import demo_adventure

CORPUS = Path(os.environ["DELVELOG_CORPUS"]) if "DELVELOG_CORPUS" in os.environ else None
COMMANDS = 10_000


class Game(NamedTuple):
    """Plain JSON in osrlib's shapes, so that either engine can play it."""

    adventure: dict
    party: list[dict]
    seed: int
    commands: list[dict]


def payload(path):
    return json.loads(path.read_bytes())["payload"]


def plain(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def module():
    if CORPUS:
        return payload(CORPUS / "adventures" / "chaotic-caves.json")
    abbey = demo_adventure()["payload"] | {"quests": [], "triggers": []}  # so that it never ends
    # Wanderers that come often and are weak, so that the party has its battles and outlasts them.
    goblins = {"name": "Goblins", "entry": {"kind": "monster", "monster_ids": ["goblin"]}, "count_dice": "1d4"}
    rows = [goblins | {"roll": roll} for roll in range(1, 21)]
    table = {"id": "goblins", "label": "Goblins", "min_level": 1, "rows": rows}
    for level in abbey["dungeons"][0]["levels"]:
        level["wandering"] = {"chance_in_six": 3, "table": table}
    return abbey


def walk():
    """Commands that depend on no die, most of them moves."""
    if CORPUS:
        script = CORPUS / "scripts" / "walk"
        commands = [json.loads(line) for line in (script / "commands.jsonl").read_bytes().splitlines()]
        party = payload(CORPUS / "parties" / "four-short-form.json")["characters"]
        return Game(payload(script / "adventure.json"), party, 1, commands)
    level = {"number": 1, "width": 40, "height": 1, "entrance": [0, 0], "wandering": {"chance_in_six": 0}}
    level["edges"] = {f"{x},0:west": {"kind": "open"} for x in range(1, 40)}
    adventure = {"name": "The Gallery", "town": {"name": "Town"}, "dungeons": [{"id": "gallery", "levels": [level]}]}
    scores = dict.fromkeys(["str", "int", "wis", "dex", "con", "cha"], 10)
    fighter = {"name": "Walker", "class_id": "fighter", "race": "human", "alignment": "lawful", "scores": scores}
    commands, x, random = [{"command_type": "enter_dungeon", "dungeon_id": "gallery"}], 0, Random(1)
    while len(commands) < COMMANDS:
        east = x == 0 or (x < 39 and random.random() < 0.5)
        x += 1 if east else -1
        commands.append({"command_type": "move_party", "direction": "east" if east else "west"})
    return Game(adventure, [fighter | {"level": 1, "xp": 0, "max_hp": 8, "current_hp": 8}] * 4, 1, commands)
