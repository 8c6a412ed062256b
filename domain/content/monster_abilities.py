"""An adventure's own monster gets, from its tags, the powers that the catalog's monsters have."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from delvelog.domain.base.dice import parse_dice
from delvelog.domain.base.errors import InputError
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.rows.monster_powers import MonsterPowers, Special
from delvelog.domain.content.rows.powers import Lasting, Power
from delvelog.domain.content.rows.traits import Trait
from delvelog.domain.content.templates import Modifier, MonsterAbility, MonsterAttack, MonsterTemplate, Small
from delvelog.domain.content.terms import SaveCategory, TimeUnit
from delvelog.domain.content.vocabulary import Vocabulary

Few = Annotated[int, Meta(ge=1, le=100)]
# Tags that ask for nothing more than the monster's other figures already say.
PLAIN = ("undead", "uses_fire", "immunity", "damage_reduction", "return_from_death", "fire_and_acid", "infravision")
# Params of osrlib's monsters that change nothing here.
_DESCRIPTIVE = (
    "shape", "alternate", "width_feet", "mouth_width_feet", "end_width_feet", "height_feet", "while_alive",
    "attacks_others",
)  # fmt: skip
# The values that do something, for the params whose value an author may make up.
_MEANINGFUL = {"outcome": ("death",), "kind": ("mummy_rot",)}


class Figures(Struct, frozen=True):
    """The params that osrlib's monsters use. Others are left to the referee, unless they look like slips."""

    onset_amount: Small | None = None
    onset_dice: str | None = None
    onset_unit: TimeUnit = "turn"
    save_modifier: Modifier = 0
    duration: str | Small = "2d4"
    unit: TimeUnit = "turn"
    unaffected: tuple[str, ...] = ()
    levels: Few = 1
    xp_policy: Literal["halfway", "level_minimum"] = "level_minimum"
    vector: Literal["touch", "gaze", "breath"] = "touch"
    kind: str = ""
    damage: str | Small = "current_hp"
    element: str | None = None
    outcome: str | None = None
    save: SaveCategory = "breath"
    save_effect: Literal["half", "negates"] = "half"
    targeting: Literal["area", "single"] = "area"
    length_feet: Small = 60
    range_feet: Small | None = None
    diameter_feet: Small | None = None
    uses_per_day: Small | None = None
    per_round_chance_in_six: Annotated[int, Meta(ge=1, le=6)] | None = None
    per_round: Few = 1
    delay_rounds: Small = 0
    blocked_by: tuple[str, ...] = ()
    revive: str | None = None
    spells: Annotated[tuple[Few, ...], Meta(max_length=6)] = (1,)


@cache
def _patterns() -> dict[str, Special]:
    """Each power as the last monster in the catalog has it, by its tag and by the attack effect that carries it."""
    specials = [
        special for powers in srd().monster_powers.values() for special in powers.specials if special.when != "struck"
    ]
    by_effect = {each.on: each for each in specials if each.when == "hit" and each.on and each.natural is each.margin}
    typical = {
        "charm": "harpy",
        "disease": "giant_rat",
        "swallow_whole": "purple_worm",
        "constriction": "rock_python",
        "blood_sucking": "stirge",
    }
    chosen = {
        name: next(s for s in srd().monster_powers[kind].specials if s.name == name) for name, kind in typical.items()
    }
    return (
        by_effect
        | {each.name: each for each in specials}
        | chosen
        | {"mummy_rot": srd().monster_powers["mummy"].specials[0]}
    )


def powers_from_abilities(template: MonsterTemplate) -> MonsterPowers:
    """Raises `InputError` for params that make no sense."""
    attacks = [attack for routine in template.attacks for attack in routine.attacks]
    carriers = {name for attack in attacks for name in (attack.name, *attack.effects)}
    specials: list[Special] = []
    traits: dict[Trait, int] = {}
    spells: tuple[int, ...] = ()
    unsettled = []
    for ability in _abilities(template):
        figures = _figures(ability)
        if ability.tag == "regeneration":
            traits |= {"regenerates": figures.per_round, "regeneration_delay": figures.delay_rounds}
            traits |= {"scars": int(bool(figures.blocked_by)), "revives": int(bool(figures.revive))}
        elif ability.tag == "spells":
            spells = figures.spells
        elif special := _special(ability.tag, figures):
            on = ability.tag if ability.tag in carriers else special.on if special.on in carriers else None
            specials.append(replace(special, on=on) if special.when == "hit" else special)
        elif not any(word in ability.tag for word in PLAIN):
            unsettled.append(ability.in_words)
            continue
        if unread := _unread_params(ability):
            unsettled.append(f"{ability.name or ability.tag}: the engine leaves out {unread}. {ability.prose or ''}")
    for routine in template.attacks:
        if routine.use == "situational":
            unsettled.append(f"When it can, it attacks with: {', '.join(each.name for each in routine.attacks)}")
    for attack in attacks:
        if unread := _unread_fields(attack):
            unsettled.append(f"{attack.name}: the engine leaves out {unread}.")
    base = _base_powers(template)
    replaced = {each.name for each in specials}
    return replace(
        base,
        id=template.id,
        specials=(*(each for each in base.specials if each.name not in replaced), *specials),
        traits=base.traits | traits,
        kinds=base.kinds + (("regenerating",) if traits else ()),
        spells=spells or base.spells,
        missiles=base.missiles | {each.name: each.range_feet for each in attacks if each.range_feet},
        unsettled=tuple(unsettled),
        hates=("anyone",) if template.always_attacks else base.hates,
    )


def _base_powers(template: MonsterTemplate) -> MonsterPowers:
    return srd().monster_powers.get(template.base or "", MonsterPowers())


def _unread_fields(attack: MonsterAttack) -> str:
    supply = attack.supply.total if attack.supply else None
    fields = {"small_missile": attack.small_missile or None, "target_ac": attack.target_ac, "supply": supply}
    return ", ".join(f"{name} {value}" for name, value in fields.items() if value is not None)


def _unread_params(ability: MonsterAbility) -> str:
    read = (*Figures.__struct_fields__, *_DESCRIPTIVE) if ability.tag in _FIGURED else ()
    return ", ".join(f"{name} {value}" for name, value in ability.params.items() if name not in read)


def misspellings(template: MonsterTemplate, path: str) -> Faults:
    """Names that would do nothing, and are very like ones that would. A `manual` ability's tag is the author's own."""
    faults, words = Faults(), _words()
    own = {ability.tag for ability in template.abilities if ability.manual}
    faults.unless_spelt(template.categories, _tags(), f"{path}.categories")
    faults.unless_spelt(template.defenses.energy, words.elements, f"{path}.defenses.energy")
    for index, reduction in enumerate(template.defenses.reductions):
        faults.unless_spelt(reduction.keys, words.elements, f"{path}.defenses.reductions[{index}].keys")
    for index, ability in enumerate(template.abilities):
        place = f"{path}.abilities[{index}]"
        faults.unless_spelt([] if ability.manual else [ability.tag], _tags(), f"{place}.tag")
        if ability.tag in _FIGURED:
            faults.unless_spelt(ability.params, (*Figures.__struct_fields__, *_DESCRIPTIVE), f"{place}.params")
            kinds = words.kinds | {"larger_than_ogre"}
            meaningful = {"element": words.elements, "blocked_by": words.elements, "unaffected": kinds, **_MEANINGFUL}
            for name, known in meaningful.items():
                given = ability.params.get(name, ())
                values = map(str, given if isinstance(given, tuple) else [given])
                faults.unless_spelt(values, known, f"{place}.params.{name}")
    for index, routine in enumerate(template.attacks):
        for position, attack in enumerate(routine.attacks):
            effects = (effect for effect in attack.effects if effect not in own)
            faults.unless_spelt(effects, _tags(), f"{path}.attacks[{index}].attacks[{position}].effects")
    return faults


@cache
def _words() -> Vocabulary:
    return Vocabulary(srd())


@cache
def _tags() -> frozenset[str]:
    monsters = srd().monsters.values()
    effects = (attack.effects for each in monsters for routine in each.routines for attack in routine)
    return frozenset((*_patterns(), *_FIGURED, *PLAIN)).union(*effects, *(each.tags for each in monsters))


def _abilities(template: MonsterTemplate) -> Iterator[MonsterAbility]:
    """An attack's effect that no ability spells out stands for the usual one of its name."""
    yield from template.abilities
    patterns = [_patterns().get(ability.tag) for ability in template.abilities]
    covered = {ability.tag for ability in template.abilities} | {each.on for each in patterns if each}
    if base := srd().monsters.get(template.base or ""):
        covered.update(effect for routine in base.routines for attack in routine for effect in attack.effects)
    for routine in template.as_row().routines:
        for effect in (effect for attack in routine for effect in attack.effects):
            if effect not in covered:
                covered.add(effect)
                yield MonsterAbility(effect, effect, "an effect of its attack")


def _figures(ability: MonsterAbility) -> Figures:
    try:
        figures = msgspec.convert(ability.params, Figures) if ability.tag in _FIGURED else Figures()
        for dice in (figures.onset_dice, figures.duration, figures.damage):
            if dice not in (None, "current_hp"):
                parse_dice(str(dice))
    except (msgspec.ValidationError, InputError) as error:
        raise InputError(f"the params of {ability.tag!r}: {error}") from None
    return figures


_FIGURED = (
    "poison",
    "paralysis",
    "energy_drain",
    "petrification",
    "disease",
    "breath_weapon",
    "regeneration",
    "spells",
)


def _special(tag: str, figures: Figures) -> Special | None:
    if tag == "breath_weapon":
        return _breath(figures)
    if tag == "petrification" and figures.vector != "touch":
        return _patterns()[f"petrifying_{figures.vector}"]
    if tag == "disease" and figures.kind == "mummy_rot":
        return _patterns()["mummy_rot"]
    power = Power("lay", "one", hostile=True, save_bonus=figures.save_modifier)
    if tag == "poison":
        onset = figures.onset_dice or figures.onset_amount
        lasting = (
            Lasting("poison", "poisoned", lasts=str(onset), unit=figures.onset_unit, fatal=True) if onset else None
        )
        power = replace(power, does="lay" if onset else "kill", save="death", element="poison", lasting=lasting)
    elif tag == "paralysis":
        lasting = Lasting("paralysis", "paralysed", lasts=str(figures.duration), unit=figures.unit)
        never = tuple("huge" if kind == "larger_than_ogre" else kind for kind in figures.unaffected)
        power = replace(power, save="paralysis", never=never, lasting=lasting)
    elif tag == "energy_drain":
        power = replace(power, does="drain", dice=str(figures.levels), names=(figures.xp_policy,))
    else:
        return _patterns().get(tag)
    return Special(tag, "hit", power)


def _breath(figures: Figures) -> Special:
    single, chance = figures.targeting == "single", figures.per_round_chance_in_six
    power = Power(
        "kill" if figures.outcome == "death" else "harm",
        "one" if single else "area",
        hostile=True,
        range=figures.range_feet or (5 if single else figures.length_feet),
        span=0 if single else figures.diameter_feet or figures.length_feet,
        from_user=not figures.range_feet,
        save=figures.save,
        half=figures.save_effect == "half" and figures.outcome != "death",
        dice="hp" if figures.damage == "current_hp" else str(figures.damage),
        element=figures.element,
    )
    uses = figures.uses_per_day or (None if chance else 3)
    return Special("breath_weapon", "action", power, uses=uses, percent=100 * (chance or 3) // 6, opens=not chance)
