"""The record of how `stored/` and the pins of rules 1 were written. It is never run again.

It ran from the repository's root as `python -m tests.release_1.write`, in a Python with commit c767879 installed.
"""

import json
import re
import subprocess
import sys
from datetime import datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

import delvelog
from delvelog import snapshots
from tests.goldens.pins import write_pins
from tests.postgres import Postgres, find_binaries

STORED = Path(__file__).parent / "stored"
GOLDENS = Path(__file__).parents[1] / "goldens" / "rules-1"
SCHEMA = "release_1"
AUD, BRAN = "character-0001", "character-0002"
CLOCK = partial(datetime, 2000, 1, 1)


def member(name, class_id, level, xp, *, wields, packs=(), **more):
    inventory = {"purse": {"gp": 40}, "items": [{"template": each} for each in packs]}
    inventory["wielded"] = [{"template": wields}]
    sheet = {"name": name, "class_id": class_id, "race": "human", "alignment": "lawful", "inventory": inventory}
    scores = dict.fromkeys(("str", "int", "wis", "dex", "con", "cha"), 12)
    return sheet | {"level": level, "xp": xp, "scores": scores, "max_hp": 30, "current_hp": 30} | more


PARTY = [
    member("Aud", "fighter", 4, 8_000, wields="sword", packs=["torch", "torch", "tinder_box", "oil_flask"]),
    member("Brân", "thief", 4, 4_800, wields="dagger", packs=["thieves_tools"]),
]
RULING = {
    "id": "shoving",
    "author": {"kind": "dm"},
    "reason": "Agreed at the table.",
    "query": {"type": "attempt", "match": {"/action": "shove"}},
    "decision": {"kind": "ruling", "outcome": "Roll under strength."},
    "scope": {"kind": "campaign", "id": "autumn"},
    "visibility": "table",
    "reversible": True,
}


def hall():
    """A corridor that runs east: a door before cell 2, a chest in cell 3, and the goal in cell 5."""
    edges = {f"{x},0:west": {"kind": "open"} for x in range(1, 6)} | {"2,0:west": {"kind": "door", "door": {}}}
    gem = {"kind": "gem", "name": "Opal", "value_gp": 100}
    chest = {"id": "chest", "kind": "treasure_cache", "coins": {"gp": 300}, "valuables": [gem]}
    areas = [{"id": "vault", "cells": [[3, 0]], "features": [chest]}, {"id": "shrine", "cells": [[5, 0]]}]
    level = {"number": 1, "width": 6, "height": 1, "entrance": [0, 0], "edges": edges, "areas": areas}
    level["wandering"] = {"chance_in_six": 0}
    entered = {"pattern_type": "area_entered", "dungeon_id": "hall", "level_number": 1}
    bell = {"id": "bell", "when": entered | {"area_id": "vault"}, "narrative": {"journal": "A bell rings."}}
    bell["consequences"] = [{"command_type": "set_flag", "key": "bell", "value": True}]
    objective = {"id": "arrive", "when": {"pattern": entered | {"area_id": "shrine"}}}
    quest = {"id": "pilgrimage", "name": "The Pilgrimage", "objectives": [objective], "concludes_adventure": True}
    return {
        "name": "The Hall",
        "town": {"name": "Town", "travel_turns": {"hall": 1}},
        "dungeons": [{"id": "hall", "levels": [level]}],
        "triggers": [bell],
        "quests": [quest],
    }


def send(session, command_type, **fields):
    receipt = session.execute({"command_type": command_type, **fields}, actor="dm")
    assert receipt.accepted, (command_type, receipt.rejections)


def enter(session):
    send(session, "enter_dungeon", dungeon_id="hall")
    while not session.view().surroundings.lit:
        send(session, "light_source", character_id=AUD, item_id="torch")


def walk_to_the_vault(session):
    send(session, "move_party", direction="east")
    send(session, "open_door", direction="east")
    send(session, "move_party", direction="east")
    step = {"command_type": "move_party", "direction": "east"}
    assert session.player("ann", [AUD]).execute(step, request_id="ann-1").accepted


def engage(session, monster, count):
    send(session, "spawn_monsters", template_id=monster, count_fixed=count, distance_feet=5)
    if session.view().mode != "battle":
        send(session, "engage_battle")


def fight_a_round(session):
    encounter, weapons = session.view().encounter, {AUD: "sword", BRAN: "dagger"}
    blow = {"action": "attack", "target_group_id": encounter.groups[0].id}
    declarations = [blow | {"character_id": each, "weapon_id": weapons[each]} for each in encounter.declarers]
    send(session, "resolve_battle_round", declarations=declarations)


def play(store):
    """Fills a store with sessions whose entries lie mixed in the feed. Returns what a host would have kept of them."""
    with delvelog.open(store, clock=CLOCK, record_refusals=True) as engine:
        sessions = [
            engine.start(name, hall(), PARTY, seed=seed, campaign_id="autumn", actor="dm")
            for seed, name in enumerate(("friday", "won", "mid-battle"), 1)
        ]
        friday, won, battle = sessions
        for step in (enter, walk_to_the_vault):
            for session in sessions:
                step(session)
        gift = {"command_type": "grant_coins", "character_id": AUD, "coins": {"gp": 5}}
        assert friday.execute(gift, actor="dm", request_id="dm-1").accepted
        wall = {"command_type": "move_party", "direction": "north"}
        assert not friday.player("ann", [AUD]).execute(wall, request_id="ann-2").accepted
        send(friday, "record_ruling", policy=RULING)

        engage(battle, "ogre", 2)
        fight_a_round(battle)
        assert battle.view().mode == "battle"

        engage(won, "orc", 1)
        while won.view().encounter:
            fight_a_round(won)
        send(won, "take_treasure", feature_id="chest")
        while won.view().mode != "victory":
            send(won, "move_party", direction="east")

        engine.fork("friday", "what-if", seed=9, actor="dm")
        send(friday, "roll_dice", expression="1d4+1*10")
        return {
            "heads": {name: engine.session(name).head for name in engine.sessions()},
            "feed": [f"{item.position} {item.session} {item.entry.seq}" for item in engine.feed()],
        }


def dump(server):
    """As plain SQL, less the commands that only psql reads."""
    options = ["--inserts", "--no-owner", f"--schema={SCHEMA}"]
    sql = subprocess.check_output([server.binaries / "pg_dump", *options, server.url().partition("?")[0]], text=True)
    return re.sub(r"(?m)^\\(un)?restrict .*\n", "", sql)


def pursuit():
    """The party flees from monsters that it has surprised, and they follow."""
    for seed in range(1_000):
        session = delvelog.open("memory://", clock=CLOCK).start("pursuit", hall(), PARTY, seed=seed)
        send(session, "enter_dungeon", dungeon_id="hall")
        send(session, "spawn_monsters", template_id="orc", count_fixed=1, distance_feet=60)
        start = next(each for entry in session.log() for each in entry.events if hasattr(each, "party_surprised"))
        if start.monsters_surprised and not start.party_surprised and session.view().mode == "encounter":
            send(session, "evade")
            if session.view().mode == "encounter":
                return session
    raise AssertionError("no seed gives a pursuit")


def magic(engine):
    """Effects on a cell, cells that are seen from afar, a spell that is also known reversed, and a summoning."""
    spells = ["light_mu", "light_mu", "light_mu", "wizard_eye", "conjure_elemental"]
    memorized = [{"spell_id": each, "reversed": index == 0} for index, each in enumerate(spells)]
    book = sorted(set(spells))
    mage = member("Cutha", "magic_user", 9, 300_000, wields="dagger", spell_book=book, memorized_spells=memorized)
    session = engine.start("magic", hall(), [mage], seed=1)
    send(session, "enter_dungeon", dungeon_id="hall")
    for _ in range(2):
        send(
            session, "cast_spell", character_id=AUD, spell_id="light_mu", mode="illuminate", targets=["cell:hall:1:0,0"]
        )
    send(session, "cast_spell", character_id=AUD, spell_id="wizard_eye", mode="cast")
    send(session, "advance_time", n=20, unit="turn")
    engage(session, "ogre", 3)
    summoning = {"character_id": AUD, "action": "cast", "spell_id": "conjure_elemental", "spell_mode": "cast"}
    send(session, "resolve_battle_round", declarations=[summoning])
    assert session.view().encounter.allies
    return session


def bundles(engine):
    """A pack keeps 100 bundles of one item apart, and a later one joins the oldest."""
    hoarder = member("Cutha", "fighter", 1, 0, wields="sword", packs=["torch"] * 99)
    session = engine.start("bundles", hall(), [hoarder], seed=1)
    for quantity in (2, 3, 4):
        send(session, "grant_item", character_id=AUD, item_id="torch", quantity=quantity)
    return session


def main():
    if version("delvelog") != "1.0.0" or STORED.exists():
        sys.exit("Only release 1 writes these files, and only once.")
    STORED.mkdir()
    snapshots.CLOSEST = 8  # so that short sessions leave snapshots behind, as long ones do
    kept = {"sqlite": play(STORED / "store.sqlite")}
    with Postgres(find_binaries()) as server:
        kept["postgres"] = play(server.url(SCHEMA))
        (STORED / "store.sql").write_text(dump(server), "utf-8")
    (STORED / "kept.json").write_text(json.dumps(kept, indent=0) + "\n")
    with delvelog.open(STORED / "store.sqlite") as engine:
        for name in engine.sessions():
            engine.session(name).export(STORED / f"{name}.jsonl")
    with delvelog.open("memory://", clock=CLOCK) as engine:
        for session in (pursuit(), magic(engine), bundles(engine)):
            session.export(STORED / f"{session.name}.jsonl")
    write_pins(STORED, rules=1)
    write_pins(GOLDENS, rules=1)


if __name__ == "__main__":
    main()
