"""Small settings, and errands to place in them."""

import delvelog

COAST = ["sssswwww", "sssswwww", "sssswwsw", "sssswwww"]
LEGEND = {"s": "settled", "w": "water", "j": "jungle"}


def setting(rows=COAST, towns=None, roads=(("0103", "0203", "0303", "0403"),), charted="all"):
    hexes = [f"{x + 1:02}{y + 1:02}" for y, row in enumerate(rows) for x in range(len(row))]
    routes = [{"kind": "road", "path": list(path)} for path in roads]
    zones = [{"id": "peace", "hexes": hexes, "chance_in_six": 0}]
    return {
        "id": "coast",
        "name": "The Coast",
        "region": {"rows": rows, "legend": LEGEND, "routes": routes, "charted": charted, "zones": zones},
        "towns": [
            {"id": key, "at": at, "town": {"name": key.title()}}
            for key, at in (towns or {"ford": "0103", "port": "0403"}).items()
        ],
    }


def errand_document(name, gold=10):
    """Fetch a relic from the room at the entrance, and bring it to the adventure's town."""
    relic = f"{name}-relic"
    cache = {"id": "chest", "kind": "treasure_cache", "item_ids": [relic], "coins": {"gp": gold}}
    area = {"id": "hall", "cells": [[0, 0]], "features": [cache]}
    level = {"number": 1, "width": 1, "height": 1, "entrance": [0, 0], "areas": [area]}
    held = [{"condition_type": "has_item", "item_id": relic}]
    home = {"id": "home", "when": {"pattern": {"pattern_type": "town_entered"}, "conditions": held}}
    return {
        "name": name.title(),
        "town": {"name": "Home"},
        "dungeons": [{"id": name, "levels": [level | {"wandering": {"chance_in_six": 0}}]}],
        "items": [{"item_type": "gear", "id": relic, "name": "Relic"}],
        "quests": [{"id": "fetch", "name": "Fetch", "objectives": [home], "concludes_adventure": True}],
    }


def errand(name, town, at, land=None, gold=10, document=None, **site):
    placement = {"town": town, "dungeons": {name: {"at": at, **site}}}
    return delvelog.load_adventure(
        document or errand_document(name, gold), setting=land or setting(), placement=placement
    )
