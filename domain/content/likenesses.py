"""A row that says `"like": "goblin"`, and gives only what differs. It is written out in full as it is read."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from delvelog.domain.base.dialects import DocumentReader, Fields, Respelling
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.content.rows.equipment import Equipment
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.monsters import Monster
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.templates import ItemTemplate, MonsterTemplate


def merged(whole: Any, changes: Any) -> Any:
    """As a JSON Merge Patch (RFC 7386): objects are merged, a null takes a key away, and anything else replaces."""
    if not (isinstance(changes, dict) and isinstance(whole, dict)):
        return changes
    changed = whole | {key: merged(whole.get(key), each) for key, each in changes.items()}
    return {key: each for key, each in changed.items() if each is not None}


def like_earlier_rows(rows: Any) -> Any:
    """A document's list of rows, in which each that is like one before it is written out."""
    if not isinstance(rows, list):
        return rows
    earlier: dict[str, Fields] = {}
    written = []
    for row in rows:
        if isinstance(row, dict) and isinstance(like := row.get("like"), str) and like in earlier:
            row = _made_like(earlier[like], {key: each for key, each in row.items() if key != "like"})
        if isinstance(row, dict) and isinstance(row.get("id"), str):
            earlier[row["id"]] = row
        written.append(row)
    return written


def _made_like(model: Fields, changes: Fields) -> Fields:
    """It never takes the id or the names of its model."""
    own = {key: each for key, each in model.items() if key != "id" and not key.startswith("display_name")}
    if isinstance(changes.get("id"), str):
        own["name"] = changes["id"].replace("_", " ").capitalize()
    made: Fields = merged(own, changes)
    return made


def _like_one_of(what: str, rows: Callable[[], Mapping[str, Any]], as_written: Callable[[Any], object]) -> Respelling:
    def respell(fields: Fields, reader: DocumentReader) -> Fields:
        if (like := fields.pop("like", None)) is None:
            return fields
        if not isinstance(like, str) or like not in rows():
            hint = did_you_mean(str(like), rows())
            raise reader.at(".like").fault(f"no built-in or earlier {what} has the id {like!r:.260}{hint}")
        return _made_like(msgspec.json.decode(msgspec.json.encode(as_written(rows()[like]))), fields)

    return respell


def _monster(row: Monster) -> Fields:
    """What a template can't say, such as its powers and its leaders, comes from its `base` in play."""
    guard = row.defences
    immunities = dict.fromkeys(guard.immune_unless_magical, "nonmagical") | dict.fromkeys(guard.immune, "all")
    return {
        "base": row.id,
        "ac": row.ac,
        "attack_roll_required": row.ac is not None,
        "hit_dice": {
            "count": row.hit_dice,
            "die": row.hit_die,
            "modifier": row.hp_bonus,
            "asterisks": row.stars,
            "fixed_hp": row.fixed_hp,
        },
        "attacks": [{"attacks": routine} for routine in row.routines],
        "thac0": row.thac0,
        "movement": [
            {"rate_feet": row.movement},
            *[{"rate_feet": row.flying, "descriptor": "flying"}] * (row.flying > 0),
        ],
        "saves": {"values": row.saves},
        "morale": row.morale,
        "morale_alternates": [{"score": row.morale_facing_fire, "condition": "fire"}] if row.morale_facing_fire else [],
        "alignment": {"options": row.alignments},
        "xp": row.xp,
        "treasure": {"letters": list(row.treasure), "extra_gp": row.lair_gp},
        "defenses": {
            "harmed_only_by": guard.harmed_only_by,
            "reductions": [{"keys": [] if key == "all" else [key]} for key in guard.half_damage],
            "energy": {
                element: {"immunity": immunity, "auto_save_magical": element in guard.always_saves}
                for element, immunity in immunities.items()
            },
            "condition_immunities": guard.never,
        },
        "categories": [tag for tag in row.tags if tag not in ("intelligent", "large")],
        "intelligent": "intelligent" in row.tags,
        "large": "large" in row.tags,
    }


def _item(row: Equipment) -> Fields:
    bands = {name: {"max_feet": feet} for name, feet in zip(("short", "medium", "long"), row.ranges, strict=False)}
    return {
        "base": row.id,
        "item_type": "armour" if row.kind == "shield" else row.kind,
        "cost_gp": row.cost_gp,
        "lot_size": row.lot,
        "weight_coins": row.weight,
        "damage": row.damage,
        "qualities": row.qualities,
        "missile_ranges": bands or None,
        "material": "silver" if "silver" in row.harms_as else "standard",
        "ac": row.ac if row.kind == "armour" else None,
        "ac_bonus": row.ac if row.kind == "shield" else None,
        "category": "heavy" if row.heavy else None,
        "fired_by": row.shot_from,
    }


LIKENESSES: dict[type, Respelling] = {
    MonsterTemplate: _like_one_of("monster", lambda: srd().monsters, _monster),
    ItemTemplate: _like_one_of("item", lambda: srd().equipment, _item),
    MagicItem: _like_one_of("magic item", lambda: srd().magic_items, lambda row: row),
    Spell: _like_one_of("spell", lambda: srd().spells, lambda row: row),
    CharacterClass: _like_one_of("class", lambda: srd().classes, lambda row: row),
}
