"""A random adventure's wiring: conditions, patterns, consequences, triggers and quests."""

from typing import Any, get_args

from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import Cell, LevelKey
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.terms import ROUNDS, Condition, Ending, SaveCategory, Stance, StanceCause
from delvelog.replay.fuzz.generators.choices import Chooser
from delvelog.replay.fuzz.generators.draws import SECRET, SIDES, TEXTS
from delvelog.replay.fuzz.generators.referee import FLAG_VALUES, FLAGS

WiringPart = dict[str, Any]

KEY: WiringPart = {"item_type": "gear", "id": "bone_key", "name": "Bone key"}
CURSE = f"{SECRET}-curse"
DOOR_CHANGES: list[WiringPart] = [
    {"open": True},
    {"open": False},
    {"held_turns": 2},
    {"wizard_lock_level": 1},
    {"unstuck": True},
]


def numbered(prefix: str, parts: list[WiringPart]) -> list[WiringPart]:
    return [{"id": f"{prefix}{number}", **part} for number, part in enumerate(parts)]


class Wirer(Chooser):
    """It names only what has been made so far. Each list holds the fields that name one such thing."""

    def begin(self) -> None:
        self.cells: dict[LevelKey, list[Cell]] = {}
        self.relic_ids: list[str] = []
        self.vermin: list[str] = []
        self.valuable_ids: list[str] = []
        self.companion_ids: list[str] = []
        self.doors: list[WiringPart] = []
        self.areas: list[WiringPart] = []
        self.lairs: list[WiringPart] = []
        self.traps: list[WiringPart] = []
        self.hidden: list[WiringPart] = []
        self.uses: list[WiringPart] = []
        self.has_a_curse = False

    def _one_of(self, field: str, kinds: WiringPart, **among: list[WiringPart]) -> WiringPart:
        """One kind, with its fields. Those `among` are kinds only if there is something for them to name."""
        kinds = kinds | {kind: self.one(parts) for kind, parts in among.items() if parts}
        kind = self.one(list(kinds))
        return {field: kind, **kinds[kind]}

    def _any_or(self, **choices: Any) -> WiringPart:
        return {name: self.one((None, None, *options)) for name, options in choices.items()}

    def _companions(self) -> list[WiringPart]:
        return [{"character_ref": each} for each in self.companion_ids]

    def item_id(self) -> str:
        return self.one((KEY["id"], "torch", *self.valuable_ids[-2:]))

    def way(self, kind: str, position: object) -> WiringPart:
        name, number = key = self.one(list(self.cells))
        landing = {"to_position": self.one(self.cells[key]), "to_facing": self.one(SIDES)}
        return {"kind": kind, "position": position, "to_dungeon_id": name, "to_level_number": number} | landing

    def monster_id(self) -> str:
        return self.one(srd().monsters if self.chance(0.5) else self.vermin)

    def magic_item_id(self) -> str:
        return self.one(self.relic_ids if self.chance(0.4) and self.relic_ids else list(srd().magic_items))

    def band(self) -> WiringPart:
        number: WiringPart = {"count_dice": "1d6"} if self.chance(0.5) else {"count_fixed": self.randint(1, 3)}
        return {"template_id": self.monster_id()} | number

    def effect(self) -> WiringPart:
        effects: list[WiringPart] = [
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
            {"modifier": self.modifier()},
        ]
        save = {"category": self.one(get_args(SaveCategory)), "on_save": self.one(("negates", "half"))}
        effect = self.one(effects) | self.one(effects) | {"save": self.one((None, save))}
        self.has_a_curse |= "modifier" in effect
        return effect

    def modifier(self) -> WiringPart:
        kind, value = self.one((("attack_bonus", -2), ("ac_bonus", 1), ("save_bonus", -1), ("strength_set", 3)))
        duration = {"duration_unit": "turn", "duration_dice": "1d4"} if self.chance(0.5) else {}
        return {"id": CURSE, "label": "Aching", "modifiers": [{"kind": kind, "value": value}], "curse": True} | duration

    def narrative(self) -> WiringPart:
        told = ("refusal", "success", "offer", "progress", "completion", "failure", "journal", "speaker")
        return {beat: self.one(TEXTS) for beat in told if self.chance(0.3)} | {"fired": SECRET, "guidance": SECRET}

    def flag(self) -> WiringPart:
        return {"key": self.one(FLAGS), "value": self.one(FLAG_VALUES)}

    def requirement(self, *, may_consume: bool = False, may_nest: bool = True) -> WiringPart:
        if may_nest and self.chance(0.1):
            alternatives = self.several(2, lambda: self.requirement(may_nest=False), least=1)
            return {"condition_type": "any_of", "conditions": alternatives, "negate": self.chance(0.2)}
        kinds: WiringPart = {
            "has_item": {"item_id": self.item_id(), "consumes": may_consume and self.chance(0.5)},
            "flag_equals": self.flag(),
            "effect_active": {"kind": self.one(("light", CURSE))},
            "flag_at_least": {"key": self.one(FLAGS), "value": self.randint(1, 3)},
            "time_of_day": {"period": self.one(("day", "night"))},
            "party_coin": {"value_cp": self.one((1, 50_000))},
            "member": self.one([{"min_level": 1}, {"class_id": "thief"}, *self._companions()]),
        }
        condition = self._one_of(
            "condition_type",
            kinds,
            keyed_group=[each | {"state": state} for each in self.lairs for state in ("present", "calm", "gone")],
            trap_state=[each | {"state": state} for each in self.traps for state in ("sprung", "found", "removed")],
        )
        return condition | {"negate": not condition.get("consumes") and self.chance(0.3)}

    def gate(self) -> WiringPart:
        needs = self.several(2, lambda: self.requirement(may_consume=True), least=1)
        gate = {"conditions": needs} if len(needs) > 1 else {"condition": needs[0]}
        return {**gate, "narrative": self.maybe(0.5, self.narrative)}

    def use(self) -> WiringPart:
        items = self.several(1, lambda: {"item_id": self.item_id()})
        return {
            "label": self.one(("Pull it", "Ask the way")),
            "turns": self.one((0, 0, 1, 7)),
            "shown_when": self.several(1, self.requirement),
            "requires": self.maybe(0.2, self.gate),
            "price": self.maybe(0.4, lambda: {"value_cp": self.one((0, 17, 20_000)), "items": items}),
            "narrative": self.maybe(0.5, self.narrative),
        }

    def pattern(self) -> WiringPart:
        name, number = self.one(list(self.cells))
        met = self._any_or(template_id=self.vermin[:1])
        who = self._any_or(character_ref=self.companion_ids)
        kinds: WiringPart = {
            "level_entered": {"dungeon_id": name, "level_number": number},
            "dungeon_entered": {"dungeon_id": name},
            "town_entered": {},
            "item_acquired": {"item_id": self.one((self.item_id(), self.magic_item_id()))},
            "monster_defeated": {"template_id": self.one(self.vermin)} | self._any_or(outcome=("slain", "routed")),
            "flag_set": {"key": self.one(FLAGS)} if self.chance(0.6) else self.flag(),
            "dawn_dusk": {"moment": self.one(("dawn", "dusk"))},
            "time_elapsed": {"turns": self.one((2, 40)), "repeats": self.chance(0.3)} | self._any_or(since_flag=FLAGS),
            "encounter_started": met,
            "encounter_ended": met | self._any_or(outcome=[self.one(get_args(Ending))]),
            "parley_answered": met | self._any_or(stance=["friendly"]),
            "stance_changed": met | self._any_or(cause=[self.one(get_args(StanceCause))]),
            "member_joined": who,
            "member_left": who,
            "member_died": who,
        }
        # What the party does by choice is waited for more often than the rest.
        sold = [{"item_id": each} for each in self.valuable_ids]
        is_chosen = (self.areas or self.uses) and self.chance(0.35)
        among = {"area_entered": self.areas, "feature_used": self.uses, "treasure_sold": [] if is_chosen else sold}
        return self._one_of("pattern_type", {} if is_chosen else kinds, **among)

    def consequence(self) -> WiringPart:
        selector = self.one(("@party", "@first", "@actor", *self.companion_ids))
        who, given = {"character_id": selector}, {"character_id": None if self.chance(0.15) else selector}
        name, number = key = self.one(list(self.cells))
        spot = {"dungeon_id": name, "level_number": number, "position": self.one(self.cells[key]), "facing": "east"}
        home = {"location": {"kind": "town"}, "ends_expedition": self.one((None, True, False))}
        span: WiringPart = {"n_dice": "1d4"} if self.chance(0.3) else {"n": self.randint(0, 3)}
        door = self.one(DOOR_CHANGES)
        kinds: WiringPart = {
            "grant_item": given | {"item_id": self.one((KEY["id"], "torch", self.magic_item_id()))},
            "take_item": {
                "character_id": self.one(("@carrier", "@party")),
                "item_id": self.one((self.item_id(), *self.relic_ids)),
            },
            "take_coins": who | self.one(({"coins": {"gp": 5}}, {"value_cp": 125})),
            "end_encounter": {"resolve_area": self.chance(0.5)} | self._any_or(outcome=("parley", "departed")),
            "grant_coins": given | self.one(({"coins": {"gp": 25}}, {"coins_dice": "2d6", "denomination": "pp"})),
            "grant_valuable": given | {"value_gp": self.one((20, None))},
            "award_xp": who | {"amount": 300},
            "set_flag": self.flag(),
            "increment_flag": {"key": self.one(FLAGS)},
            "roll_flag": {"key": self.one(FLAGS), "expression": "1d3"},
            "spawn_monsters": self.band() | {"distance_feet": 20} | self.temper(),
            "spawn_npc_party": {"party_kind": "basic", "distance_feet": 30},
            "place_party": home if self.chance(0.3) else {"location": {"kind": "dungeon", **spot}},
            "advance_time": span | {"unit": self.one(list(ROUNDS))},
            "damage_member": who | {"amount_dice": "1d6", "destructive": self.chance(0.3)},
            "heal_member": who | {"amount": 2},
            "apply_hazard": {"character_ids": [selector]},
            "check_loyalty": {"member_id": "@retainers"},
        }
        command = self._one_of(
            "command_type",
            kinds,
            set_door_state=[each | door for each in self.doors],
            set_trap_state=[each | {"witnessed": self.chance(0.5)} for each in self.traps[-3:]],
            set_hidden_state=[each | {"found": found} for each in self.hidden for found in (True, False)],
            resolve_area=self.lairs,
            lift_modifier=[{"character_ids": [selector], "modifier_id": CURSE}] * self.has_a_curse,
            join_party=self._companions(),
            leave_party=self._companions(),
        )
        match command["command_type"]:
            case "apply_hazard":
                return command | {"effect": self.effect(), "text": self.one(TEXTS)}
            case "set_trap_state":
                return command | {"state": self.one(get_args(cmd.TrapSetting))}
        return command

    def temper(self) -> WiringPart:
        """How monsters take to the party."""
        stance = self.maybe(0.4, lambda: self.one(get_args(Stance)))
        is_fixed = stance is not None and self.chance(0.3)
        return {"stance": stance, "stance_fixed": is_fixed, "aware": self.chance(0.2), "party_aware": self.chance(0.2)}

    def trigger(self) -> WiringPart:
        return {
            "when": self.pattern(),
            "conditions": self.several(1, self.requirement),
            "repeatable": self.chance(0.3),
            "chance_in_six": self.maybe(0.1, lambda: 3),
            "name": SECRET,
            "consequences": self.several(3, self.consequence),
            "narrative": self.maybe(0.7, self.narrative),
        }

    def clause(self) -> WiringPart:
        return {"pattern": self.pattern(), "conditions": [self.requirement()] if self.chance(0.3) else []}

    def objective(self) -> WiringPart:
        hiding = {"hidden": True, "reveal_when": self.maybe(0.7, self.clause)} if self.chance(0.4) else {}
        return {"when": self.clause(), "narrative": self.maybe(0.5, self.narrative), **hiding}

    def quest(self) -> WiringPart:
        objectives = self.several(3, self.objective, least=1)
        return {
            "name": self.one(("The errand", "The oath")),
            "objectives": numbered("goal-", objectives),
            "activation": self.maybe(0.5, self.clause),
            "failure": self.maybe(0.3, self.clause),
            "wins_on": self.one(("completion", "return")),
            "rewards": self.several(2, self.consequence),
            "completion": self.one(("all", "all", "any")),
            "concludes_adventure": self.chance(0.2),
            "narrative": self.maybe(0.5, self.narrative),
        }
