"""Every state of a tiny game, a step at a time. It shares no code with the explorer."""

import json
import re
from collections import Counter, defaultdict

import msgspec

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import STEPS, edge_at
from delvelog.domain.game import Game
from delvelog.domain.loader import start_command
from delvelog.domain.rules.play import Refusal
from delvelog.domain.state import clone, opening

HERO = "character-0001"
# More of an item than any tiny game can need.
PLENTY = 8
FRIENDLY, NO_SURPRISE, QUIET = {"reaction": 6}, {"surprise": 6}, {"wandering": 6}


def party(picks_locks=True):
    hero = msgspec.to_builtins(delvelog.create_character("Hild", "thief" if picks_locks else "fighter", seed=1))
    goods = [("iron_spikes", 1_000), ("torch", 1_000), ("tinder_box", 1), ("thieves_tools", 1)]
    items = [{"template": item_id, "quantity": count} for item_id, count in goods]
    return [hero | {"max_hp": 500, "current_hp": 500, "inventory": {"items": items}}]


class Exhaustive:
    def __init__(self, document, picks_locks):
        self.picks_locks = picks_locks
        text = json.dumps(document)
        self.has_chutes, self.has_light = '"chute"' in text, '"effect_active"' in text
        self.minds_monsters = '"monster_defeated"' in text
        self.items = [each["id"] for each in document["items"]]
        conditions = json.dumps([document["triggers"], document["quests"]])
        taken = re.findall(r'"take_item", "character_id": "@\w+", "item_id": "(\w+)"', conditions)
        self.tested = [each for each in self.items if f'"has_item", "item_id": "{each}"' in conditions or each in taken]
        start = start_command("tiny", document, party(picks_locks), 0)
        game = Game(opening(start))
        game.play(start)
        self.first = game.state

    def bars(self, door):
        return door.requires or (door.locked and not self.picks_locks)

    def key(self, state):
        pack = state.party[HERO].inventory
        levels = []
        for name, level in sorted(state.levels.items()):
            gated = {edge: door for edge, door in state.world.floors[name].doors.items() if self.bars(door)}
            doors = [(edge, each.open, each.wedged, each.swings) for edge, each in level.doors.items() if edge in gated]
            piles = [
                (cell, lot.item_id, min(PLENTY, lot.quantity))
                for cell, pile in level.piles.items()
                for lot in pile.items
                if lot.item_id in self.items
            ]
            cleared = [area for area, notes in level.area_notes.items() if "cleared" in notes]
            doors = [each for each in doors if each[1:] != (None, False, False)]
            levels += [(name, each) for each in (*doors, *piles, *cleared, *level.emptied, *level.traps)]
        quests = [(name, each.completed, frozenset(each.done)) for name, each in state.quests.items()]
        once = [each.id for each in state.world.adventure.triggers if not each.repeatable and each.id in state.fired]
        place = (state.level, state.cell) if state.mode == "exploring" else state.mode
        counts = tuple(min(PLENTY, pack.count(each)) for each in self.items)
        return place, counts, frozenset(state.flags.items()), frozenset(quests), tuple(once), frozenset(levels)

    def deeds(self, state):
        """Each is some commands, and whether it is a player's own slip, such as dropping the key."""
        if state.mode == "town":
            yield [cmd.EnterDungeon("d")], False
            return
        yield [cmd.UseStairs()], False
        yield [cmd.TravelToTown()], False
        if self.minds_monsters:  # those that were left calm
            yield [cmd.Approach()], False
        for side in STEPS:
            move, door = cmd.MoveParty(side), state.floor.doors.get(edge_at(state.cell, side))
            if not door:
                yield [move], False
                continue
            luck = cmd.SetDoorState(*state.level, *state.cell, side, discovered=True, unlocked=self.picks_locks or None)
            opens = cmd.ForceDoor(side, HERO) if door.stuck else cmd.OpenDoor(side)
            yield [luck, move], False
            if self.bars(door):
                yield [luck, opens], False
                yield [luck, cmd.WedgeDoor(side)], False
            else:
                shut = cmd.SetDoorState(*state.level, *state.cell, side, open=False)
                yield [luck, shut, opens], False
                yield [luck, shut, opens, move], False
        for feature in state.floor.features_at(state.cell):
            yield [cmd.Interact(HERO, feature.id) if feature.kind == "custom" else cmd.TakeTreasure(feature.id)], False
        for item_id in self.items:
            if count := state.party[HERO].inventory.count(item_id):
                yield [cmd.DropItems(HERO, (item_id,)), cmd.TakeTreasure("pile")], True
                if item_id in self.tested:
                    yield [cmd.DropItems(HERO, (item_id,) * min(count, 1_000))], True
        yield [cmd.TakeTreasure("pile")], True

    def play(self, state, commands, falls, lit, parting, seen):
        """`seen` counts the traps' dice and the fights."""

        def die(stream, n, sides):
            if stream == "trap":
                seen["traps"] += 1
                return 1 if seen["traps"] <= falls else 6
            return {**FRIENDLY, **NO_SURPRISE, **QUIET}.get(stream, 1)

        game = Game(clone(state), die)
        if self.has_light:
            game.execute(cmd.ExtinguishSource(HERO))
        if lit:
            game.execute(cmd.LightSource(HERO, "torch"))
        stood = state.level, state.cell
        for command in commands:
            if (game.state.level, game.state.cell) != stood:
                break
            try:
                game.play_all([command])
            except Refusal:
                return None
            for fights in range(21):
                if game.state.encounter:
                    seen["fights"] += 1
                    game.execute(parting if fights < 20 else cmd.EndEncounter())
        return game.state

    def after(self, state):
        partings = [cmd.EndEncounter(defeated=True), *([cmd.Evade(stay=True), cmd.Evade()] * self.minds_monsters)]
        for commands, is_slip in self.deeds(state):
            for lit in (False, True) if self.has_light else (False,):
                for parting in partings:
                    seen = Counter()
                    for falls in range(4 if self.has_chutes else 1):
                        seen["traps"] = 0
                        if result := self.play(state, commands, falls, lit, parting, seen):
                            yield result, is_slip
                        if seen["traps"] <= falls:  # no trap is left that could spring
                            break
                    if not seen["fights"]:  # the other partings would give the same
                        break

    def verdict(self, most=3_000):
        """Whether it can be won, and whether it has a dead end. None if it has more states than `most`."""
        first = self.key(self.first)
        states, forward, backward = {first: self.first}, defaultdict(set), defaultdict(set)
        pending, won = [first], set()
        while pending:
            if len(states) > most:
                return None
            here = pending.pop()
            if states[here].mode == "victory":
                won.add(here)
                continue
            for state, is_slip in self.after(states[here]):
                there = self.key(state)
                backward[there].add(here)
                if not is_slip:
                    forward[here].add(there)
                if there not in states:
                    states[there] = state
                    pending.append(there)
        hopeful = closure(won, backward)
        return first in hopeful, first in hopeful and not closure({first}, forward) <= hopeful


def closure(first, links):
    found, pending = set(first), list(first)
    while pending:
        fresh = links[pending.pop()] - found
        found |= fresh
        pending += fresh
    return found
