"""A spell as osrlib writes it, and its reading as a row. What a power can't express goes into its `ruling`."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from delvelog.domain.base.dialects import DocumentReader, Fields
from delvelog.domain.base.spelling import SLIP, nearest
from delvelog.domain.base.values import Id, Ids, Terse
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.osrlib.classes import SPELL_LISTS
from delvelog.domain.content.rows.figures import Feet
from delvelog.domain.content.rows.powers import Lasting
from delvelog.domain.content.rows.traits import RESISTANCES, SAVE_TRAITS, Trait
from delvelog.domain.content.templates import Modifier, Params, Small
from delvelog.domain.content.terms import Condition, SaveCategory, TimeUnit
from delvelog.domain.content.vocabulary import lastings_of

_DOES = {"damage": "harm", "restore_life": "revive", "condition": "lay", "modifiers": "lay", "attach_only": "lay"}
# The params that say whom it touches.
_ONLY = {"person_gate": "person", "undead_only": "undead", "arcane_caster_only": "arcane"}
# The modifiers that are one trait, with its sign.
PLAIN_MODIFIERS: dict[str, tuple[Trait, int]] = {
    "attack_bonus": ("attack", 1),
    "damage_bonus": ("damage", 1),
    "morale_bonus": ("morale", 1),
    "save_bonus": ("save", 1),
    "ac_bonus": ("ac", 1),
    "attack_penalty_of_attackers": ("ac", -1),
}
# The modifiers that are a mark, when they have these figures.
_MARKS = {
    ("missile_immunity_nonmagical", 0, None): "missile_proof",
    ("ac_set", 4, None): "shield",
    ("ac_set_vs_missile", 2, None): "shield",
    ("weapon_damage_dice_bonus", 0, "1d6"): "striking",
}
# Params that a power follows when they have these figures.
_USUAL = {
    "auto_hit": True, "touch_attack": True, "missiles_base": 1, "missiles_per_levels": 5, "missiles_step": 2,
    "indefinite": True, "permanent": True, "broken_by_attack_or_cast": True, "includes_caster": True,
    "survival_pct_per_level": 5, "days_per_level_above": 7, "attacks_multiplier": 2, "movement_multiplier": 2,
    "tick": "charm_resave", "expiry": "death",
}  # fmt: skip
_READ = (
    *_ONLY, "dice", "dice_per_level", "element", "destructive", "destroy_equipment", "excludes_undead", "effect_kind",
    "excludes_hd_4_plus", "hd_bonus_required", "hd_count", "duration_dice", "duration_unit", "images_dice",
)  # fmt: skip


class Duration(Terse):
    kind: Id
    amount: Small | None = None
    dice: str | None = None
    unit: TimeUnit | None = None
    per_level: Small = 0
    concentration_cap_amount: Small | None = None
    concentration_cap_unit: TimeUnit | None = None


class Range(Terse):
    kind: Id
    feet: Feet | None = None
    per_level_feet: Small | None = None


class Targeting(Terse):
    mode: Literal["self", "single", "up_to_n", "hd_budget", "area", "gaze"]
    count: Small | None = None
    count_dice: str | None = None
    hd_budget_dice: str | None = None
    hd_cap: Small | None = None
    hd_min: Small | None = None
    shape: str | None = None
    dimensions: dict[str, Feet] = {}
    creatures_only: bool = False


class SpellSave(Terse):
    category: SaveCategory
    modifier: Modifier = 0
    on_save: Literal["negates", "half"] = "negates"


class SpellModifier(Terse):
    kind: Id
    value: Modifier = 0
    dice: str | None = None
    element: str | None = None
    versus_other_alignment: bool = False
    save_categories: tuple[SaveCategory, ...] = ()
    melee_only: bool = False
    from_item: bool = False


class SpellEffect(Terse):
    kind: Literal["damage", "heal", "cure", "condition", "modifiers", "attach_only", "kill", "restore_life", "dispel"]
    condition: Condition | None = None
    cures_conditions: tuple[Condition, ...] = ()
    cures_effect_kinds: Ids = ()
    modifiers: Annotated[tuple[SpellModifier, ...], Meta(max_length=20)] = ()
    params: Annotated[Params, Meta(max_length=50)] = {}


class SpellMode(Terse):
    key: Id
    display_name: str = ""
    targeting: Targeting | None = None
    save: SpellSave | None = None
    effect: SpellEffect | None = None
    manual: bool = False
    manual_target: str | None = None
    prose: str = ""


class SpellForm(Terse, kw_only=True):
    """A spell's reverse has its own duration and range only where they differ."""

    name: Id
    modes: Annotated[tuple[SpellMode, ...], Meta(min_length=1, max_length=20)]
    prose: str = ""
    duration: str | None = None
    duration_spec: Duration | None = None
    range: str | None = None
    range_spec: Range | None = None


class SpellTemplate(SpellForm, kw_only=True):
    id: Id
    spell_list: Id
    level: Small
    intro: str = ""
    reversed_form: SpellForm | None = None
    conjured_monsters: tuple[Any, ...] = ()
    conjured_monster_ids: Ids = ()
    overrides_applied: tuple[str, ...] = ()


def spell_row(fields: Fields, reader: DocumentReader) -> Fields:
    if "tradition" in fields or not isinstance(fields.get("modes"), list):
        return fields
    spell = reader.read(fields, SpellTemplate)
    reverse = spell.reversed_form
    return {
        "id": spell.id,
        "name": spell.name,
        "tradition": SPELL_LISTS.get(spell.spell_list, "divine"),
        "spell_list": None if spell.spell_list in SPELL_LISTS else spell.spell_list,
        "level": spell.level,
        "modes": _modes(spell, spell, reader),
        "reversed_name": reverse.name if reverse else None,
        "reversed_modes": _modes(spell, reverse, reader.at(".reversed_form")) if reverse else {},
    }


def _modes(spell: SpellTemplate, form: SpellForm, reader: DocumentReader) -> Fields:
    modes = {}
    for index, mode in enumerate(form.modes):
        if mode.manual or not (mode.effect and mode.targeting):
            modes[mode.key] = {"ruling": (mode.prose or spell.intro)[:20_000] or None}
        else:
            modes[mode.key] = _Mode(spell, form, mode, reader.at(f".modes[{index}]")).power()
    return modes


class _Mode:
    def __init__(self, spell: SpellTemplate, form: SpellForm, mode: SpellMode, reader: DocumentReader) -> None:
        assert mode.effect and mode.targeting
        self.spell_id, self.mode, self.reader = spell.id, mode, reader
        self.effect, self.params, self.targeting = mode.effect, dict(mode.effect.params), mode.targeting
        self.duration, self.range = form.duration_spec or spell.duration_spec, form.range_spec or spell.range_spec
        self.unsettled: list[str] = []

    def power(self) -> Fields:
        power = self._doing()
        saved, harms = self.mode.save, power["does"] in ("harm", "kill")
        power["hostile"] = harms or self._is_baneful(power)
        power |= self._aim(power) | self._subjects()
        if saved and power["does"] != "cure":
            halves = saved.on_save == "half" and power["does"] == "harm"
            power |= {"save": saved.category, "save_bonus": saved.modifier, "half": halves}
        if harms:
            power["destroys"] = bool(self.params.get("destructive") or self.params.get("destroy_equipment"))
        for name, value in self.params.items():
            if name not in _READ and _USUAL.get(name) != value:
                if name not in _USUAL and (meant := nearest(name, [*_READ, *_USUAL], SLIP + 0.05)):
                    raise self.reader.fault(f"the param {name!r} looks like a slip for {meant!r}")
                self.unsettled.append(f"{name} {value}")
        if self.unsettled:
            power["ruling"] = f"the engine leaves out: {', '.join(self.unsettled)}. {self.mode.prose}"[:20_000]
        return power

    def _is_baneful(self, power: Fields) -> bool:
        hinders = any(value < 0 for value in power.get("lasting", {}).get("traits", {}).values())
        return power["does"] == "lay" and bool(
            self.mode.save or hinders or self.effect.condition not in (None, "invisible")
        )

    def _doing(self) -> Fields:
        effect, params = self.effect, self.params
        power: Fields = {"does": _DOES.get(effect.kind, effect.kind), "element": params.get("element")}
        if effect.kind == "damage" and "dice_per_level" in params:
            return power | {"dice": params["dice_per_level"], "per_level": True}
        if effect.kind in ("damage", "heal"):
            return power | {"dice": params.get("dice")}
        if effect.kind == "cure":
            return power | {"names": effect.cures_conditions + effect.cures_effect_kinds}
        if effect.kind == "kill" and params.get("permanent"):
            return power | {"element": "disintegration"}
        return power | {"lasting": self._lasting()} if power["does"] == "lay" else power

    def _lasting(self) -> Fields:
        params, kind = self.params, str(self.params.get("effect_kind", self.spell_id))
        traits = self._traits()
        if self.effect.kind == "attach_only":
            like = next((each for each in lastings_of(srd()) if each.kind == kind), Lasting(kind))
            traits.update(like.traits.items())
            if not like.traits:
                self.unsettled.append(f"what {kind} does")
            for trait, figure in (("light", "radius_feet"), ("infravision", "range_feet"), ("speed", "rate_feet")):
                if trait in traits and figure in params:
                    traits[trait] = params.pop(figure)
        lasting = {"kind": kind, "condition": self.effect.condition, "traits": traits} | self._length()
        if params.get("tick") == "charm_resave":
            lasting |= {"shake_off": "spells", "by_intelligence": True}
        return lasting | {"fatal": params.get("expiry") == "death", "copies": params.get("images_dice", "1")}

    def _traits(self) -> Fields:
        traits: Fields = {}
        for each in self.effect.modifiers:
            if mark := _MARKS.get((each.kind, each.value, each.dice)):
                traits[mark] = 1
            elif each.versus_other_alignment and abs(each.value) == 1:
                traits["ward"] = 1
            elif each.element in RESISTANCES and each.kind in ("save_bonus", "damage_reduction_per_die"):
                traits[RESISTANCES[each.element]] = 1 if each.value > 0 else -1
            elif each.kind == "save_bonus" and each.save_categories and not each.element:
                traits |= {SAVE_TRAITS[category]: each.value for category in each.save_categories}
            elif each.kind in PLAIN_MODIFIERS and not (each.element or each.versus_other_alignment or each.melee_only):
                name, sign = PLAIN_MODIFIERS[each.kind]
                traits[name] = traits.get(name, 0) + sign * each.value
            elif each.kind not in PLAIN_MODIFIERS and (meant := nearest(each.kind, PLAIN_MODIFIERS, SLIP + 0.05)):
                raise self.reader.fault(f"the modifier {each.kind!r} looks like a slip for {meant!r}")
            else:
                self.unsettled.append(f"{each.kind} {each.dice or each.value}")
        return {name: value for name, value in traits.items() if value}

    def _length(self) -> Fields:
        duration = self.duration
        if "duration_dice" in self.params:
            return {"lasts": self.params["duration_dice"], "unit": self.params.get("duration_unit", "turn")}
        if not duration or duration.kind == "permanent" or self.params.keys() & {"permanent", "indefinite"}:
            return {}
        if duration.kind != "fixed":
            self.unsettled.append(f"when it ends ({duration.kind})")
            return {}
        lasts = duration.dice or (str(duration.amount) if duration.amount else None)
        return {"lasts": lasts, "per_level": duration.per_level, "unit": duration.unit or "turn"}

    def _aim(self, power: Fields) -> Fields:
        targeting, feet = self.targeting, self.range or Range("touch")
        span = max((size * (2 if "radius" in name else 1) for name, size in targeting.dimensions.items()), default=0)
        aim = {"range": feet.feet or 0, "range_per_level": feet.per_level_feet or 0}
        if targeting.mode == "self":
            return {}
        if "missiles_base" in self.params:
            return aim | {"reach": "each"}
        if targeting.mode == "up_to_n":
            return aim | {"reach": "many", "count": targeting.count_dice or str(targeting.count or 1)}
        if targeting.mode == "hd_budget":
            return aim | {"reach": "many", "budget": targeting.hd_budget_dice}
        if targeting.mode == "area":
            from_user = targeting.shape == "cone" or not feet.feet
            return aim | {"reach": "area", "span": span, "from_user": from_user, "range": feet.feet or span}
        lights = power.get("lasting", {}).get("traits", {}).keys() & {"light", "darkness"}
        placed = (lights or self.effect.cures_effect_kinds) and not targeting.creatures_only
        return aim | {"reach": "place" if placed and not power["hostile"] else "one"}

    def _subjects(self) -> Fields:
        params, least, most = self.params, self.targeting.hd_min, self.targeting.hd_cap
        subjects: Fields = {
            "only": [kind for name, kind in _ONLY.items() if params.get(name)],
            "never": ["undead"] if params.get("excludes_undead") else [],
            "least": 2 * (least or 0),
            "most": most and 2 * most + (not params.get("excludes_hd_4_plus")),
        }
        if params.get("hd_bonus_required") and isinstance(count := params.get("hd_count"), int):
            subjects |= {"least": 2 * count + 1, "most": 2 * count + 1}
        return subjects
