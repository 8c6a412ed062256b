"""Spells and magic items."""

from typing import Annotated

from msgspec import Meta

from delvelog.domain.base.values import MAX_LIST, Id, Ids
from delvelog.domain.commands.base import PlayerCommand, RefereeCommand
from delvelog.domain.content.character import MemorizedSpell


class PrepareSpells(PlayerCommand, tag="prepare_spells"):
    """Replace a caster's memorized spells. It takes an hour, once a day, after a night's sleep."""

    character_id: Id
    selections: Annotated[tuple[MemorizedSpell, ...], Meta(max_length=MAX_LIST)] = ()


class LearnSpell(PlayerCommand, tag="learn_spell"):
    """Add a spell to a spell book that has room for it. It takes a week with a mentor, in town."""

    character_id: Id
    spell_id: Id


class CastSpell(PlayerCommand, tag="cast_spell"):
    """Cast a memorized spell outside a battle. A target is a member, a direction, or a thing's catalog id."""

    character_id: Id
    spell_id: Id
    mode: Id
    reversed: bool = False
    targets: Ids = ()


class UseItem(PlayerCommand, tag="use_item"):
    """Drink, read or activate a magic item. A friend named as a potion's target drinks it. `mode` picks a use."""

    character_id: Id
    item_id: Id
    target_id: Id | None = None
    spell_id: Id | None = None
    mode: Id | None = None
    targets: Ids = ()
    reversed: bool = False


class IdentifyItem(RefereeCommand, tag="identify_item"):
    """Tell the players what a magic item is."""

    character_id: Id
    item_id: Id


REJECTIONS = {
    "items.curse.stuck": "{item} is cursed, and can't be given up.",
    "items.device.inert": "{item} has no power left.",
    "items.device.resting": "{item} can't be used again yet.",
    "items.potion.cannot_drink": "{target} is past drinking anything.",
    "items.scroll.no_such_spell": "It does not hold {spell}.",
    "items.scroll.spent": "{item} holds no more spells.",
    "items.scroll.undeciphered": "{item} is in a magical script, which read magic must first make plain.",
    "items.scroll.wrong_caster": "That class can't cast from {item}.",
    "items.use.battle_only": "{item} strikes only in battle.",
    "items.use.mid_pursuit": "Nobody can use an item while running.",
    "items.use.not_usable": "{item} can't be used so. A sword, or anything that is worn, must be equipped first.",
    "items.use.target_required": "{item} needs a target.",
    "items.use.unknown_target": "There is no member, monster or group {target}.",
    "magic.book.capacity_exceeded": "The book has no room for another spell of level {spell_level}.",
    "magic.book.duplicate": "The book already holds {spell}.",
    "magic.book.not_arcane": "{character} keeps no spell book.",
    "magic.book.unknown_spell": "There is no spell {spell}.",
    "magic.book.wrong_list": "{spell} is not an arcane spell.",
    "magic.cast.anti_magic_shell": "{character} is cut off from magic.",
    "magic.cast.battle_only": "To cast {spell} at them is to attack: start the battle, and declare it.",
    "magic.cast.caster_blind": "{character} is blind, and can't see the target.",
    "magic.cast.caster_incapacitated": "{character} is in no state to cast.",
    "magic.cast.caster_restrained": "{character} can't move to cast.",
    "magic.cast.mid_pursuit": "Nobody can cast a spell while running.",
    "magic.cast.no_weapon": "It enchants a weapon: name one that is carried, or someone who wields one.",
    "magic.cast.not_memorized": "{spell} is not memorized in that form.",
    "magic.cast.not_reversible": "{spell} can't be reversed.",
    "magic.cast.eyes_averted": "{character} must look at the target to aim at it.",
    "magic.cast.out_of_range": "The target, at {distance_feet} feet, is out of range.",
    "magic.cast.out_of_sight": "That place can't be seen from here.",
    "magic.cast.silenced_area": "{character} is in magical silence.",
    "magic.cast.target_count": "It takes {expected} target(s), not {supplied}.",
    "magic.cast.target_swallowed": "{target} has been swallowed, and can't be seen or touched.",
    "magic.cast.too_dark": "It is too dark for {character} to see the target.",
    "magic.cast.unknown_mode": "{mode} is none of its modes: {modes}.",
    "magic.cast.unknown_spell": "There is no spell {spell}.",
    "magic.cast.unknown_target": "There is no target {target}.",
    "magic.memorize.already_today": "{character} has memorized spells within the last day.",
    "magic.memorize.divine_reverses_at_cast": "A cleric reverses {spell} when casting it.",
    "magic.memorize.needs_sleep": "{character} must sleep for a night first.",
    "magic.memorize.not_a_caster": "{character} casts no spells.",
    "magic.memorize.not_in_book": "{spell} is not in the spell book.",
    "magic.memorize.not_reversible": "{spell} can't be reversed.",
    "magic.memorize.slots_exceeded": "There is room for {slots} spell(s) of level {spell_level}.",
    "magic.memorize.unknown_spell": "There is no spell {spell}.",
    "magic.memorize.wrong_list": "{spell} is not on that class's list.",
}
