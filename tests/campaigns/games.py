"""Small adventures that use the same ids for different things."""

from copy import deepcopy

import msgspec

from delvelog.domain import commands as cmd
from delvelog.domain.content.catalog import srd
from tests.scenes import corridor, hall, room

KEY_GATE = {"condition": {"condition_type": "has_item", "item_id": "key"}}
HOME = cmd.PlaceParty(cmd.Location("town"))
IN_THE_SHRINE = {"pattern_type": "area_entered", "dungeon_id": "hall", "level_number": 1, "area_id": "room-1"}


def row(kind, row_id, **changes):
    return msgspec.json.decode(msgspec.json.encode(getattr(srd(), kind)[row_id])) | changes


def module(name="The Hall", *, bonus=1, key_cost=1, thac0=19, dice="1d6"):
    """A shrine with a chest, then a door that a key opens, then the goal. Its homebrew has the figures given."""
    chest = {
        "id": "chest",
        "kind": "treasure_cache",
        "item_ids": ["key"],
        "magic_item_ids": ["fang"],
        "coins": {"gp": 50},
    }
    level = corridor(
        4, doors={2: {"requires": KEY_GATE}}, areas=[room(1, name=f"Shrine of {name}", features=[chest]), room(3)]
    )
    warden = row("classes", "magic_user", id="warden", name="Warden")
    warden["ranks"][0]["thac0"] = thac0
    goal = {"id": "end", "when": {"pattern": IN_THE_SHRINE | {"area_id": "room-3"}}}
    flag = {"command_type": "set_flag", "key": "rung", "value": True}
    spark = {"id": "spark", "name": "Spark", "tradition": "arcane", "level": 1}
    document = hall(
        level,
        name=name,
        hooks=[f"Something stirs in {name}."],
        items=[{"item_type": "gear", "id": "key", "name": f"Key of {name}", "cost_gp": key_cost}],
        magic_items=[row("magic_items", "sword_plus_1", id="fang", name=f"Fang of {name}", bonus=bonus)],
        classes=[warden],
        spells=[spark | {"modes": {"mend": {"does": "heal", "dice": dice}}}],
        triggers=[{"id": "bell", "when": IN_THE_SHRINE, "consequences": [flag], "narrative": {"journal": "A bell."}}],
        quests=[{"id": "reach", "name": "Reach the end", "objectives": [goal], "concludes_adventure": True}],
    )
    return deepcopy(document)


def level_of(document):
    return document["dungeons"][0]["levels"][0]


def play(session, *commands):
    for command in commands:
        receipt = session.execute(command)
        assert receipt.accepted, (command, receipt.rejections)
    return receipt


def refusal(receipt):
    assert not receipt.accepted
    return receipt.rejections[0].code


def carried(session, member=0):
    inventory = session.view().party[member].inventory
    return {item.item_id: item.name for item in (*inventory.items, *inventory.wielded)}
