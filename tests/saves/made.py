"""Saves in osrlib's shape, written out by hand, and what tests ask of any imported one."""

from collections import Counter

from msgspec import to_builtins

import delvelog
from delvelog.replay import verify
from tests.scenes import A, corridor, hall, hero


def save(adventure=None, party=None, *, cell=(0, 0), dungeon=(), version=4, **more):
    """The party has walked east along the hall as far as `cell`."""
    place = {"kind": "dungeon", "dungeon_id": "hall", "level_number": 1, "position": cell, "facing": "east"}
    payload = {
        "party": {"members": party or [hero(id=A, wields=["sword"])]},
        "adventure": adventure or hall(corridor()),
        "mode": "exploring",
        "clock_rounds": 120,
        "dungeon_state": {
            "location": place,
            "explored": {"hall:1": [[x, 0] for x in range(cell[0] + 1)]},
            **dict(dungeon),
        },
    }
    return {"kind": "save", "schema_version": version, "payload": payload | more}


def stamped(kind, payload, version="4.3.0", schema=7):
    return {"kind": kind, "schema_version": schema, "engine_version": version, "payload": payload}


def _party_state(party=None, **more):
    return {"party": party or {"members": [hero(id=A)]}, "clock": {"rounds": 120}} | more


def blocks(adventure=None, *, cell=(0, 0), dungeon=(), state=(), town=(), run=(), **party_state):
    """A save of schema 7. With no `cell`, the party is in town."""
    walked = save(cell=cell)["payload"]["dungeon_state"] if cell else {"location": {"kind": "town"}}
    payload = {
        "party_state": _party_state(**party_state),
        "setting_state": {"towns": {"hall": dict(town)}},
        "adventure_state": {"key": "hall", "dungeon": walked | dict(dungeon), **dict(state)},
        "adventure": adventure or hall(corridor()),
        "run": {"mode": "exploring" if cell else "town", **dict(run)},
    }
    return stamped("save", payload)


def campaign(adventures, states, **party_state):
    entries = [
        {"key": key, "adventure": each, "state": states[key] | {"key": key} if key in states else None}
        for key, each in adventures.items()
    ]
    return stamped("campaign", {"party_state": _party_state(**party_state), "adventures": entries})


def monster(number, template_id="orc", hp=5, most=8, **more):
    return {"id": f"monster-{number:04}", "template": {"id": template_id}, "max_hp": most, "current_hp": hp} | more


def battle(*monsters, area_ref=None, **more):
    group = {"id": "group-0001", "label": "Foes", "monster_ids": [each["id"] for each in monsters], "distance_feet": 5}
    encounter = {"groups": [group], "started_round": 118, "stance": "attacks", "area_ref": area_ref}
    return {"mode": "battle", "monsters": list(monsters), "encounter": encounter, "battle": {"round": 2}} | more


def effect(kind, target=A, ends=None, number=1, **definition):
    dates = {"attached_round": 100, "expires_round": ends}
    return {
        "effect_id": f"effect-{number:04}",
        "target_ref": target,
        "definition": {"kind": kind, **definition},
        **dates,
    }


def bring(document, seed=1):
    return delvelog.open("memory://").import_save(document, "imported", seed=seed)


def assert_sound(session):
    verdict = verify(session)
    assert (verdict.status, verdict.imports) == ("verified", (1,))
    for reader in (session, session.player()):
        balances = reader.project("treasure").balances_cp
        assert sum(balances.values()) == 0
        for member in session.view().party:
            carried = member.inventory.purse.value_cp + 100 * sum(each.value_gp for each in member.inventory.valuables)
            assert balances[member.id] == carried


def assert_same_game(session, document):
    saved, view = document["payload"], to_builtins(session.view())
    assert (view["mode"], view["clock_rounds"], view["flags"]) == (saved["mode"], saved["clock_rounds"], saved["flags"])
    assert list(view["fired_triggers"]) == saved["fired_triggers"]
    assert [{"text": each["text"], "rounds": each["rounds"]} for each in view["journal"]] == saved["journal"]
    place = saved["dungeon_state"]["location"]
    assert view["location"] == place | {"position": place["position"] and tuple(place["position"])}
    walked = {f"{e['dungeon_id']}:{e['level_number']}": [[c["x"], c["y"]] for c in e["cells"]] for e in view["map"]}
    assert walked == saved["dungeon_state"]["explored"]
    quests = {each["id"]: (each["status"], [one["complete"] for one in each["objectives"]]) for each in view["quests"]}
    assert quests == {
        name: (each["status"], [one["complete"] for one in each["objectives"].values()])
        for name, each in saved["quests"].items()
    }
    for ours, theirs in zip(view["party"], saved["party"]["members"], strict=True):
        for key in ("id", "name", "class_id", "level", "xp", "current_hp", "max_hp"):
            assert ours[key] == theirs[key]
        assert list(ours["memorized_spells"]) == theirs["memorized_spells"]
        assert ours["inventory"]["purse"] == theirs["inventory"]["purse"]
        assert _things(ours["inventory"]) == _things(theirs["inventory"])
    fighting = [each for group in (saved["encounter"] or {"groups": []})["groups"] for each in group["monster_ids"]]
    hit_points = {each["id"]: (each["current_hp"], each["max_hp"]) for each in saved["monsters"] + saved["npcs"]}
    assert {e["id"]: (e["current_hp"], e["max_hp"]) for e in view["monsters"]} == {
        id: hit_points[id] for id in fighting
    }
    assert list(next(session.log(after=0)).command.history) == saved["command_log"]


def _things(inventory):
    things = Counter()
    for place in ("items", "wielded", "rings", "valuables", "worn_armour", "shield"):
        held = inventory[place]
        for each in held if isinstance(held, list | tuple) else filter(None, [held]):
            things[place, each.get("item_id") or each.get("instance_id") or each["template"]["id"]] += each.get(
                "quantity", 1
            )
    return +things
