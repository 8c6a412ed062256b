"""Adventures for the explorer: small random ones with every kind of wiring, and corridors of many locks."""

from random import Random

import msgspec

import delvelog

SIDES = ("north", "east", "south", "west")
CELLS = [(1, (0, 0)), (1, (1, 0)), (1, (2, 0)), (1, (1, 1)), (2, (0, 0)), (2, (1, 0))]


def key(name):
    return {"item_type": "gear", "id": name, "name": name.replace("-", " ").capitalize(), "cost_gp": 1}


def has(item_id, consumes=False):
    return {"condition_type": "has_item", "item_id": item_id, "consumes": consumes}


def flag(name, value=True):
    return {"condition_type": "flag_equals", "key": name, "value": value}


def take(item_id, who="@carrier"):
    return {"command_type": "take_item", "character_id": who, "item_id": item_id}


def set_flag(name, value=True):
    return {"command_type": "set_flag", "key": name, "value": value}


def entered(area_id, level=1):
    return {"pattern_type": "area_entered", "dungeon_id": "d", "level_number": level, "area_id": area_id}


def used(feature_id):
    return {"pattern_type": "feature_used", "feature_id": feature_id}


def acquired(item_id):
    return {"pattern_type": "item_acquired", "item_id": item_id}


def gated(condition, **more):
    return {"kind": "door", "door": {"requires": {"condition": condition}, **more}}


def cache(name, *item_ids):
    return {"id": name, "kind": "treasure_cache", "item_ids": list(item_ids)}


def lever(name):
    return {"id": name, "kind": "custom"}


def way(kind, start, end, level=1, **more):
    to = {"to_dungeon_id": "d", "to_level_number": level, "to_position": list(end), "to_facing": "north"}
    return {"kind": kind, "position": list(start), **to, **more}


def goal(*patterns, **more):
    objectives = [{"id": f"o{index}", "when": {"pattern": each}} for index, each in enumerate(patterns)]
    return {"id": "goal", "name": "The goal", "objectives": objectives, "concludes_adventure": True, **more}


def level(number, width, height, **more):
    return {"number": number, "width": width, "height": height, "wandering": {"chance_in_six": 0}, **more}


def adventure(*levels, **more):
    return {"name": "Test", "town": {"name": "Town"}, "dungeons": [{"id": "d", "levels": list(levels)}], **more}


def corridor(locks, *, misplaced=None, consumes=False, hub=False):
    """Lock N stands between the cells 2N+1 and 2N+2. Even locks take a key, and odd ones a lever, from a side room.

    With `hub` all of those lie before the first lock. The lock numbered `misplaced` has its own behind it.
    """
    edges, rooms, triggers = {}, {}, []
    for x in range(1, 2 * locks + 2):
        edges[f"{x},0:west"] = {"kind": "open"}
    for n in range(locks):
        x = 2 * n + 2 if n == misplaced else 0 if hub else 2 * n
        edges[f"{x},1:north"] = {"kind": "door", "door": {}}
        room = rooms.setdefault(x, {"id": f"side-{x}", "cells": [[x, 1]], "features": []})
        if n % 2:
            room["features"].append(lever(f"lever-{n}"))
            triggers.append({"id": f"pull-{n}", "when": used(f"lever-{n}"), "consequences": [set_flag(f"flag-{n}")]})
        else:
            room["features"].append(cache(f"cache-{n}", f"key-{n}"))
        edges[f"{2 * n + 2},0:west"] = gated(flag(f"flag-{n}") if n % 2 else has(f"key-{n}", consumes))
    areas = [*rooms.values(), {"id": "end", "cells": [[2 * locks + 1, 0]]}]
    floor = level(1, 2 * locks + 2, 2, entrance=[0, 0], edges=edges, areas=areas)
    items = [key(f"key-{n}") for n in range(0, locks, 2)]
    return adventure(floor, items=items, triggers=triggers, quests=[goal(entered("end"))])


class Tangle:
    """Five or six cells on two levels, wired at random."""

    def __init__(self, seed):
        self.dice = dice = Random(seed)
        self.cells = CELLS[: dice.choice([5, 6])]
        self.items = ["red", "blue"][: dice.choice([1, 2])]
        self.flags = ["a", "b"][: dice.choice([1, 2])]
        self.levels = {1: level(1, 3, 2, entrance=[0, 0]), 2: level(2, 2, 1)}
        self.patterns = [{"pattern_type": "town_entered"}, *map(acquired, self.items)]
        self.patterns += [{"pattern_type": "flag_set", "key": each} for each in self.flags]
        self.patterns.append({"pattern_type": "level_entered", "dungeon_id": "d", "level_number": 2})
        self.doors, self.areas = [], []
        for floor in self.levels.values():
            floor |= {"edges": {}, "areas": [], "transitions": []}

    def document(self):
        dice = self.dice
        for number, edge in [(1, "1,0:west"), (1, "2,0:west"), (1, "1,1:north"), (2, "1,0:west")]:
            self.levels[number]["edges"][edge] = self.boundary(number, edge)
        for index, (number, cell) in enumerate(self.cells):
            if index and dice.random() < 0.8:
                self.room(f"r{index}", number, cell)
        for item in self.items:
            for copy in range(dice.choice([0, 1, 1, 1, 1, 1, 2]) if self.areas else 0):
                dice.choice(self.areas)["features"].append(cache(f"{item}-{copy}", item))
        self.stairs()
        triggers = [self.trigger(index) for index in range(dice.randint(0, 3))]
        # Most flags have something to set them, or few of these could be won.
        for name in self.flags:
            if dice.random() < 0.6:
                triggers.append(self.trigger(name) | {"conditions": [], "consequences": [set_flag(name)]})
        quests = [self.quest("goal", True), *([self.quest("errand", False)] if dice.random() < 0.2 else [])]
        self.add_losses([each["consequences"] for each in triggers] + [each["rewards"] for each in quests[1:]])
        return adventure(*self.levels.values(), items=[*map(key, self.items)], triggers=triggers, quests=quests)

    def add_losses(self, lists):
        dice = self.dice
        for consequences in lists:
            roll, who = dice.random(), dice.choice(["@carrier", "@first", "@party"])
            if roll < 0.1:
                consequences.insert(dice.randint(0, len(consequences)), take(dice.choice(self.items), who))
            elif roll < 0.15:
                how = dice.choice([{}, {"defeated": True}, {"resolve_area": True}])
                consequences.insert(dice.randint(0, len(consequences)), {"command_type": "end_encounter"} | how)

    def condition(self, may_consume=False):
        dice = self.dice
        if dice.random() < 0.05:
            return {"condition_type": "effect_active", "kind": "light"}
        if dice.random() < 0.5:
            return has(dice.choice(self.items), may_consume and dice.random() < 0.5)
        return flag(dice.choice(self.flags), dice.random() < 0.85)

    def boundary(self, number, edge):
        dice = self.dice
        if dice.random() < 0.45:
            return {"kind": "open"}
        door = {name: True for name in ("stuck", "locked", "starts_open") if dice.random() < 0.12}
        if dice.random() < 0.1:
            door["kind"] = "secret"
        if dice.random() < 0.7:
            door["requires"] = {"condition": self.condition(may_consume=True)}
        cell, side = edge.split(":")
        x, y = map(int, cell.split(","))
        self.doors.append({"dungeon_id": "d", "level_number": number, "x": x, "y": y, "direction": side})
        return {"kind": "door", "door": door}

    def room(self, name, number, cell):
        dice, area = self.dice, {"id": name, "cells": [list(cell)], "features": []}
        self.patterns += [entered(name, number)] * 2
        if dice.random() < 0.35:
            area["features"].append(lever(f"lever-{name}"))
            self.patterns += [used(f"lever-{name}")] * 3
        if dice.random() < 0.1:
            area["encounter"] = {"monsters": [{"template_id": "kobold", "count_fixed": 1}], "hoard": False}
            self.patterns.append({"pattern_type": "monster_defeated", "template_id": "kobold"})
        if dice.random() < 0.1:
            to_number, to_cell = dice.choice(self.cells)
            fall = {"transition": way("chute", cell, to_cell, to_number)}
            area["trap"] = {"kind": "room", "trigger": dice.choice(["enter", "enter", "open"]), "effect": fall}
        self.areas.append(area)
        self.levels[number]["areas"].append(area)

    def stairs(self):
        dice, upper = self.dice, self.dice.choice([(2, 0), (1, 1)])
        gates = [{"requires": {"condition": self.condition(True)}} if dice.random() < 0.25 else {} for _ in range(3)]
        self.levels[1]["transitions"].append(way("stairs_down", upper, (0, 0), 2, **gates[0]))
        if dice.random() < 0.7:
            self.levels[2]["transitions"].append(way("stairs_up", (0, 0), upper, 1, **gates[1]))
        if dice.random() < 0.25:
            (number, cell), (to_number, to_cell) = dice.sample(self.cells, 2)
            passage = way("passage", cell, to_cell, to_number, side=dice.choice(SIDES), **gates[2])
            self.levels[number]["transitions"].append(passage)

    def consequence(self):
        dice, roll = self.dice, self.dice.random()
        if roll < 0.55:
            return set_flag(dice.choice(self.flags), dice.random() < 0.75)
        if roll < 0.68:
            return {"command_type": "grant_item", "character_id": "@first", "item_id": dice.choice(self.items)}
        if roll < 0.8 and self.doors:
            return {"command_type": "set_door_state", **dice.choice(self.doors), "open": dice.random() < 0.7}
        if roll < 0.9:
            number, cell = dice.choice(self.cells)
            place = {"kind": "dungeon", "dungeon_id": "d", "level_number": number, "position": cell, "facing": "north"}
            return {"command_type": "place_party", "location": place if dice.random() < 0.8 else {"kind": "town"}}
        if roll < 0.94:
            return {"command_type": "spawn_monsters", "template_id": "kobold", "count_fixed": 1, "distance_feet": 30}
        return {"command_type": "award_xp", "character_id": "@party", "amount": 1}

    def clause(self):
        conditions = [self.condition()] if self.dice.random() < 0.3 else []
        return {"pattern": self.dice.choice(self.patterns), "conditions": conditions}

    def trigger(self, index):
        clause, consequences = self.clause(), [self.consequence() for _ in range(self.dice.choice([1, 1, 2]))]
        when = {"when": clause["pattern"], "conditions": clause["conditions"]}
        return {"id": f"t{index}", **when, "repeatable": self.dice.random() < 0.4, "consequences": consequences}

    def quest(self, name, concludes):
        dice = self.dice
        return {
            "id": name,
            "name": name,
            "objectives": [{"id": f"o{index}", "when": self.clause()} for index in range(dice.choice([1, 1, 2]))],
            "activation": self.clause() if dice.random() < 0.15 else None,
            "completion": "any" if dice.random() < 0.2 else "all",
            "rewards": [] if concludes else [self.consequence()],
            "concludes_adventure": concludes,
        }


def defeated(template_id):
    return {"pattern_type": "monster_defeated", "template_id": template_id}


def grant(item_id):
    return {"command_type": "grant_item", "character_id": "@first", "item_id": item_id}


def count_up(name, by=1):
    return {"command_type": "increment_flag", "key": name, "by": by}


def at_least(name, value):
    return {"condition_type": "flag_at_least", "key": name, "value": value}


def after(turns, **more):
    return {"pattern_type": "time_elapsed", "turns": turns, **more}


def fighters(count, gp=0, class_id="fighter"):
    """Hardy, so that games of chance last long enough to be won, and with nothing but their fists and purses."""
    hardy = {"max_hp": 60, "current_hp": 60, "spell_book": [], "inventory": {"purse": {"gp": gp}}}
    return [msgspec.to_builtins(delvelog.create_character(f"F{n}", class_id, seed=n)) | hardy for n in range(count)]


class Melee(Tangle):
    """A tangle with rolled counts, mixed rooms, things to buy and wandering monsters, for a weak party."""

    def party(self):
        return fighters(
            self.dice.choice([1, 2]), self.dice.choice([0, 0, 6, 100]), self.dice.choice(["fighter"] * 3 + ["thief"])
        )

    def document(self):
        document = super().document()
        self.levels[1]["wandering"] = {"chance_in_six": int(self.dice.random() < 0.1)}
        for kind, item in zip(("kobold", "giant_rat"), self.items, strict=False):
            if defeated(kind) in self.patterns and self.dice.random() < 0.5:
                drop = {"id": f"drop-{kind}", "when": defeated(kind), "repeatable": True, "consequences": [grant(item)]}
                document["triggers"].append(drop)
        return document

    def room(self, name, number, cell):
        super().room(name, number, cell)
        dice, area = self.dice, self.areas[-1]
        if dice.random() < 0.35:
            kinds = dice.sample(["kobold", "giant_rat"], dice.choice([1, 2]))
            counts = [{"count_fixed": 1}, {"count_fixed": 2}, {"count_dice": "1d3"}]
            monsters = [{"template_id": kind, **dice.choice(counts)} for kind in kinds]
            area["encounter"] = {
                "monsters": monsters,
                "hoard": False,
                "stance": dice.choice([None, None, "attacks", "friendly"]),
            }
            self.patterns += map(defeated, kinds * 2)
        if dice.random() < 0.15:
            area["features"].append(
                {"id": f"purse-{name}", "kind": "treasure_cache", "coins": {"gp": dice.choice([3, 20])}}
            )

    def condition(self, may_consume=False):
        return has("mirror", may_consume) if self.dice.random() < 0.08 else super().condition(may_consume)


class Clockwork(Melee):
    """With time, counters, negation, prices, parley, chances, hidden things, companions and quests that fail."""

    def __init__(self, seed):
        super().__init__(seed)
        self.patterns += self.dice.sample(
            [
                after(3),
                after(2, repeats=True),
                after(2, since_flag="a"),
                {"pattern_type": "dawn_dusk", "moment": "dusk"},
            ],
            1,
        )

    def document(self):
        document, dice = super().document(), self.dice
        if dice.random() < 0.15:
            document["quests"][0]["failure"] = self.clause()
        if dice.random() < 0.3:
            document["quests"][0]["wins_on"] = "return"
        return document | {"characters": [{"id": "nib", "name": "Nib", "class_id": "fighter", "hit_points": 30}]}

    def room(self, name, number, cell):
        super().room(name, number, cell)
        dice, area = self.dice, self.areas[-1]
        if dice.random() < 0.3:
            price = dice.choice([{"value_cp": 500}, {"value_cp": 2_000}, {"items": [{"item_id": self.items[0]}]}])
            use = {
                "id": "pay",
                "label": "Pay",
                "price": price,
                "shown_when": [self.condition()] if dice.random() < 0.3 else [],
            }
            area["features"].append({"id": f"stall-{name}", "kind": "custom", "uses": [use]})
            self.patterns += [used(f"stall-{name}")] * 4
        for feature in area["features"]:
            feature["hidden"] = feature["kind"] == "treasure_cache" and dice.random() < 0.2
        for line in area.get("encounter", {}).get("monsters", [])[:1]:
            talk = {"pattern_type": "parley_answered", "stance": "friendly"}
            meetings = [
                talk,
                {"pattern_type": "encounter_started"},
                {"pattern_type": "encounter_ended", "outcome": "evaded"},
            ]
            self.patterns.append(dice.choice(meetings) | {"template_id": line["template_id"]})

    def condition(self, may_consume=False):
        dice, roll = self.dice, self.dice.random()
        if roll < 0.12:
            return super().condition() | {"negate": True}
        if roll < 0.2:
            return {"condition_type": "any_of", "conditions": [super().condition(), super().condition()]}
        if roll < 0.4:
            night, nib = (
                {"condition_type": "time_of_day", "period": "night"},
                {"condition_type": "member", "character_ref": "nib"},
            )
            return dice.choice(
                [at_least("n", 2), at_least("n", 1), night, nib, {"condition_type": "party_coin", "value_cp": 1_000}]
            )
        return super().condition(may_consume)

    def consequence(self):
        dice = self.dice
        if dice.random() < 0.7:
            return super().consequence()
        roll, join = (
            {"command_type": "roll_flag", "key": "n", "expression": "1d3"},
            {"command_type": "join_party", "character_ref": "nib"},
        )
        return dice.choice([count_up("n"), count_up("n"), count_up("n", -1), roll, join])

    def trigger(self, index):
        return super().trigger(index) | {"chance_in_six": 3 if self.dice.random() < 0.12 else None}
