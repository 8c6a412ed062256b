"""Random settings: small maps with water, routes and towns, and an adventure's place in one."""

from random import Random
from typing import Any, get_args

from delvelog.domain.adventure.country import Land
from delvelog.domain.adventure.document import Adventure, Setting
from delvelog.domain.adventure.editions import as_document
from delvelog.domain.base.hexes import HEADINGS, address, beside
from delvelog.domain.content.rows.terrain import Terrain
from delvelog.domain.loader import parse_adventure, parse_setting
from delvelog.replay.fuzz.generators.choices import Chooser, Luck
from delvelog.replay.fuzz.generators.draws import SECRET, TEXTS

LEGEND: dict[str, Terrain] = dict(zip("CGSYFHBDJPMW", get_args(Terrain), strict=True))
RUMOUR = {"condition_type": "flag_equals", "key": "rumour", "value": True}


def random_setting(luck: Random | Luck, size: int = 6) -> Setting:
    """`size` is the most hexes of land on a side. The sea lies to the east."""
    draw = Chooser(luck)
    width, height, sea = draw.randint(2, size), draw.randint(2, size), draw.one((0, 1, 3))
    dry = [address(x, y) for x in range(1, width + 1) for y in range(1, height + 1)]
    homes, marked = (draw.some(dry[::-1], 3, usual=2) or dry[-1:] for _ in range(2))
    lurkers = {"rows": [{"entry": {"monster_ids": ["lurker"]}, "count_dice": "1d3"}]}
    region = {
        "rows": ["".join(draw.one("CGSYFHBDJPM") for _ in range(width)) + "W" * sea for _ in range(height)],
        "legend": LEGEND,
        "routes": draw.several(4, lambda: _route(draw, dry, draw.one(homes)), usual=1),
        "places": [
            {"at": at, "name": f"Tor {at}", "description": draw.one(TEXTS), "referee_notes": SECRET}
            | {"landmark_range": draw.one((None, None, 0, 1))}
            for at in marked
        ],
        "zones": [{"id": SECRET, "hexes": draw.some(dry, 9, usual=3) or dry[:1], "chance_in_six": 4, "table": lurkers}],
        "charted": "all" if draw.chance(0.1) else draw.some(dry, 5),
    }
    towns = [{"id": f"town-{n}", "at": at, "town": _town(draw, f"Town {n}")} for n, at in enumerate(homes)]
    monsters = [{"id": "lurker", "name": "Lurker", "like": "kobold"}]
    return parse_setting({"id": "wilds", "name": "The wilds", "region": region, "towns": towns, "monsters": monsters})


def _route(draw: Chooser, dry: list[str], start: str) -> dict[str, Any]:
    path = [start]
    for _ in range(draw.randint(1, 6)):
        path.append(draw.one([there for each in HEADINGS if (there := beside(path[-1], each)) and there in dry]))
    return {"kind": draw.one(("road", "river", "trail")), "path": path}


def _town(draw: Chooser, name: str) -> dict[str, Any]:
    crier = {"id": "crier", "kind": "custom", "shown_when": [RUMOUR | {"key": "news"}], "use": {"label": "Listen"}}
    return {"name": name, "referee_notes": SECRET, "features": [crier] if draw.chance(0.5) else []}


def placed_at_random(luck: Random | Luck, adventure: Adventure, setting: Setting | None = None) -> Adventure:
    """In that setting or a new one, with a trigger for a hex. One that is placed already stays where it is."""
    if adventure.placement:
        return adventure
    draw, setting = Chooser(luck), setting or random_setting(luck)
    land, home = Land(setting), draw.one(setting.towns)
    near = [home.at, *filter(land.is_dry, land.around(home.at).values())]
    sites = {
        each.id: {"at": draw.one(near), "charted": draw.chance(0.5), "shown_when": draw.maybe(0.2, lambda: RUMOUR)}
        for each in adventure.dungeons
    }
    document = as_document(adventure)
    hearing = {
        "id": f"{SECRET}-hearing",
        "when": {"pattern_type": "hex_entered", "at": draw.one(near)},
        "consequences": [{"command_type": "set_flag", "key": "rumour", "value": True}],
    }
    others = [each for each in document.get("triggers", ()) if each["id"] != hearing["id"]]
    guides = [RUMOUR] if draw.chance(0.2) else []
    placement = {"town": home.id, "dungeons": sites, "flags": {"rumour": "news"}, "guided_when": guides}
    return parse_adventure(document | {"triggers": [*others, hearing], "placement": placement}, setting=setting)
