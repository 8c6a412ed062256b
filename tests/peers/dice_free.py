"""Random adventures and scripts whose outcome depends on no die, so that two engines can be compared."""

from random import Random

import msgspec

from delvelog.domain.base.grid import STEPS
from delvelog.domain.rules.arithmetic import LIGHT_LOAD
from delvelog.testing import Scene
from tests.scenes import hero

SIDES = list(STEPS)
ITEMS = ["rope", "torch", "sword", "dagger", "mace", "shield", "leather", "plate_mail", "long_bow", "iron_spikes"]
FLAGS, VALUES = ["ember", "oath", "bell"], [True, False, 1, "lit"]
LEVELS = [("deep", 1), ("deep", 2), ("far", 1)]
SIZE = 4


def standing(view):
    party = [
        {"id": each.id, "level": each.level, "xp": each.xp, "purse_cp": each.inventory.purse.value_cp}
        for each in view.party
    ]
    journal = [{"text": each.text, "rounds": each.rounds} for each in view.journal]
    story = {"journal": journal, "flags": view.flags, "fired_triggers": view.fired_triggers}
    where = {"mode": view.mode, "clock_rounds": view.clock_rounds, "position": view.location.position}
    return msgspec.json.decode(
        msgspec.json.encode(where | {"party": party, "purses": [each.inventory.purse for each in view.party]} | story)
    )


class Author:
    def __init__(self, seed):
        self.random = Random(seed)
        self.pick = self.random.choice
        self.doors = []

    def maybe(self, chance):
        return self.random.random() < chance

    def some(self, make, most):
        return [make() for _ in range(self.random.randint(0, most))]

    def cell(self):
        return [self.random.randrange(SIZE), self.random.randrange(SIZE)]

    def coins(self):
        return {coin: self.pick([1, 7, 30, 400]) for coin in self.random.sample(["pp", "gp", "ep", "sp", "cp"], 2)}

    def condition(self, consumes=False):
        if self.maybe(0.5):
            return {"condition_type": "has_item", "item_id": self.pick([*ITEMS, "idol"]), "consumes": consumes}
        return {"condition_type": "flag_equals", "key": self.pick(FLAGS), "value": self.pick(VALUES)}

    def gate(self):
        return {"condition": self.condition(self.maybe(0.4))} if self.maybe(0.3) else None

    def edge(self, level, x, y, side):
        if self.maybe(0.7):
            return {"kind": "open" if self.maybe(0.9) else "wall"}
        self.doors.append({"dungeon_id": level[0], "level_number": level[1], "x": x, "y": y, "direction": side})
        door = {name: self.maybe(0.15) for name in ("stuck", "locked", "starts_open")}
        return {
            "kind": "door",
            "door": door | {"kind": self.pick(["normal"] * 5 + ["secret"]), "requires": self.gate()},
        }

    def area(self, number, cells):
        cache = {"id": f"cache{number}", "kind": "treasure_cache", "cell": self.pick([None, cells[0]])}
        cache |= {"coins": self.coins(), "item_ids": self.some(lambda: self.pick([*ITEMS, "idol"]), 3)}
        cache["valuables"] = self.some(lambda: {"kind": "gem", "value_gp": self.pick([10, 500]), "weight_coins": 1}, 2)
        return {"id": f"a{number}", "cells": cells, "features": [cache]}

    def stairs(self, position):
        dungeon, number = self.pick(LEVELS)
        there = {"to_dungeon_id": dungeon, "to_level_number": number, "to_position": self.cell(), "to_facing": "east"}
        return {"kind": "stairs_down", "position": position, "requires": self.gate()} | there

    def level(self, key):
        cells = [[x, y] for x in range(SIZE) for y in range(SIZE)]
        edges = {f"{x},{y}:west": self.edge(key, x, y, "west") for x, y in cells if x}
        edges |= {f"{x},{y}:north": self.edge(key, x, y, "north") for x, y in cells if y}
        self.random.shuffle(cells)
        return {
            "number": key[1],
            "width": SIZE,
            "height": SIZE,
            "entrance": self.cell() if key[1] == 1 else None,
            "edges": edges,
            "wandering": {"chance_in_six": 0},
            "areas": [self.area(number, cells[2 * number : 2 * number + 2]) for number in range(4)],
            "transitions": [self.stairs(position) for position in cells[6:10]],
        }

    def pattern(self):
        dungeon, number = self.pick(LEVELS)
        level = {"dungeon_id": dungeon, "level_number": number}
        return self.pick(
            [
                {"pattern_type": "area_entered", **level, "area_id": f"a{self.random.randrange(4)}"},
                {"pattern_type": "level_entered", **level},
                {"pattern_type": "dungeon_entered", "dungeon_id": dungeon},
                {"pattern_type": "town_entered"},
                {"pattern_type": "item_acquired", "item_id": self.pick([*ITEMS, "idol"])},
                {"pattern_type": "flag_set", "key": self.pick(FLAGS)},
                {"pattern_type": "flag_set", "key": self.pick(FLAGS), "value": self.pick(VALUES)},
            ]
        )

    def location(self):
        dungeon, number = self.pick(LEVELS)
        return {
            "kind": "dungeon",
            "dungeon_id": dungeon,
            "level_number": number,
            "position": self.cell(),
            "facing": "south",
        }

    def referee_command(self, who):
        door = {
            name: self.pick([None, None, True, True, False]) for name in ("open", "wedged", "discovered", "unlocked")
        }
        kind, fields = self.pick(
            [
                ("grant_item", {"character_id": who, "item_id": self.pick(ITEMS), "quantity": self.pick([1, 1, 2])}),
                ("grant_coins", {"character_id": who, "coins": {"gp": self.pick([1, 20])}}),
                ("award_xp", {"character_id": who, "amount": self.pick([0, 35, 900, 9_000])}),
                ("set_flag", {"key": self.pick(FLAGS), "value": self.pick(VALUES)}),
                ("set_flag", {"key": self.pick(FLAGS), "value": self.pick(VALUES)}),
                ("set_door_state", self.pick(self.doors) | door),
                ("advance_time", {"n": self.pick([0, 1, 2]), "unit": self.pick(["round", "turn", "turn", "day"])}),
            ]
        )
        return {"command_type": kind} | fields

    def consequences(self):
        return self.some(lambda: self.referee_command(self.pick(["@party", "@first"])), 2)

    def clause(self):
        return {"pattern": self.pattern(), "conditions": self.some(self.condition, 1)}

    def trigger(self, name):
        trigger = {"id": name, "when": self.pattern(), "conditions": self.some(self.condition, 1)}
        narrative = {"fired": f"{name} fires.", "journal": f"{name} fired."} if self.maybe(0.7) else None
        return trigger | {"repeatable": self.maybe(0.25), "consequences": self.consequences(), "narrative": narrative}

    def objective(self, name):
        hidden = self.maybe(0.4)
        reveal = self.clause() if hidden and self.maybe(0.7) else None
        narrative = {"offer": f"{name} is offered.", "progress": f"{name} is done."}
        return {"id": name, "when": self.clause(), "hidden": hidden, "reveal_when": reveal, "narrative": narrative}

    def quest(self, name):
        return {
            "id": name,
            "name": name,
            "activation": self.clause() if self.maybe(0.7) else None,
            "objectives": [self.objective(f"o{number}") for number in range(self.random.randint(1, 3))],
            "rewards": self.consequences(),
            "completion": self.pick(["all", "any"]),
            "concludes_adventure": self.maybe(0.1),
            "narrative": {"offer": f"{name} is offered.", "completion": f"{name} is complete."},
        }

    def adventure(self):
        levels = {key: self.level(key) for key in LEVELS}
        dungeons = [
            {"id": name, "levels": [levels[key] for key in LEVELS if key[0] == name]} for name in ("deep", "far")
        ]
        return {
            "name": "Anywhere",
            "town": {"name": "Town", "travel_turns": {"deep": self.pick([0, 1, 3])}},
            "dungeons": dungeons,
            "items": [{"item_type": "gear", "id": "idol", "name": "Idol", "cost_gp": 0}],
            "triggers": [self.trigger(f"t{number}") for number in range(8)],
            "quests": [self.quest(f"q{number}") for number in range(3)],
        }

    def command(self, view):
        ids = [member.id for member in view.party]
        member, around = self.pick(view.party), view.surroundings
        who = {"character_id": member.id if self.maybe(0.95) else "nobody"}
        held = [each.item_id for each in member.inventory.items + member.inventory.wielded]
        item = self.pick(held if held and self.maybe(0.8) else [*ITEMS, "idol", "nothing"])
        goods = {"item_ids": [item] * self.pick([0, 1, 1, 2]), "coins": self.pick([{}, {"gp": 3}, {"sp": 2}])}
        ways = [each.direction for each in around.exits] if around else []
        doors = [each.direction for each in around.exits if each.kind == "door"] if around else []
        door = {"direction": self.pick(doors or SIDES)}
        caches = [each.feature_id for each in around.caches] if around else []
        quest = {"quest_id": self.pick(["q0", "q1", "q2", "q9"])}
        objective = quest | {"objective_id": self.pick(["o0", "o1", "o2"])}
        options = [
            (30 if around else 1, "move_party", {"direction": self.pick(ways if ways and self.maybe(0.9) else SIDES)}),
            (12 if doors else 1, "open_door", door),
            (2, "close_door", door),
            (2, "wedge_door", door),
            # osrlib lets an overloaded party take stairs, though by the rules it can't move.
            (
                (12 if around and around.stairs else 1) * all(each.movement_rate for each in view.party),
                "use_stairs",
                {},
            ),
            (1 if around else 15, "enter_dungeon", {"dungeon_id": self.pick(["deep", "deep", "far", "nowhere"])}),
            # osrlib has no way home from a victory.
            ((15 if around and around.at_entrance else 1) * (view.mode != "victory"), "travel_to_town", {}),
            (12 if caches else 2, "take_treasure", {"feature_id": self.pick([*caches, *caches, "pile", "cache0"])}),
            (2, "take_treasure", {"feature_id": self.pick([*caches, "pile"]), "recipient_id": who["character_id"]}),
            (1 if around else 10, "purchase_equipment", who | {"item_ids": [self.pick([*ITEMS, "idol"]), item]}),
            (4, "equip_item", who | {"item_id": item}),
            (2, "unequip_item", who | {"item_id": item}),
            (3, "give_items", who | goods | {"recipient_id": self.pick([*ids, "nobody"])}),
            # No coins: osrlib gives XP for those that are fetched on a later trip.
            (2, "drop_items", who | {"item_ids": [item]}),
            (1, "reorder_party", {"order": self.random.sample(ids, len(ids) - self.maybe(0.2))}),
            (1, "rest", {"kind": self.pick(["turn", "turn", "night"])}),
            (1, "turn_party", {"facing": self.pick(SIDES)}),
            (1, "mark_trigger_fired", {"trigger_id": self.pick(["t0", "own"])}),
            (1, self.pick(["activate_quest", "activate_quest", "complete_quest"]), quest),
            (1, self.pick(["reveal_objective", "complete_objective"]), objective),
            # osrlib 2.0 neither opens nor ends a trip when the party is placed, so it stays within the dungeons.
            (3 * bool(around), "place_party", {"location": self.location()}),
            (12, None, self.referee_command(who["character_id"])),
        ]
        _, kind, fields = self.random.choices(options, [weight for weight, _, _ in options])[0]
        return {"command_type": kind} | fields


def play(seed, length=250):
    """A game, and how it stood in this engine after each of its commands."""
    author = Author(seed)
    party = [hero("fighter", gp=120, str=16), hero("dwarf", gp=90), hero("cleric", gp=60, wis=7), hero("thief", gp=30)]
    party = [each | {"inventory": {"purse": each["inventory"]["purse"]}} for each in party]
    ruleset = {"encumbrance": author.pick(["basic", "basic", "detailed", "none"])}
    game = {"adventure": author.adventure(), "party": party, "ruleset": ruleset, "commands": []}
    scene, trace = Scene(game["adventure"], party, ruleset), []
    for _ in range(length):
        game["commands"].append(author.command(scene.view()))
        rejections = scene.when(game["commands"][-1]).rejections
        trace.append([rejections[0].code if rejections else "ok", standing(scene.view())])
        # From here the SRD slows the party, and osrlib does not.
        if ruleset["encumbrance"] == "basic" and any(each.load > LIGHT_LOAD for each in scene.view().party):
            break
    return game, trace
