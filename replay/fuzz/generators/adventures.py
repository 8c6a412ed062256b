"""Random adventures: small, crowded, and wired every way that a document allows."""

from functools import partial
from itertools import product
from random import Random
from typing import get_args

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.grid import Cell
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.terms import Alignment, SaveCategory
from delvelog.domain.loader import parse_adventure
from delvelog.replay.fuzz.generators.choices import Luck
from delvelog.replay.fuzz.generators.draws import SECRET, SIDES, TEXTS
from delvelog.replay.fuzz.generators.homebrew import random_homebrew
from delvelog.replay.fuzz.generators.wiring import KEY, Wirer, WiringPart, numbered

# The door of each edge that is no wall, if it has one.
Edges = dict[tuple[int, int, str], WiringPart | None]

RANDOM_NAME = "A random delve"
BLADE: WiringPart = {"item_type": "weapon", "id": "flint_knife", "name": "Flint knife", "cost_gp": 1, "damage": "1d4-1"}
SCROLL: WiringPart = {"template_id": "spell_scroll_1", "spell_ids": ["sleep"]}
BEAST = "cellar_beast"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUV"
LEVELS = (("crypt", 1), ("crypt", 3), ("mine", 1))
VERMIN = ("kobold", "orc", "skeleton", "giant_rat")


def random_adventure(luck: Random | Luck, size: int = 4) -> Adventure:
    """`size` is the most cells that a level has on a side."""
    return parse_adventure(_Author(luck).adventure(size))


def _boundary(door: WiringPart | None) -> WiringPart:
    return {"kind": "door" if door else "open", "door": door}


class _Author(Wirer):
    """The maps come first, so that the wiring has cells, doors and areas to name."""

    def adventure(self, size: int) -> WiringPart:
        self.begin()
        self.vermin = list(VERMIN)
        floors = dict(zip(LEVELS, self.several(len(LEVELS), lambda: self.floor(size), least=1), strict=False))
        self.cells = {key: cells for key, (cells, _) in floors.items()}
        homebrew = self.maybe(1, lambda: random_homebrew(self.luck)) or {}
        self.relic_ids = [each.id for each in homebrew.get("magic_items", ())]
        beasts = self.several(1, self.beast, usual=1)
        self.vermin = [*VERMIN, *(each["id"] for each in beasts)]
        companions = numbered(f"{SECRET}-", self.several(2, self.companion))
        self.companion_ids = [each["id"] for each in companions]
        townsfolk = numbered("townsman-", self.several(1, self.fixture))
        self.note({}, townsfolk)
        levels = {key: self.luck.part(partial(self.level, key, *floor)) for key, floor in floors.items()}
        names = list(dict.fromkeys(name for name, _ in levels))
        return {
            "name": RANDOM_NAME,
            "town": {
                "name": "Town",
                "travel_turns": {name: self.one((0, 1, 6, 200)) for name in names},
                "features": townsfolk,
            },
            "start_hour": self.one((8, 17, 5)),
            "characters": companions,
            "dungeons": [{"id": name, "levels": [levels[key] for key in levels if key[0] == name]} for name in names],
            "items": [KEY, BLADE | {"qualities": ["melee"]}],
            "monsters": beasts,
            **homebrew,
            "triggers": numbered(f"{SECRET}-", self.several(2 * size + 2, self.trigger)),
            "quests": numbered("quest-", self.several(2, self.quest)),
        }

    def floor(self, size: int) -> tuple[list[Cell], Edges]:
        """An open one, into which doors and walls are put."""
        cells = list(product(range(self.randint(1, size)), range(self.randint(min(2, size), size))))
        sides = [(x, y, side) for (x, y), side in product(cells, ("north", "west")) if (x if side == "west" else y)]
        doors = self.several((2 * len(sides) + 1) // 3, lambda: (self.take(sides), self.door()))
        self.several((len(sides) + 1) // 3, lambda: self.take(sides))
        return cells, dict.fromkeys(sides) | dict(doors)

    def level(self, key: tuple[str, int], cells: list[Cell], edges: Edges) -> WiringPart:
        where = {"dungeon_id": key[0], "level_number": key[1]}
        self.doors += [where | {"x": x, "y": y, "direction": side} for (x, y, side), door in edges.items() if door]
        free = list(cells)
        rooms = self.several((len(cells) + 1) // 2, lambda: self.area(free), usual=len(cells) // 4)
        areas = [self.named(f"room-{number}", each) for number, each in enumerate(rooms)]
        self.areas += [where | {"area_id": area["id"]} for area in areas]
        self.lairs += [where | {"area_id": area["id"]} for area in areas if area["encounter"]]
        self.traps += [where | {"area_id": area["id"]} for area in areas if area["trap"]]
        loose = self.several(1, lambda: self.feature() | {"id": "niche", "cell": self.one(cells)}, usual=1)
        self.note(where, [*loose, *(each for area in areas for each in area["features"])])
        drawn = self.several(3, lambda: self.stairs(self.one(cells)))
        ways = list({(each["position"], each["side"]): each for each in drawn}.values())
        hidden = (each for each in ways if each["hidden"])
        self.hidden += [where | dict(zip("xy", each["position"], strict=True), side=each["side"]) for each in hidden]
        wandering = {"chance_in_six": self.one((0, 1, 1, 3)), "interval_turns": self.randint(1, 3)}
        return {
            "number": key[1],
            "width": cells[-1][0] + 1,
            "height": cells[-1][1] + 1,
            "entrance": self.one(cells) if key[1] == 1 else None,
            "edges": {f"{x},{y}:{side}": _boundary(door) for (x, y, side), door in edges.items()},
            "areas": areas,
            "features": loose,
            "transitions": ways,
            "wandering": wandering | {"table": self.maybe(0.2, self.table)},
            "light": self.one(("dark", "dark", "open_sky", "daylight")),
            "guidance": SECRET,
        }

    def door(self) -> WiringPart:
        quirks = {quirk: self.chance(0.25) for quirk in ("stuck", "locked", "starts_open")}
        locks = {"wizard_lock_level": self.maybe(0.05, lambda: 1)}
        key = {"key_item_id": KEY["id"]} if quirks["locked"] and self.chance(0.5) else {}
        return (
            quirks
            | locks
            | key
            | {"kind": "secret" if self.chance(0.2) else "normal", "requires": self.maybe(0.2, self.gate)}
        )

    def stairs(self, position: object) -> WiringPart:
        kind = self.one(("stairs_up", "stairs_down", "trapdoor", "chute", "passage"))
        side = self.one(SIDES) if kind == "passage" else None
        return self.way(kind, position) | {
            "side": side,
            "requires": self.maybe(0.2, self.gate),
            "hidden": self.chance(0.15),
        }

    def named(self, name: str, area: WiringPart) -> WiringPart:
        features = [each | {"id": f"{name}-chest"} for each in area["features"]]
        return area | {"id": name, "name": name.title(), "features": features}

    def area(self, free: list[Cell]) -> WiringPart:
        cells = [self.take(free)]
        cells += [self.take(free)] if self.chance(0.8) and free else []
        stock = [{"unguarded": True}, {"letters": [self.one(LETTERS)]}]
        return self.texts() | {
            "cells": sorted(cells),
            "encounter": self.maybe(0.4, self.encounter),
            "features": [self.feature()] if self.chance(0.6) else [],
            "trap": self.maybe(0.3, lambda: self.trap("room", self.one(("enter", "open", "leave")))),
            "treasure": self.maybe(0.2, lambda: self.one(stock)),
        }

    def encounter(self) -> WiringPart:
        lines = self.several(2, self.band, least=1)
        if len(lines) > 1 and self.chance(0.5):
            lines[0]["leader_line"] = 1
        if "count_fixed" in lines[-1] and self.chance(0.3):
            lines[-1]["hit_points"] = [self.randint(1, 9)] * lines[-1]["count_fixed"]
        quirks = {"hoard": self.chance(0.7), "carried_treasure": self.chance(0.8), "in_lair": self.chance(0.2)}
        return (
            self.temper()
            | self.texts()
            | quirks
            | {
                "monsters": lines,
                "requires": self.maybe(0.2, self.requirement),
                "distance_feet": self.one((None, None, 0, 40)),
            }
        )

    def texts(self) -> WiringPart:
        variants = self.several(1, lambda: {"condition": self.requirement(), "text": self.one(TEXTS)})
        told = {"read_aloud": self.one(TEXTS), "description_when": variants} if self.chance(0.3) else {}
        return told | {"description": SECRET, "referee_notes": SECRET}

    def fixture(self) -> WiringPart:
        uses = numbered("use-", self.several(3, self.use))
        return self.texts() | {"kind": "custom", "uses": uses, "shown_when": self.several(1, self.requirement)}

    def feature(self) -> WiringPart:
        if self.chance(0.07):
            return self.texts() | {"kind": "construction_trick"}
        trap = self.maybe(0.6, lambda: self.trap("treasure", "open"))
        if self.chance(0.3):
            return self.fixture() | {"trap": trap}
        return self.texts() | {
            "kind": "treasure_cache",
            "coins": {"gp": self.randint(0, 400), "cp": self.one((0, 7, 3_000))},
            "valuables": self.several(2, lambda: {"kind": "gem", "value_gp": self.randint(0, 500), "weight_coins": 1}),
            "item_ids": self.several(2, lambda: self.one([*srd().equipment, *[KEY["id"], BLADE["id"]] * 10])),
            "magic_item_ids": self.several(2, self.magic_item_id),
            "magic_items": self.several(1, lambda: SCROLL) if self.chance(0.2) else [],
            "hidden": self.chance(0.15),
            "guarded": not self.chance(0.2),
            "trap": trap,
        }

    def trap(self, kind: str, trigger: str) -> WiringPart:
        return {
            "kind": kind,
            "trigger": trigger,
            "effect": self.effect(),
            "affects": self.one(("triggerer", "party")),
            "chance_in_six": self.one((2, 2, 6)),
            "resets": kind == "room" and self.chance(0.2),
            "sprung_text": self.one(("", *TEXTS)),
            "found_text": self.one(("", *TEXTS)),
        }

    def companion(self) -> WiringPart:
        kind = srd().classes[self.one(list(srd().classes))]
        gear = self.maybe(0.5, lambda: [*self.some(srd().equipment, 4), KEY["id"], self.magic_item_id()])
        level = self.randint(1, 3) * kind.first_level
        return {
            "name": "Ysolt",
            "class_id": kind.id,
            "level": level,
            "item_ids": gear,
            "xp_share_pct": self.one((50, 0)),
        }

    def table(self) -> WiringPart:
        def row() -> WiringPart:
            entry = {"monster_ids": [self.monster_id()]}
            return {"entry": entry, "count_dice": "1d3", "requires": self.maybe(0.3, self.requirement)}

        return {"rows": self.several(3, row, least=1)}

    def note(self, where: WiringPart, features: list[WiringPart]) -> None:
        """Make these features known to the wiring."""
        for feature in features:
            named = where | {"feature_id": feature["id"]}
            self.traps += [named] if feature.get("trap") else []
            self.hidden += [named] if feature.get("hidden") else []
            self.uses += [named] * (feature["kind"] == "custom")
            self.uses += [named | {"use_id": each["id"]} for each in feature.get("uses", ())]
            for valuable in feature.get("valuables", ())[:1]:
                valuable["id"] = f"{SECRET}-gem-{len(self.valuable_ids)}"
                self.valuable_ids.append(valuable["id"])

    def beast(self) -> WiringPart:
        model = srd().monsters[self.one(list(srd().monsters))]
        if self.chance(0.3):
            return {"id": BEAST, "name": "Cellar beast", "like": model.id, "always_attacks": self.chance(0.3)}
        effects = [effect for routine in model.routines for attack in routine for effect in attack.effects]
        bite = {"name": "bite", "damage": self.one(("1d6", "1d2-2", None)), "effects": effects[:2]}
        return {
            "id": BEAST,
            "name": "Cellar beast",
            "ac": self.one((7, 2, None)),
            "hit_dice": {"count": self.randint(0, 4), "modifier": self.randint(-2, 2)},
            "attacks": self.several(2, lambda: {"attacks": [bite]}),
            "thac0": 19,
            "movement": [{"rate_feet": self.one((0, 30, 120, 240)), "encounter_rate_feet": 40}],
            "saves": {"values": dict.fromkeys(get_args(SaveCategory), 14), "save_as": "1"},
            "morale": self.one((2, 7, None)),
            "alignment": {"options": [self.one(get_args(Alignment))]},
            "xp": 25,
            "number_appearing": {"dungeon": {"dice": "1d4"}, "lair": {"dice": "1d4"}},
            "treasure": {"letters": self.several(1, lambda: self.one(LETTERS))},
            "abilities": [{"tag": tag, "name": tag, "prose": ""} for tag in model.tags],
        }
