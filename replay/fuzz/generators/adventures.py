"""Random adventures: small, crowded, and wired every way that a document allows."""

from collections.abc import Callable
from itertools import product
from random import Random
from typing import Any, get_args

from delvelog.domain.adventure.document import Adventure
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.terms import ROUNDS, Alignment, Condition, SaveCategory, Stance
from delvelog.domain.loader import parse_adventure
from delvelog.replay.fuzz.generators.draws import SECRET, SIDES, TEXTS
from delvelog.replay.fuzz.generators.homebrew import ITEM_IDS, random_homebrew
from delvelog.replay.fuzz.generators.referee import FLAG_VALUES, FLAGS

Part = dict[str, Any]

KEY: Part = {"item_type": "gear", "id": "bone_key", "name": "Bone key", "cost_gp": 0}
BLADE: Part = {"item_type": "weapon", "id": "flint_knife", "name": "Flint knife", "cost_gp": 1, "damage": "1d4-1"}
BEAST = "cellar_beast"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUV"
VERMIN = ("kobold", "orc", "skeleton", "giant_rat", BEAST)


def random_adventure(random: Random, size: int = 4) -> Adventure:
    """`size` is the most cells that a level has on a side."""
    return parse_adventure(_Author(random.getrandbits(64)).adventure(size))


class _Author(Random):
    def adventure(self, size: int) -> Part:
        keys = [("crypt", 1), ("crypt", self.randint(2, 9)), ("mine", 1)][: self.randint(1, 3)]
        self.cells = {
            key: list(product(range(self.randint(1, size)), range(self.randint(min(2, size), size)))) for key in keys
        }
        self.doors: list[Part] = []
        self.areas: list[Part] = []
        levels = {key: self.level(key) for key in keys}
        names = list(dict.fromkeys(name for name, _ in keys))
        return {
            "name": "A random delve",
            "town": {"name": "Town", "travel_turns": {name: self.choice((0, 1, 6, 200)) for name in names}},
            "dungeons": [{"id": name, "levels": [levels[key] for key in keys if key[0] == name]} for name in names],
            "items": [KEY, BLADE | {"qualities": ["melee"]}],
            "monsters": [self.beast()],
            **random_homebrew(self),
            "triggers": [self.trigger(number) for number in range(self.randint(0, size + 2))],
            "quests": [self.quest(number) for number in range(self.randint(0, 2))],
        }

    def chance(self, odds: float) -> bool:
        return self.random() < odds

    def maybe(self, odds: float, make: Callable[[], Any]) -> Any:
        return make() if self.chance(odds) else None

    def several(self, most: int, make: Callable[[], Any]) -> list[Any]:
        return [make() for _ in range(self.randint(0, most))]

    def level(self, key: tuple[str, int]) -> Part:
        cells = self.cells[key]
        where = {"dungeon_id": key[0], "level_number": key[1]}
        edges: Part = {}
        for (x, y), side in product(cells, ("north", "west")):
            if (x if side == "west" else y) and self.chance(0.9):
                door = self.maybe(0.35, self.door)
                edges[f"{x},{y}:{side}"] = {"kind": "door" if door else "open", "door": door}
                self.doors += [where | {"x": x, "y": y, "direction": side}] if door else []
        shuffled = sorted(self.sample(cells, len(cells) * 3 // 4))
        areas = [self.area(f"room-{first}", shuffled[first : first + 2]) for first in range(0, len(shuffled), 2)]
        self.areas += [where | {"area_id": area["id"]} for area in areas]
        return {
            "number": key[1],
            "width": cells[-1][0] + 1,
            "height": cells[-1][1] + 1,
            "entrance": self.choice(cells) if key[1] == 1 else None,
            "edges": edges,
            "areas": areas,
            "features": [self.feature("niche") | {"cell": self.choice(cells)}],
            "transitions": self.several(3, lambda: self.stairs(self.choice(cells))),
            "wandering": {"chance_in_six": self.choice((0, 1, 1, 3)), "interval_turns": self.randint(1, 3)},
            "guidance": SECRET,
        }

    def door(self) -> Part:
        quirks = {quirk: self.chance(0.25) for quirk in ("stuck", "locked", "starts_open")}
        return quirks | {"kind": "secret" if self.chance(0.2) else "normal", "requires": self.maybe(0.2, self.gate)}

    def way(self, kind: str, position: object) -> Part:
        name, number = key = self.choice(list(self.cells))
        landing = {"to_position": self.choice(self.cells[key]), "to_facing": self.choice(SIDES)}
        return {"kind": kind, "position": position, "to_dungeon_id": name, "to_level_number": number} | landing

    def stairs(self, position: object) -> Part:
        kind = self.choice(("stairs_up", "stairs_down", "trapdoor", "chute", "passage"))
        side = self.choice(SIDES) if kind == "passage" else None
        return self.way(kind, position) | {"side": side, "requires": self.maybe(0.2, self.gate)}

    def area(self, name: str, cells: list[tuple[int, int]]) -> Part:
        stock = [{"unguarded": True}, {"letters": [self.choice(LETTERS)]}]
        return {
            "id": name,
            "cells": cells,
            "name": name.title(),
            "description": SECRET,
            "encounter": self.maybe(0.4, self.encounter),
            "features": [self.feature(f"{name}-chest")] if self.chance(0.6) else [],
            "trap": self.maybe(0.3, lambda: self.trap("room", self.choice(("enter", "open")))),
            "treasure": self.maybe(0.2, lambda: self.choice(stock)),
        }

    def monster_id(self) -> str:
        return self.choice(VERMIN if self.chance(0.5) else list(srd().monsters))

    def magic_item_id(self) -> str:
        return self.choice(ITEM_IDS if self.chance(0.4) else list(srd().magic_items))

    def band(self) -> Part:
        count: Part = {"count_dice": "1d6"} if self.chance(0.5) else {"count_fixed": self.randint(1, 3)}
        return {"template_id": self.monster_id()} | count

    def encounter(self) -> Part:
        return {
            "monsters": [self.band(), *self.several(1, self.band)],
            "aware": self.chance(0.2),
            "hoard": self.chance(0.7),
            "stance": self.maybe(0.3, lambda: self.choice(get_args(Stance))),
        }

    def feature(self, name: str) -> Part:
        if self.chance(0.15):
            return {
                "id": name,
                "kind": self.choice(("construction_trick", "custom")),
                "referee_notes": SECRET,
                "description": SECRET,
            }
        return {
            "id": name,
            "kind": "treasure_cache",
            "coins": {"gp": self.randrange(400), "cp": self.choice((0, 7, 3_000))},
            "valuables": self.several(2, lambda: {"kind": "gem", "value_gp": self.randrange(500), "weight_coins": 1}),
            "item_ids": self.several(2, lambda: self.choice([*srd().equipment, *[KEY["id"], BLADE["id"]] * 10])),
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
                "condition": self.choice(get_args(Condition)),
                "condition_duration_dice": self.choice((None, "1d4", "1d4-2")),
                "condition_duration_unit": self.choice(list(ROUNDS)),
            },
        ]
        save = {"category": self.choice(get_args(SaveCategory)), "on_save": self.choice(("negates", "half"))}
        effect = self.choice(effects) | self.choice(effects) | {"save": self.choice((None, save))}
        return {"kind": kind, "trigger": trigger, "effect": effect, "affects": self.choice(("triggerer", "party"))}

    def beast(self) -> Part:
        model = srd().monsters[self.choice(list(srd().monsters))]
        effects = [effect for routine in model.routines for attack in routine for effect in attack.effects]
        bite = {"name": "bite", "damage": self.choice(("1d6", "1d2-2", None)), "effects": effects[:2]}
        return {
            "id": BEAST,
            "name": "Cellar beast",
            "page": "",
            "ac": self.choice((7, 2, None)),
            "hit_dice": {"count": self.randint(0, 4), "modifier": self.randint(-2, 2)},
            "attacks": self.several(2, lambda: {"attacks": [bite]}),
            "thac0": 19,
            "attack_bonus": 0,
            "movement": [{"rate_feet": self.choice((0, 30, 120, 240)), "encounter_rate_feet": 40}],
            "saves": {"values": dict.fromkeys(get_args(SaveCategory), 14), "save_as": "1"},
            "morale": self.choice((2, 7, None)),
            "alignment": {"options": [self.choice(get_args(Alignment))]},
            "xp": 25,
            "number_appearing": {"dungeon": {"dice": "1d4"}, "lair": {"dice": "1d4"}},
            "treasure": {"letters": self.several(1, lambda: self.choice(LETTERS))},
            "abilities": [{"tag": tag, "name": tag, "prose": ""} for tag in model.tags],
        }

    def narrative(self) -> Part:
        told = ("refusal", "success", "offer", "progress", "completion", "journal")
        return {beat: self.choice(TEXTS) for beat in told if self.chance(0.3)} | {"fired": SECRET, "guidance": SECRET}

    def flag(self) -> Part:
        return {"key": self.choice(FLAGS), "value": self.choice(FLAG_VALUES)}

    def requirement(self, *, may_consume: bool = False) -> Part:
        item = {"item_id": self.choice((KEY["id"], "torch")), "consumes": may_consume and self.chance(0.5)}
        kinds: Part = {"has_item": item, "flag_equals": self.flag(), "effect_active": {"kind": "light"}}
        kind = self.choice(list(kinds))
        return {"condition_type": kind, **kinds[kind]}

    def gate(self) -> Part:
        return {"condition": self.requirement(may_consume=True), "narrative": self.maybe(0.5, self.narrative)}

    def pattern(self) -> Part:
        name, number = self.choice(list(self.cells))
        kinds: Part = {"area_entered": self.choice(self.areas)} if self.areas else {}
        kinds |= {
            "level_entered": {"dungeon_id": name, "level_number": number},
            "dungeon_entered": {"dungeon_id": name},
            "town_entered": {},
            "item_acquired": {"item_id": self.choice((KEY["id"], "torch", self.magic_item_id()))},
            "monster_defeated": {"template_id": self.choice(VERMIN)},
            "flag_set": {"key": self.choice(FLAGS)} if self.chance(0.6) else self.flag(),
        }
        kind = self.choice(list(kinds))
        return {"pattern_type": kind, **kinds[kind]}

    def consequence(self) -> Part:
        who = {"character_id": self.choice(("@party", "@first"))}
        name, number = key = self.choice(list(self.cells))
        spot = {"dungeon_id": name, "level_number": number, "position": self.choice(self.cells[key]), "facing": "east"}
        kinds: Part = {"set_door_state": self.choice(self.doors) | {"open": self.chance(0.7)}} if self.doors else {}
        kinds |= {
            "grant_item": who | {"item_id": self.choice((KEY["id"], "torch", self.magic_item_id()))},
            "take_item": {
                "character_id": self.choice(("@carrier", "@party")),
                "item_id": self.choice(("torch", *ITEM_IDS)),
            },
            "take_coins": who | {"coins": {"gp": 5}},
            "end_encounter": {"resolve_area": self.chance(0.5)},
            "grant_coins": who | {"coins": {"gp": 25}},
            "award_xp": who | {"amount": 300},
            "set_flag": self.flag(),
            "spawn_monsters": self.band() | {"distance_feet": 20},
            "spawn_npc_party": {"party_kind": "basic", "distance_feet": 30},
            "place_party": {"location": {"kind": "town"} if self.chance(0.3) else {"kind": "dungeon", **spot}},
            "advance_time": {"n": self.randint(0, 3), "unit": self.choice(list(ROUNDS))},
        }
        kind = self.choice(list(kinds))
        return {"command_type": kind, **kinds[kind]}

    def trigger(self, number: int) -> Part:
        return {
            "id": f"{SECRET}-{number}",
            "when": self.pattern(),
            "conditions": self.several(1, self.requirement),
            "repeatable": self.chance(0.3),
            "consequences": self.several(3, self.consequence),
            "narrative": self.maybe(0.7, self.narrative),
        }

    def clause(self) -> Part:
        return {"pattern": self.pattern(), "conditions": [self.requirement()] if self.chance(0.3) else []}

    def objective(self, number: int) -> Part:
        hiding = {"hidden": True, "reveal_when": self.maybe(0.7, self.clause)} if self.chance(0.4) else {}
        return {"id": f"goal-{number}", "when": self.clause(), "narrative": self.maybe(0.5, self.narrative), **hiding}

    def quest(self, number: int) -> Part:
        return {
            "id": f"quest-{number}",
            "name": f"Quest {number}",
            "objectives": [self.objective(each) for each in range(self.randint(1, 3))],
            "activation": self.maybe(0.5, self.clause),
            "rewards": self.several(2, self.consequence),
            "completion": self.choice(("all", "all", "any")),
            "concludes_adventure": self.chance(0.2),
            "narrative": self.maybe(0.5, self.narrative),
        }
