"""A class as osrlib writes it, and its reading as a row."""

from typing import Annotated, Literal

from msgspec import Meta

from delvelog.domain.base.dialects import DocumentReader, Fields
from delvelog.domain.base.spelling import SLIP, nearest
from delvelog.domain.base.values import Amount, Id, Ids, Terse
from delvelog.domain.content.rows.classes import Tradition
from delvelog.domain.content.templates import Modifier, Params, Small
from delvelog.domain.content.terms import Ability, SaveCategory

# osrlib's names for the two usual lists.
SPELL_LISTS: dict[str, Tradition] = {"cleric": "divine", "magic_user": "arcane"}
# Each ability by its tag: the row's table and key, and the param that gives the figure, unless it is only a mark.
_ABILITIES: dict[str, tuple[str, str, str | None]] = {
    "listening_at_doors": ("senses", "listen", "chance_in_six"),
    "detect_secret_doors": ("senses", "secret_doors", "chance_in_six"),
    "detect_room_traps": ("senses", "room_traps", "chance_in_six"),
    "detect_construction_tricks": ("senses", "construction", "chance_in_six"),
    "hiding": ("senses", "hide", "dungeon_chance_in_six"),
    "infravision": ("traits", "infravision", "range_feet"),
    "ghoul_paralysis_immunity": ("traits", "ghoul_immunity", None),
    "turn_undead": ("traits", "turn_undead", None),
    "defensive_bonus": ("traits", "ac_versus_large", "ac_bonus"),
    "initiative_bonus": ("traits", "initiative_bonus", "bonus"),
    "missile_attack_bonus": ("traits", "missile_bonus", "bonus"),
    "scroll_use": ("traits", "scroll_use", "min_level"),
}
_MAGIC = {"divine_magic": "divine", "arcane_magic": "arcane"}
_SKILLS = {"climb_sheer_surfaces": "climb", "find_remove_treasure_traps": "find_traps", "hide_in_shadows": "hide"}


class XpTier(Terse):
    modifier_pct: Modifier
    minimums: dict[Ability, Small]


class ArmourPolicy(Terse):
    kind: Literal["any", "leather_only", "none"]
    shields_allowed: bool = False


class WeaponPolicy(Terse):
    kind: Literal["any", "allowed", "forbidden"]
    weapon_ids: Ids = ()
    manual_notes: tuple[str, ...] = ()


class ClassAbility(Terse):
    tag: Id
    name: Id
    prose: str
    manual: bool = False
    params: Params = {}


class LevelDice(Terse):
    count: Small
    die: Small
    bonus: Small = 0
    con_applies: bool = True


class Progression(Terse):
    level: Small
    xp: Amount
    hit_dice: LevelDice
    thac0: Small
    attack_bonus: Modifier
    saves: dict[SaveCategory, Small]
    spell_slots: tuple[Small, ...] = ()


class ClassDefinition(Terse, kw_only=True):
    id: Id
    name: Id
    race: Id
    requirements: dict[Ability, Small] = {}
    prime_requisites: tuple[Ability, ...]
    xp_tiers: tuple[XpTier, ...] = ()
    hit_die: Small
    max_level: Small
    armour: ArmourPolicy
    weapons: WeaponPolicy
    languages: Ids = ()
    may_not_lower: tuple[Ability, ...] = ()
    abilities: Annotated[tuple[ClassAbility, ...], Meta(max_length=100)] = ()
    level_titles: tuple[str, ...] = ()
    progression: tuple[Progression, ...]
    thief_skills: tuple[dict[str, Small], ...] = ()
    overrides_applied: tuple[str, ...] = ()


def class_row(fields: Fields, reader: DocumentReader) -> Fields:
    if "progression" not in fields:
        return fields
    kind = reader.read(fields, ClassDefinition)
    levels = kind.progression[: kind.max_level]
    skills = {
        row.get("level"): {_SKILLS.get(name, name): chance for name, chance in row.items() if name != "level"}
        for row in kind.thief_skills
    }
    row: Fields = {
        "id": kind.id,
        "name": kind.name,
        "race": kind.race,
        "hit_die": kind.hit_die,
        "hp_past_ninth": levels[9].hit_dice.bonus - levels[8].hit_dice.bonus if len(levels) > 9 else 0,
        "prime_requisites": kind.prime_requisites,
        "languages": kind.languages,
        "ranks": [_rank(each, skills.get(each.level, {})) for each in levels],
        "minimums": kind.requirements,
        "never_lowered": kind.may_not_lower,
        "xp_bonuses": [(tier.modifier_pct, tier.minimums) for tier in kind.xp_tiers] or [(0, {})],
        "armour": "light" if kind.armour.kind == "leather_only" else kind.armour.kind,
        "shields": kind.armour.shields_allowed,
        "only_weapons" if kind.weapons.kind == "allowed" else "barred_weapons": kind.weapons.weapon_ids,
        "senses": {},
        "traits": {},
    }
    unsettled = list(kind.weapons.manual_notes)
    for index, ability in enumerate(kind.abilities):
        stabs = ability.tag == "back_stab" and skills  # as any class with a thief's skills does
        if not stabs and not _add_ability(row, ability, reader.at(f".abilities[{index}]")):
            unsettled.append(f"{ability.name}: {ability.prose}")
    if any(each.hit_dice != LevelDice(each.level, kind.hit_die) for each in levels[:9]):
        unsettled.append(f"Its own Hit Dice: the engine rolls one d{kind.hit_die} for each level to the ninth.")
    return row | {"ruling": " ".join(unsettled) or None}


def _rank(level: Progression, skills: dict[str, int]) -> Fields:
    return {"xp": level.xp, "thac0": level.thac0, "saves": level.saves, "spells": level.spell_slots, "skills": skills}


def _add_ability(row: Fields, ability: ClassAbility, reader: DocumentReader) -> bool:
    """Says whether the row can express it."""

    def param(name: str) -> object:
        if name not in ability.params:
            raise reader.fault(f"{ability.tag!r} needs the param {name!r}")
        return ability.params[name]

    if ability.manual:
        return False
    if ability.tag in _MAGIC:
        row["magic"], spell_list = _MAGIC[ability.tag], str(param("spell_list"))
        row["spell_list"] = None if SPELL_LISTS.get(spell_list) == row["magic"] else spell_list
    elif ability.tag in _ABILITIES:
        table, key, figure = _ABILITIES[ability.tag]
        row[table][key] = param(figure) if figure else 1
    elif meant := nearest(ability.tag, [*_ABILITIES, *_MAGIC], SLIP + 0.1):
        raise reader.fault(f"{ability.tag!r} looks like a slip for {meant!r}")
    else:
        return False
    return True
