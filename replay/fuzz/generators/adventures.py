"""Random adventures: small, crowded, and wired every way that a document allows."""

from functools import partial
from itertools import product
from random import Random
from typing import Any, get_args

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.base.grid import Cell
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.terms import ROUNDS, Alignment, Condition, SaveCategory, Stance
from delvelog.domain.loader import parse_adventure
from delvelog.replay.fuzz.generators.choices import Chooser, Luck
from delvelog.replay.fuzz.generators.draws import SECRET, SIDES, TEXTS
from delvelog.replay.fuzz.generators.homebrew import random_homebrew
from delvelog.replay.fuzz.generators.referee import FLAG_VALUES, FLAGS

Part = dict[str, Any]
# The door of each edge that is no wall, if it has one.
Edges = dict[tuple[int, int, str], Part | None]

KEY: Part = {"item_type": "gear", "id": "bone_key", "name": "Bone key", "cost_gp": 0}
BLADE: Part = {"item_type": "weapon", "id": "flint_knife", "name": "Flint knife", "cost_gp": 1, "damage": "1d4-1"}
BEAST = "cellar_beast"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUV"
LEVELS = (("crypt", 1), ("crypt", 3), ("mine", 1))
VERMIN = ("kobold", "orc", "skeleton", "giant_rat")


def random_adventure(luck: Random | Luck, size: int = 4) -> Adventure:
    """`size` is the most cells that a level has on a side."""
    return parse_adventure(_Author(luck).adventure(size))


def _numbered(prefix: str, parts: list[Part]) -> list[Part]:
    return [{"id": f"{prefix}{number}", **part} for number, part in enumerate(parts)]


def _boundary(door: Part | None) -> Part:
    return {"kind": "door" if door else "open", "door": door}


class _Author(Chooser):
    """The maps come first, so that the wiring has cells, doors and areas to name."""

    def adventure(self, size: int) -> Part:
        floors = dict(zip(LEVELS, self.several(len(LEVELS), lambda: self.floor(size), least=1), strict=False))
        self.cells = {key: cells for key, (cells, _) in floors.items()}
        homebrew = self.maybe(1, lambda: random_homebrew(self.luck)) or {}
        self.relic_ids = [each.id for each in homebrew.get("magic_items", ())]
        beasts = self.several(1, self.beast, usual=1)
        self.vermin = [*VERMIN, *(each["id"] for each in beasts)]
        self.doors: list[Part] = []
        self.areas: list[Part] = []
        levels = {key: self.luck.part(partial(self.level, key, *floor)) for key, floor in floors.items()}
        names = list(dict.fromkeys(name for name, _ in levels))
        return {
            "name": "A random delve",
            "town": {"name": "Town", "travel_turns": {name: self.one((0, 1, 6, 200)) for name in names}},
            "dungeons": [{"id": name, "levels": [levels[key] for key in levels if key[0] == name]} for name in names],
            "items": [KEY, BLADE | {"qualities": ["melee"]}],
            "monsters": beasts,
            **homebrew,
            "triggers": _numbered(f"{SECRET}-", self.several(size + 2, self.trigger)),
            "quests": _numbered("quest-", self.several(2, self.quest)),
        }

    def floor(self, size: int) -> tuple[list[Cell], Edges]:
        """An open one, into which doors and walls are put."""
        cells = list(product(range(self.randint(1, size)), range(self.randint(min(2, size), size))))
        sides = [(x, y, side) for (x, y), side in product(cells, ("north", "west")) if (x if side == "west" else y)]
        doors = self.several((2 * len(sides) + 1) // 3, lambda: (self.take(sides), self.door()))
        self.several((len(sides) + 1) // 3, lambda: self.take(sides))
        return cells, dict.fromkeys(sides) | dict(doors)

    def level(self, key: tuple[str, int], cells: list[Cell], edges: Edges) -> Part:
        where = {"dungeon_id": key[0], "level_number": key[1]}
        self.doors += [where | {"x": x, "y": y, "direction": side} for (x, y, side), door in edges.items() if door]
        free = list(cells)
        rooms = self.several((len(cells) + 1) // 2, lambda: self.area(free), usual=len(cells) // 4)
        areas = [self.named(f"room-{number}", each) for number, each in enumerate(rooms)]
        self.areas += [where | {"area_id": area["id"]} for area in areas]
        return {
            "number": key[1],
            "width": cells[-1][0] + 1,
            "height": cells[-1][1] + 1,
            "entrance": self.one(cells) if key[1] == 1 else None,
            "edges": {f"{x},{y}:{side}": _boundary(door) for (x, y, side), door in edges.items()},
            "areas": areas,
            "features": self.several(1, lambda: self.feature() | {"id": "niche", "cell": self.one(cells)}, usual=1),
            "transitions": self.several(3, lambda: self.stairs(self.one(cells))),
            "wandering": {"chance_in_six": self.one((0, 1, 1, 3)), "interval_turns": self.randint(1, 3)},
            "guidance": SECRET,
        }

    def door(self) -> Part:
        quirks = {quirk: self.chance(0.25) for quirk in ("stuck", "locked", "starts_open")}
        return quirks | {"kind": "secret" if self.chance(0.2) else "normal", "requires": self.maybe(0.2, self.gate)}

    def way(self, kind: str, position: object) -> Part:
        name, number = key = self.one(list(self.cells))
        landing = {"to_position": self.one(self.cells[key]), "to_facing": self.one(SIDES)}
        return {"kind": kind, "position": position, "to_dungeon_id": name, "to_level_number": number} | landing

    def stairs(self, position: object) -> Part:
        kind = self.one(("stairs_up", "stairs_down", "trapdoor", "chute", "passage"))
        side = self.one(SIDES) if kind == "passage" else None
        return self.way(kind, position) | {"side": side, "requires": self.maybe(0.2, self.gate)}

    def named(self, name: str, area: Part) -> Part:
        features = [each | {"id": f"{name}-chest"} for each in area["features"]]
        return area | {"id": name, "name": name.title(), "features": features}

    def area(self, free: list[Cell]) -> Part:
        cells = [self.take(free)]
        cells += [self.take(free)] if self.chance(0.8) and free else []
        stock = [{"unguarded": True}, {"letters": [self.one(LETTERS)]}]
        return {
            "cells": sorted(cells),
            "description": SECRET,
            "encounter": self.maybe(0.4, self.encounter),
            "features": [self.feature()] if self.chance(0.6) else [],
            "trap": self.maybe(0.3, lambda: self.trap("room", self.one(("enter", "open")))),
            "treasure": self.maybe(0.2, lambda: self.one(stock)),
        }

    def monster_id(self) -> str:
        return self.one(srd().monsters if self.chance(0.5) else self.vermin)

    def magic_item_id(self) -> str:
        return self.one(self.relic_ids if self.chance(0.4) and self.relic_ids else list(srd().magic_items))

    def band(self) -> Part:
        number: Part = {"count_dice": "1d6"} if self.chance(0.5) else {"count_fixed": self.randint(1, 3)}
        return {"template_id": self.monster_id()} | number

    def encounter(self) -> Part:
        return {
            "monsters": self.several(2, self.band, least=1),
            "aware": self.chance(0.2),
            "hoard": self.chance(0.7),
            "stance": self.maybe(0.3, lambda: self.one(get_args(Stance))),
        }

    def feature(self) -> Part:
        if self.chance(0.15):
            return {
                "kind": self.one(("construction_trick", "custom")),
                "referee_notes": SECRET,
                "description": SECRET,
            }
        return {
            "kind": "treasure_cache",
            "coins": {"gp": self.randint(0, 400), "cp": self.one((0, 7, 3_000))},
            "valuables": self.several(2, lambda: {"kind": "gem", "value_gp": self.randint(0, 500), "weight_coins": 1}),
            "item_ids": self.several(2, lambda: self.one([*srd().equipment, *[KEY["id"], BLADE["id"]] * 10])),
            "magic_item_ids": self.several(2, self.magic_item_id),
            "trap": self.maybe(0.6, lambda: self.trap("treasure", "open")),
        }

    def trap(self, kind: str, trigger: str) -> Part:
        effects: list[Part] = [
            {"damage_dice": "1d6"},
            {"damage_dice": "1d4-2", "volley_dice": "1d6"},
            {"kills": True},
            {"fall_feet": 20},
            {"manual": SECRET},
            {"transition": self.way("chute", (0, 0))},
            {
                "condition": self.one(get_args(Condition)),
                "condition_duration_dice": self.one((None, "1d4", "1d4-2")),
                "condition_duration_unit": self.one(list(ROUNDS)),
            },
        ]
        save = {"category": self.one(get_args(SaveCategory)), "on_save": self.one(("negates", "half"))}
        effect = self.one(effects) | self.one(effects) | {"save": self.one((None, save))}
        return {"kind": kind, "trigger": trigger, "effect": effect, "affects": self.one(("triggerer", "party"))}

    def beast(self) -> Part:
        model = srd().monsters[self.one(list(srd().monsters))]
        effects = [effect for routine in model.routines for attack in routine for effect in attack.effects]
        bite = {"name": "bite", "damage": self.one(("1d6", "1d2-2", None)), "effects": effects[:2]}
        return {
            "id": BEAST,
            "name": "Cellar beast",
            "page": "",
            "ac": self.one((7, 2, None)),
            "hit_dice": {"count": self.randint(0, 4), "modifier": self.randint(-2, 2)},
            "attacks": self.several(2, lambda: {"attacks": [bite]}),
            "thac0": 19,
            "attack_bonus": 0,
            "movement": [{"rate_feet": self.one((0, 30, 120, 240)), "encounter_rate_feet": 40}],
            "saves": {"values": dict.fromkeys(get_args(SaveCategory), 14), "save_as": "1"},
            "morale": self.one((2, 7, None)),
            "alignment": {"options": [self.one(get_args(Alignment))]},
            "xp": 25,
            "number_appearing": {"dungeon": {"dice": "1d4"}, "lair": {"dice": "1d4"}},
            "treasure": {"letters": self.several(1, lambda: self.one(LETTERS))},
            "abilities": [{"tag": tag, "name": tag, "prose": ""} for tag in model.tags],
        }

    def narrative(self) -> Part:
        told = ("refusal", "success", "offer", "progress", "completion", "journal")
        return {beat: self.one(TEXTS) for beat in told if self.chance(0.3)} | {"fired": SECRET, "guidance": SECRET}

    def flag(self) -> Part:
        return {"key": self.one(FLAGS), "value": self.one(FLAG_VALUES)}

    def requirement(self, *, may_consume: bool = False) -> Part:
        item = {"item_id": self.one((KEY["id"], "torch")), "consumes": may_consume and self.chance(0.5)}
        kinds: Part = {"has_item": item, "flag_equals": self.flag(), "effect_active": {"kind": "light"}}
        kind = self.one(list(kinds))
        return {"condition_type": kind, **kinds[kind]}

    def gate(self) -> Part:
        return {"condition": self.requirement(may_consume=True), "narrative": self.maybe(0.5, self.narrative)}

    def pattern(self) -> Part:
        name, number = self.one(list(self.cells))
        kinds: Part = {"area_entered": self.one(self.areas)} if self.areas else {}
        kinds |= {
            "level_entered": {"dungeon_id": name, "level_number": number},
            "dungeon_entered": {"dungeon_id": name},
            "town_entered": {},
            "item_acquired": {"item_id": self.one((KEY["id"], "torch", self.magic_item_id()))},
            "monster_defeated": {"template_id": self.one(self.vermin)},
            "flag_set": {"key": self.one(FLAGS)} if self.chance(0.6) else self.flag(),
        }
        kind = self.one(list(kinds))
        return {"pattern_type": kind, **kinds[kind]}

    def consequence(self) -> Part:
        who = {"character_id": self.one(("@party", "@first"))}
        name, number = key = self.one(list(self.cells))
        spot = {"dungeon_id": name, "level_number": number, "position": self.one(self.cells[key]), "facing": "east"}
        kinds: Part = {"set_door_state": self.one(self.doors) | {"open": self.chance(0.7)}} if self.doors else {}
        kinds |= {
            "grant_item": who | {"item_id": self.one((KEY["id"], "torch", self.magic_item_id()))},
            "take_item": {
                "character_id": self.one(("@carrier", "@party")),
                "item_id": self.one(("torch", *self.relic_ids)),
            },
            "take_coins": who | {"coins": {"gp": 5}},
            "end_encounter": {"resolve_area": self.chance(0.5)},
            "grant_coins": who | {"coins": {"gp": 25}},
            "award_xp": who | {"amount": 300},
            "set_flag": self.flag(),
            "spawn_monsters": self.band() | {"distance_feet": 20},
            "spawn_npc_party": {"party_kind": "basic", "distance_feet": 30},
            "place_party": {"location": {"kind": "town"} if self.chance(0.3) else {"kind": "dungeon", **spot}},
            "advance_time": {"n": self.randint(0, 3), "unit": self.one(list(ROUNDS))},
        }
        kind = self.one(list(kinds))
        return {"command_type": kind, **kinds[kind]}

    def trigger(self) -> Part:
        return {
            "when": self.pattern(),
            "conditions": self.several(1, self.requirement),
            "repeatable": self.chance(0.3),
            "consequences": self.several(3, self.consequence),
            "narrative": self.maybe(0.7, self.narrative),
        }

    def clause(self) -> Part:
        return {"pattern": self.pattern(), "conditions": [self.requirement()] if self.chance(0.3) else []}

    def objective(self) -> Part:
        hiding = {"hidden": True, "reveal_when": self.maybe(0.7, self.clause)} if self.chance(0.4) else {}
        return {"when": self.clause(), "narrative": self.maybe(0.5, self.narrative), **hiding}

    def quest(self) -> Part:
        objectives = self.several(3, self.objective, least=1)
        return {
            "name": self.one(("The errand", "The oath")),
            "objectives": _numbered("goal-", objectives),
            "activation": self.maybe(0.5, self.clause),
            "rewards": self.several(2, self.consequence),
            "completion": self.one(("all", "all", "any")),
            "concludes_adventure": self.chance(0.2),
            "narrative": self.maybe(0.5, self.narrative),
        }
