"""Questions about spells, and turning the undead."""

from typing import Annotated

import msgspec
from msgspec import Meta

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import Frozen, Id
from delvelog.domain.content.power_words import power_in_words
from delvelog.domain.content.rows.turning import succeeds, turning
from delvelog.domain.queries.registry import QueryContext, Questions, TwoD6, look_up
from delvelog.domain.rulings.receipt import Answer, cannot_adjudicate, yes_or_no

questions = Questions()


class TurningParams(Frozen):
    cleric_level: Annotated[int, Meta(ge=1, le=36)]
    # Either a monster of the catalog, or Hit Dice and whether they bear an asterisk.
    monster_id: Id | None = None
    hit_dice: Annotated[int, Meta(ge=0, le=1_000)] | None = None
    special: bool = False
    # Without one, the answer says whether any roll could do it.
    roll: TwoD6 | None = None


@questions.on("turning.result", rule_id="cleric.turning-the-undead", page="Cleric")
def turning_result(asked: TurningParams, table: QueryContext) -> Answer:
    if (asked.monster_id is None) == (asked.hit_dice is None):
        raise InputError("params: Give either `monster_id` or `hit_dice`")
    entry = turning(asked.cleric_level, asked.hit_dice or 0, asked.special)
    if asked.monster_id:
        kind = look_up(table.catalog.monsters, asked.monster_id, "monster_id")
        entry = turning(asked.cleric_level, kind.hit_dice, kind.stars > 0) if "undead" in kind.tags else "fails"
    works, needed = succeeds(entry, asked.roll or 12), entry if isinstance(entry, int) else None
    result = "fails" if not works else "turned" if needed else entry
    why = f"They are {result}" if works else "The turning fails"
    return yes_or_no(works, why + (f": it takes {needed} or more." if needed else "."), result=result, needed=needed)


class CastingParams(Frozen):
    spell_id: Id
    # Its first, if none is named.
    mode: Id | None = None
    reversed: bool = False


@questions.on("spell.effect", rule_id="magic.spells", page="Rules of Magic")
def spell_effect(asked: CastingParams, table: QueryContext) -> Answer:
    spell = look_up(table.catalog.spells, asked.spell_id, "spell_id")
    modes = spell.form(asked.reversed)
    if not modes:
        return yes_or_no(False, f"{spell.name} cannot be reversed.")
    mode = asked.mode or next(iter(modes))
    power, name = look_up(modes, mode, "mode"), spell.reversed_name if asked.reversed else spell.name
    facts = {"name": name, "tradition": spell.tradition, "level": spell.level, "mode": mode, "modes": list(modes)}
    if power.does == "referee":
        return cannot_adjudicate("gm-discretion", f"What {name} does is the referee's to settle.", **facts)
    figures = msgspec.json.decode(msgspec.json.encode(power))
    return yes_or_no(True, f"{name}: {power_in_words(power)}.", **facts, power=figures)
